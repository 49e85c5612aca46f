// The config's choices and comments, for what is current and for the document.

import { answering, choose, comment, valuesOf } from "../commands/answering.js";
import { choiceKey } from "../keys.js";
import { currentRow, state } from "../state.js";
import { h } from "../vendor/preact.js";
import { controlsFor } from "../work/answers.js";
import { button, keyCap } from "./parts.js";

export function answers() {
  const controls = state.project?.controls ?? [];
  const [mention] = answering();
  const own = mention ? controlsFor(controls, state.sheet, mention) : [];
  const about = mention ? `“${state.text.slice(mention)}”` : "";
  const fields = [
    ...own.map((control) => field(control, about)),
    ...controlsFor(controls, state.sheet).map((control) => field(control, "the document")),
  ];
  return controls.length ? h("div", { class: "answers" }, fields) : null;
}

/** @param {Control} control @param {string} about */
function field(control, about) {
  const values = valuesOf(control);
  const name = [control.name, h("small", null, `of ${about}${control.required ? ", required" : ""}`)];
  if (!control.options.length) {
    const onInput = (/** @type {any} */ event) => comment(control, event.target.value);
    const box = h("textarea", { rows: 1, value: values.join("\n"), onInput });
    return h("label", { key: control.name }, h("span", null, keyCap("a"), name), box);
  }
  const options = control.options.map(([value, words]) => {
    const attributes = { class: "chip plain", "aria-pressed": values.includes(value) };
    return button(
      attributes,
      (event) => choose(control, value, event.shiftKey),
      keyCap(choiceKey(control, value)),
      words,
    );
  });
  const count = (control.per_mention && currentRow()?.mentions.length) || 0;
  const hint = count > 1 && h("small", null, `With Shift, for all ${count}`);
  const group = { key: control.name, role: "group", "aria-label": `${control.name} of ${about}` };
  return h("div", group, h("span", null, name), h("div", { class: "bar" }, options, hint));
}
