// Starting the page, and keeping the browser's focus and scrolling on what is current.

import { enter } from "./commands/moving.js";
import { start } from "./commands/tasks.js";
import { onKey } from "./keys.js";
import { drawWith, run, state } from "./state.js";
import { render } from "./vendor/preact.js";
import { page } from "./views/page.js";

let [focused, scrolled] = ["", ""];

function draw() {
  render(page(), document.body);
  const wanted = state.picker ? "search" : state.finding !== null ? "finder" : state.pane;
  const place = `${state.task?.id} ${wanted} ${state.dialog?.kind}`;
  const isLost = document.activeElement === document.body;
  if (!state.dialog && (place !== focused || isLost)) document.getElementById(wanted)?.focus({ preventScroll: true });
  focused = place;
  // Only a move scrolls, so that the curator may look elsewhere while an answer arrives.
  const current = JSON.stringify([place, state.mentionId, state.pairKey, state.selection, state.picker?.at]);
  if (current !== scrolled) {
    const inText = document.querySelector("#text :is(.selected, .current)");
    const rows = [...document.querySelectorAll("[aria-selected=true]")];
    for (const element of [inText, ...rows]) element?.scrollIntoView({ block: "nearest" });
  }
  scrolled = current;
}

/** The Tab key moves among the panes as their own keys do. @param {KeyboardEvent} event */
function followTab({ key }) {
  const pane = /** @type {const} */ (["text", "concepts", "relations"]).find((id) => id === document.activeElement?.id);
  if (key === "Tab" && pane && pane !== state.pane) run(() => enter(pane));
}

/** Time counts while the page is visible, and a sleeping laptop adds none. */
function countTime() {
  let last = performance.now();
  setInterval(() => {
    const now = performance.now();
    if (state.task && !document.hidden) state.seconds += Math.min(now - last, 2000) / 1000;
    last = now;
  }, 200);
}

document.body.replaceChildren();
drawWith(draw);
document.addEventListener("keydown", onKey);
document.addEventListener("keyup", followTab);
countTime();
run(start);
