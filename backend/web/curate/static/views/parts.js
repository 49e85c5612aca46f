// What several panes are made of.

import { run, state } from "../state.js";
import { h } from "../vendor/preact.js";

// The dashboard's colours, for a config that gives none.
const HUES = ["red", "blue", "green", "violet", "amber", "pink"];

/** @param {string} label */
export function colourOf(label) {
  const labels = state.project?.labels ?? [];
  const place = labels.findIndex(({ name }) => name === label);
  const own = labels[place]?.colour ?? "";
  if (CSS.supports("color", own)) return own;
  return place < 0 ? "var(--soft)" : `var(--${HUES[place % HUES.length]})`;
}

/** @param {string} label */
export function hue(label) {
  return { "--hue": colourOf(label) };
}

/** @param {string} key */
export function keyCap(key) {
  return key ? h("kbd", { "aria-hidden": true }, key.length === 1 ? key.toUpperCase() : key) : null;
}

/**
 * A button that leaves the keyboard in its pane when it is clicked.
 * @param {Record<string, unknown>} attributes @param {(event: MouseEvent) => unknown} command
 * @param {...import("../vendor/preact.js").ComponentChildren} content
 */
export function button(attributes, command, ...content) {
  /** @param {MouseEvent} event */
  const onClick = (event) => {
    event.stopPropagation();
    if (!state.waiting) run(() => command(event));
  };
  const onMouseDown = (/** @type {MouseEvent} */ event) => event.preventDefault();
  return h("button", { type: "button", onClick, onMouseDown, ...attributes }, ...content);
}

/**
 * A pane: its heading with its key, and what follows.
 * @param {import("../state.js").Pane} name @param {string} title @param {string} count
 * @param {...import("../vendor/preact.js").ComponentChildren} content
 */
export function pane(name, title, count, ...content) {
  const heading = h("h2", { id: `${name}-title` }, keyCap(name.charAt(0)), title, h("small", null, count));
  const classes = `pane ${name}-pane${state.pane === name ? " active" : ""}`;
  return h("section", { class: classes, "aria-labelledby": `${name}-title` }, heading, ...content);
}
