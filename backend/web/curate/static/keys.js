// Every key, with the words that the page shows for it.

import { choose } from "./commands/answering.js";
import { redo, undo } from "./commands/editing.js";
import { applyLabel, confirm, remove, resize } from "./commands/marking.js";
import * as moving from "./commands/moving.js";
import * as picking from "./commands/picking.js";
import * as relating from "./commands/relating.js";
import * as tasks from "./commands/tasks.js";
import { currentRow, isBusy, run, show, state, targets } from "./state.js";

/** @typedef {{keys: Record<string, () => unknown>, shown: string, does: string, when?: () => unknown}} Binding */

// For labels, types and choices. No other command has one of these.
const SPARE = "1234567890qwefuipghzvm";
const hasRelations = () => state.project?.types.length;
const rowMentions = () => currentRow()?.mentions ?? [];

/** @param {string} shown @param {string} does @param {Binding["keys"]} keys @param {Binding["when"]} [when] @returns {Binding} */
const bind = (shown, does, keys, when) => ({ shown, does, keys, when });
/** @param {string} does */
const upAndDown = (does) => bind("↑ ↓", does, { ArrowUp: () => moving.move(-1), ArrowDown: () => moving.move(1) });
/** @param {string} held @param {"start" | "end"} side */
const resizing = (held, side) => ({
  [`${held}ArrowLeft`]: () => resize(side, -1),
  [`${held}ArrowRight`]: () => resize(side, 1),
});
/** @param {string} held @param {() => Mention[]} mentions */
const removing = (held, mentions) => ({
  [`${held}Delete`]: () => remove(mentions()),
  [`${held}Backspace`]: () => remove(mentions()),
});

function accept() {
  const { armed, selection } = state;
  if (selection) moving.chooseMention(moving.mentionAt(selection));
  if (armed) return relating.pairUp(armed.action);
  return selection ? undefined : picking.openPicker(rowMentions());
}

const ON_A_CONCEPT = [
  bind("Enter", "concept", { Enter: accept }),
  bind("S", "split off", { s: () => picking.splitOff(false), "Shift+s": () => picking.splitOff(true) }),
  bind("L", "relate", { l: () => relating.pairUp("relate") }, hasRelations),
];

/** @type {Record<import("./state.js").Pane, Binding[]>} */
const IN_PANE = {
  text: [
    upAndDown("mention"),
    bind("← →", "word", { ArrowLeft: () => moving.moveByWord(-1), ArrowRight: () => moving.moveByWord(1) }),
    bind("Shift ← →", "move its end", resizing("Shift+", "end")),
    bind("Alt Shift ← →", "its start", resizing("Alt+Shift+", "start")),
    bind("Shift", "with a label or S: only here", {}),
    ...ON_A_CONCEPT,
    bind("Del", "remove", removing("", targets)),
    bind("Shift Del", "all", removing("Shift+", rowMentions)),
  ],
  concepts: [
    upAndDown("row"),
    bind("← →", "its mentions", { ArrowLeft: () => moving.moveInRow(-1), ArrowRight: () => moving.moveInRow(1) }),
    ...ON_A_CONCEPT,
    bind("O", "the other concept", { o: picking.pickRunnerUp }),
    bind("J", "join", { j: () => relating.pairUp("join") }),
    bind("Y", "it is right", { y: () => [confirm(), moving.move(1)] }),
    bind("Del", "remove", removing("", targets)),
  ],
  relations: [
    upAndDown("pair"),
    bind("Space", "tick", { " ": relating.toggle, Enter: relating.toggle }),
    bind("Y", "yes, next", { y: () => relating.answer(true) }),
    bind("N", "no, next", { n: () => relating.answer(false), Delete: () => relating.answer(false) }),
    bind("Shift type", "a second type", {}, () => (hasRelations() ?? 0) > 1),
    bind("X", "reverse", { x: relating.reverse }, () => state.project?.types.some(({ directed }) => directed)),
  ],
};

/** The buttons and headings show these. */
const ANYWHERE = {
  t: () => moving.enter("text"),
  c: () => document.getElementById("concepts") && moving.enter("concepts"),
  r: () => document.getElementById("relations") && moving.enter("relations"),
  a: () => /** @type {HTMLElement | null} */ (document.querySelector(".answers textarea"))?.focus(),
  b: tasks.listRecent,
  "/": () => state.project?.labels.length && show({ pane: "text", finding: "", picker: null }),
  Escape: moving.leave,
  "Ctrl+z": undo,
  "Ctrl+Shift+z": redo,
  "Ctrl+y": redo,
  "Ctrl+Enter": tasks.submit,
  "Ctrl+ ": tasks.skip,
};

/** @type {Record<string, () => unknown>} */
const IN_PICKER = {
  ArrowUp: () => picking.moveInPicker(-1),
  ArrowDown: () => picking.moveInPicker(1),
  Enter: () => picking.pickCurrent(false),
  "Shift+Enter": () => picking.pickCurrent(true),
  Escape: moving.leave,
};

/** @type {Record<string, () => unknown>} */
const IN_FINDER = {
  ArrowDown: () => moving.find(state.finding ?? "", true),
  Enter: moving.leave,
  Escape: moving.leave,
};

export function bindings() {
  if (!state.project?.labels.length) return [];
  return IN_PANE[state.pane].filter(({ when }) => !when || when());
}

/** The key of the label or type at this place in the config. @param {number} place */
export function spareKey(place) {
  return SPARE[place] ?? "";
}

/** Choices take the keys that labels and types leave. @param {Control} control @param {string} value */
export function choiceKey(control, value) {
  const { labels = [], types = [], controls = [] } = state.project ?? {};
  const all = controls.flatMap((each) => each.options.map(([option]) => [each, option]));
  const place = all.findIndex(([each, option]) => each === control && option === value);
  return spareKey((labels.length && Math.max(10, labels.length, types.length)) + place);
}

/** @param {string} name @returns {(() => unknown) | undefined} */
function commandFor(name) {
  if (state.picker) return IN_PICKER[name];
  if (state.finding !== null) return IN_FINDER[name];
  /** @type {Binding["keys"]} */
  const keys = Object.assign({}, ANYWHERE, ...bindings().map((binding) => binding.keys));
  const { labels = [], types = [], controls = [] } = state.project ?? {};
  for (const [held, shift] of /** @type {const} */ ([
    ["", false],
    ["Shift+", true],
  ])) {
    if (state.pane === "relations") {
      for (const [n, type] of types.entries()) keys[held + spareKey(n)] = () => relating.setType(type, shift);
    } else {
      for (const [n, label] of labels.entries()) keys[held + spareKey(n)] = () => applyLabel(label.name, shift);
    }
    for (const control of controls) {
      for (const [value] of control.options)
        keys[held + choiceKey(control, value)] = () => choose(control, value, shift);
    }
  }
  return keys[name];
}

/** A digit is known by its place, since Shift and some layouts put other marks there. @param {KeyboardEvent} event */
function nameOf(event) {
  const digit = event.key === "/" ? undefined : /^Digit(\d)$/.exec(event.code)?.[1];
  const key = digit ?? (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  const shift = event.shiftKey && key !== "/";
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${shift ? "Shift+" : ""}${key}`;
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const [name, target] = [nameOf(event), /** @type {HTMLElement} */ (event.target)];
  if (state.dialog || !state.project || event.isComposing) return;
  if (target.matches("textarea") && !["Ctrl+Enter", "Escape"].includes(name)) return;
  if (target.matches("button, a, summary") && ["Enter", " "].includes(name)) return;
  const isLetter = event.key.length === 1 && !name.includes("Ctrl+") && !name.includes("Alt+");
  // A letter waits its turn behind an Enter that may yet close the box.
  if (!commandFor(name) && !(isLetter && (isBusy() || !target.matches("input")))) return;
  event.preventDefault();
  // A key that is held down, or pressed during a save, must not act on a task that nobody has seen yet.
  if (state.waiting || (event.repeat && !name.includes("Arrow"))) return;
  if (name === "Escape") target.closest("textarea")?.blur();
  const { task } = state;
  run(() => {
    if (task !== state.task) return;
    // The box may have opened since the key was pressed.
    if (isLetter && state.picker) return picking.search(state.picker.query + event.key);
    if (isLetter && state.finding !== null) return moving.find(state.finding + event.key);
    return commandFor(name)?.();
  });
}
