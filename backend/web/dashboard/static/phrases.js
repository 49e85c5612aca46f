// The keys of the page on which phrases are accepted or rejected. Its form also works without them.

const form = /** @type {HTMLFormElement} */ (document.getElementById("phrases"));
const rows = [...form.querySelectorAll("tbody tr")].filter((row) => row instanceof HTMLElement);
let isSaving = false;
let at = 0;

/** @param {number} to */
function move(to) {
  at = Math.min(Math.max(to, 0), rows.length - 1);
  rows[at]?.focus();
}

/** @param {string} given Empty for no answer. */
function answer(given) {
  for (const radio of rows[at]?.querySelectorAll("input") ?? []) radio.checked = radio.value === given;
}

/** @param {string} given */
function answerAndGoOn(given) {
  answer(given);
  move(at + 1);
}

/** This row's answer or, if it has none, that of the row before it. */
function undo() {
  move(rows[at]?.querySelector(":checked") ? at : at - 1);
  answer("");
}

/** @type {Record<string, () => void>} */
const KEYS = {
  a: () => answerAndGoOn("accept"),
  r: () => answerAndGoOn("reject"),
  u: undo,
  arrowdown: () => move(at + 1),
  arrowup: () => move(at - 1),
  enter: () => isSaving || form.requestSubmit(),
};

for (const [number, row] of rows.entries()) {
  row.addEventListener("focusin", () => {
    at = number;
  });
  row.addEventListener("keydown", (event) => {
    const command = KEYS[event.key.toLowerCase()];
    if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    command();
  });
}
form.addEventListener("submit", () => {
  isSaving = true;
});
window.addEventListener("pageshow", () => {
  isSaving = false;
});
window.addEventListener("beforeunload", (event) => {
  if (!isSaving && form.querySelector(":checked")) event.preventDefault();
});
move(0);
