// Changing the sheet: undo and redo, keeping unsent work, and ranking the pairs again.

import { ask } from "../server.js";
import { report, show, state } from "../state.js";
import * as unsent from "../unsent.js";
import { rankedBy } from "../work/answers.js";
import { withRanking } from "../work/pairs.js";

let rankings = 0;

/** @param {Sheet} sheet @param {string} status @param {Partial<typeof state>} [change] */
export function edit(sheet, status, change = {}) {
  become(sheet, { past: [...state.past, state.sheet], future: [], status, problem: "", ...change });
}

/** Go on with the last edit, as in typing a comment, so that one undo takes it all back. @param {Sheet} sheet */
export function amend(sheet) {
  become(sheet, { future: [] });
}

export function undo() {
  const sheet = state.past.at(-1);
  if (!sheet) return show({ status: "There is nothing to undo." });
  become(sheet, { past: state.past.slice(0, -1), future: [...state.future, state.sheet], status: "Undone." });
}

export function redo() {
  const sheet = state.future.at(-1);
  if (!sheet) return show({ status: "There is nothing to redo." });
  become(sheet, { past: [...state.past, state.sheet], future: state.future.slice(0, -1), status: "Redone." });
}

export function keepUnsent() {
  const { project, task, sheet, begun, seconds } = state;
  if (!project || !task) return;
  try {
    unsent.keep(project, task, { digest: task.digest, basis: task.basis, sheet, begun, seconds });
  } catch {
    show({ problem: "This browser has no room to keep unsent work. Submit before you leave the page." });
  }
}

/** A request about the open task. @param {string} what @param {object} body */
export function askAbout(what, body) {
  return ask(`tasks/${state.task?.id}/${what}`, { digest: state.task?.digest, ...body });
}

/** Leave the list as it is on the screen, whatever ranking is on its way. */
export function dropRanking() {
  rankings += 1;
}

/** @param {Sheet} sheet @param {Partial<typeof state>} change */
function become(sheet, change) {
  const isRemarked = rankedBy(sheet) !== rankedBy(state.sheet);
  show({ sheet, picker: null, armed: null, ...change });
  keepUnsent();
  if (isRemarked && state.project?.types.length && !state.task?.blind) rankAgain().catch(report);
}

async function rankAgain() {
  rankings += 1;
  const asked = rankings;
  const { ranking } = await askAbout("pairs", { mentions: state.sheet.mentions });
  if (asked !== rankings) return;
  show({ sheet: withRanking(state.sheet, ranking, { begun: state.begun, tick: state.task?.state === "new" }) });
  keepUnsent();
}
