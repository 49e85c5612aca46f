// Signing in, opening tasks, and submitting or skipping them.

import * as server from "../server.js";
import { deskFor, pairs, rows, show, state } from "../state.js";
import * as unsent from "../unsent.js";
import { firstUnanswered, shownAnswers } from "../work/answers.js";
import { listed, withRanking } from "../work/pairs.js";
import { dropRanking, keepUnsent } from "./editing.js";
import { chooseMention } from "./moving.js";

// Label Studio may be slow, and a save that is given up too early looks like a failure.
const PATIENCE = { seconds: 150 };

export async function start() {
  if (!server.hasKey()) return show({ dialog: { kind: "sign-in" } });
  const before = state.project?.curator.id;
  /** @type {Project} */
  const project = await server.ask("project", undefined, PATIENCE);
  show({ project, dialog: null, problem: "" });
  // After a token has expired, its owner goes on where they were.
  if (project.problem || (state.task && before === project.curator.id)) return;
  show(deskFor(null));
  const id = Number(new URLSearchParams(location.search).get("task"));
  await (id && !before ? open(id) : next());
}

/** @param {string} token */
export async function signIn(token) {
  await server.signIn(token);
  await start();
}

export async function signOut() {
  await server.signOut();
  location.replace(location.pathname);
}

export async function next() {
  show({ waiting: "Fetching the next task…" });
  lay((await server.ask("next", {}, PATIENCE)).task);
}

/** @param {number} id */
export async function open(id) {
  show({ waiting: "Opening the task…", dialog: null });
  lay((await server.ask(`tasks/${id}`, undefined, PATIENCE)).task);
}

export async function listRecent() {
  /** @type {{tasks: RecentTask[]}} */
  const { tasks } = await server.ask("recent", undefined, PATIENCE);
  show({ dialog: { kind: "recent", tasks: tasks.filter(({ id }) => id !== state.task?.id) } });
}

export async function submit() {
  const missing = firstUnanswered(state.project?.controls ?? [], state.sheet);
  if (!missing) return save(false);
  chooseMention(missing.mention);
  const where = missing.mention ? ` for “${state.text.slice(missing.mention)}”` : "";
  show({ problem: `${missing.control.name} needs an answer${where} before you submit.` });
}

/** A task that has been submitted is only left, so that no key can wipe it out. */
export function skip() {
  if (state.task?.state === "submitted") return next();
  return state.project?.can_skip ? save(true) : undefined;
}

/** Throw away the unsent work, and open the task as Label Studio has it. */
export function reopen() {
  const { project, task } = state;
  if (!project || !task) return;
  unsent.forget(project, task);
  return open(task.id);
}

/** Save this work over whatever was saved elsewhere meanwhile. */
export async function overwrite() {
  const { task } = state;
  if (!task) return;
  const { basis } = (await server.ask(`tasks/${task.id}`, undefined, PATIENCE)).task;
  show({ task: { ...task, basis: { ...task.basis, seen: basis.seen } }, unchanged: "", dialog: null });
  await submit();
}

/** @param {boolean} skipped */
async function save(skipped) {
  const { project, task, seconds } = state;
  if (!project || !task) return;
  dropRanking();
  const work = submission();
  if (task.state !== "submitted" || JSON.stringify(work) !== state.unchanged) {
    keepUnsent();
    show({ waiting: "Saving…" });
    const body = { ...work, digest: task.digest, basis: task.basis, seconds, skipped };
    try {
      await server.ask(`tasks/${task.id}/annotation`, body, PATIENCE);
    } catch (error) {
      if (!(error instanceof server.Refusal)) throw error;
      if (error.status === 409) return show({ dialog: { kind: "conflict", reason: error.message }, waiting: "" });
      throw new server.Refusal(`Not saved. ${error.message} Your work is kept here: submit it again.`, error.status);
    }
  }
  unsent.forget(project, task);
  const status = `${task.name} is ${skipped ? "skipped" : "saved"}.`;
  show({ ...deskFor(null), status });
  history.replaceState(null, "", location.pathname);
  await next();
  show({ status: `${status} ${state.status}` });
}

function submission() {
  const { sheet } = state;
  const controls = state.project?.controls ?? [];
  const ticked = pairs().filter((pair) => pair.ticked);
  return {
    mentions: sheet.mentions.map((mention) => {
      const { id, start, end, label, concepts, none, term } = mention;
      return { id, start, end, label, concepts, none, term, answers: shownAnswers(controls, sheet, mention) };
    }),
    relations: ticked.map(({ type, first, second }) => ({ type, first, second })),
    answers: shownAnswers(controls, sheet),
  };
}

/** @param {Task | null} task */
function lay(task) {
  dropRanking();
  Object.assign(state, deskFor(task), { finished: !task, waiting: "", problem: "", status: "" });
  history.replaceState(null, "", task ? `?task=${task.id}` : location.pathname);
  if (!task || !state.project) return show();
  const isOwn = task.state === "submitted" || task.state === "draft";
  const ticked = task.relations.map((pair) => listed(pair, { ticked: true, decided: isOwn }));
  const sheet = { mentions: task.mentions, pairs: ticked, answers: task.answers, removed: [] };
  state.sheet = withRanking(sheet, task.ranking, { begun: false, tick: false });
  Object.assign(state, { begun: isOwn, unchanged: JSON.stringify(submission()), status: `${task.name} is open.` });
  const kept = unsent.find(state.project, task);
  if (kept?.digest === task.digest) {
    const { basis, begun, seconds } = kept;
    Object.assign(state, { task: { ...task, basis }, past: [state.sheet], sheet: kept.sheet, begun, seconds });
    state.status = "Your unsent work is back.";
    keepUnsent();
  } else if (kept) {
    state.problem = "The task's text was edited, so your unsent work on the earlier text no longer fits it.";
  }
  const first = rows()[0]?.mentions[0];
  show({ mentionId: first?.id ?? "", pane: first ? "concepts" : "text" });
}
