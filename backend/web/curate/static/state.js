// What the page shows, and the one queue through which everything that changes it passes.

import { Refusal } from "./server.js";
import { namesOf, rowKey, rowsOf } from "./work/mentions.js";
import { shownPairs } from "./work/pairs.js";
import { TaskText } from "./work/text.js";

/**
 * @typedef {"text" | "concepts" | "relations"} Pane
 * @typedef {{ids: string[], query: string, offers: Offer[], at: number, search: Promise<void>, answered: boolean}} Picker
 * @typedef {{kind: "sign-in"} | {kind: "conflict", reason: string} | {kind: "recent", tasks: RecentTask[]}} Dialog
 */

/** All that belongs to the open task. @param {Task | null} task */
export function deskFor(task) {
  return {
    task,
    text: new TaskText(task?.text ?? "", task?.sentences ?? []),
    /** @type {Sheet} */
    sheet: { mentions: [], pairs: [], answers: {}, removed: [] },
    /** @type {Sheet[]} */
    past: [],
    /** @type {Sheet[]} */
    future: [],
    /** Whether the curator has been in the list of relations. */
    begun: false,
    /** The submission that would change nothing. */
    unchanged: "",
    seconds: 0,
    /** @type {Pane} */
    pane: "concepts",
    /** @type {Place | null} Selected words. */
    selection: null,
    /** The mention that is current in the text, which is also how the table knows its current row. */
    mentionId: "",
    pairKey: "",
    /** @type {string | null} What is typed in the box for finding words, while it is open. */
    finding: null,
    /** @type {Picker | null} */
    picker: null,
    /** @type {{action: "relate" | "join", mentionId: string} | null} The first of two rows. */
    armed: null,
  };
}

export const state = {
  /** @type {Project | null} */
  project: null,
  ...deskFor(null),
  /** @type {Dialog | null} */
  dialog: null,
  /** Whether the queue was asked and had no task. */
  finished: false,
  waiting: "",
  /** What has just happened, or what is current. A screen reader says it. */
  status: "",
  problem: "",
};

let draw = () => {};
let queue = Promise.resolve();
let queued = 0;

/** @param {() => void} render */
export function drawWith(render) {
  draw = render;
}

/** @param {Partial<typeof state>} change */
export function show(change = {}) {
  Object.assign(state, change);
  draw();
}

/** Run a command after those before it, so that quick keys act in order. @param {() => unknown} command */
export function run(command) {
  queued += 1;
  queue = queue.then(command).then(undefined, report);
  queue = queue.then(() => {
    queued -= 1;
    draw();
  });
  draw();
}

export function isBusy() {
  return queued > 0;
}

/** @param {unknown} error */
export function report(error) {
  if (!(error instanceof Refusal)) console.error(error);
  const problem = error instanceof Error ? error.message : String(error);
  const dialog =
    error instanceof Refusal && error.status === 401 ? { kind: /** @type {const} */ ("sign-in") } : state.dialog;
  show({ problem, dialog, waiting: "" });
}

/** @template T @param {(sheet: Sheet) => T} compute @returns {() => T} */
function ofSheet(compute) {
  /** @type {WeakMap<Sheet, T>} */
  const known = new WeakMap();
  return () => {
    const value = known.get(state.sheet) ?? compute(state.sheet);
    known.set(state.sheet, value);
    return value;
  };
}

export const rows = ofSheet((sheet) => rowsOf(sheet.mentions));
export const names = ofSheet((sheet) => namesOf(sheet.mentions, state.text));
export const pairs = ofSheet((sheet) => shownPairs(sheet, state.text));

export function currentMention(id = state.mentionId) {
  return state.sheet.mentions.find((mention) => mention.id === id);
}

export function currentRow(id = state.mentionId) {
  const mention = currentMention(id);
  return mention && rows().find((row) => row.key === rowKey(mention));
}

/** The place of the current row in the table, or -1. */
export function rowNumber() {
  const row = currentRow();
  return row ? rows().indexOf(row) : -1;
}

export function currentPair() {
  return pairs().find((pair) => pair.key === state.pairKey);
}

/** What a command acts on: the whole row in the table, and the one mention in the text. */
export function targets() {
  const mention = currentMention();
  if (state.pane === "concepts") return currentRow()?.mentions ?? [];
  return mention && state.pane === "text" ? [mention] : [];
}
