// The page on which a curator answers whether predicted facts are right, with one key for each.

import { signOut } from "./commands/tasks.js";
import * as server from "./server.js";
import { drawWith, isBusy, run, show, state } from "./state.js";
import { h, render } from "./vendor/preact.js";
import { dialog } from "./views/dialogs.js";
import { button, hue, keyCap } from "./views/parts.js";
import { counted, verbOf } from "./views/wording.js";

/**
 * @typedef {{label: string, id: string, name: string, choices: Record<string, string>}} End
 * @typedef {[words: string, label: string][]} Marked
 * @typedef {{lot: string, number: number, document: string, type: string, ends: End[], evidence: Marked, text: Marked}} Question
 * @typedef {{lot: string, verdict: string}} Given
 * @typedef {{fact: Question | null, obstacle: string, notice: string, yours: number, all: number, last: Given | null}} Turn
 */

const PATIENCE = { seconds: 60 };
const VERDICTS = new Map([
  ["r", "Right"],
  ["w", "Wrong"],
  ["u", "Unsure"],
]);

/** @type {Turn | null} */
let turn = null;

async function start() {
  if (!server.hasKey()) return show({ dialog: { kind: "sign-in" } });
  show({ project: await server.ask("project", undefined, PATIENCE), dialog: null, problem: "" });
  lay(await server.ask("next", {}, PATIENCE), "");
}

/** @param {string} token */
async function signIn(token) {
  await server.signIn(token);
  await start();
}

/** @param {Turn} next @param {string} status */
function lay(next, status) {
  turn = next;
  show({ problem: next.notice, status: next.notice ? "" : status });
}

/** It is about the fact on the screen when the key was pressed, and about no later one. @param {string} verdict */
function answering(verdict) {
  const fact = turn?.fact;
  return async () => {
    if (!fact || fact !== turn?.fact) return;
    const answer = { number: fact.number, verdict: verdict.toLowerCase() };
    lay(await server.ask(`answers/${fact.lot}`, answer, PATIENCE), `${verdict}: ${inWords(fact)}.`);
  };
}

async function takeBack() {
  const last = turn?.last;
  if (!last) return;
  const next = await server.ask(`answers/${last.lot}`, undefined, { ...PATIENCE, method: "DELETE" });
  lay(next, `Your answer “${last.verdict}” is taken back.`);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (state.dialog || event.repeat || event.altKey) return;
  const key = event.key.toLowerCase();
  const isHeld = event.ctrlKey || event.metaKey;
  const verdict = isHeld ? undefined : VERDICTS.get(key);
  if (!verdict && key !== (isHeld ? "z" : "b")) return;
  event.preventDefault();
  run(verdict ? answering(verdict) : takeBack);
}

/** @param {Question} fact */
function inWords({ type, ends }) {
  return ends.map(({ name, id }) => name || id).join(` ${verbOf(type)} `);
}

/** @param {Marked} stretches */
function marked(stretches) {
  return stretches.map(([words, label]) => (label ? h("mark", { style: hue(label) }, words) : words));
}

/** @param {End} end */
function named({ label, id, name, choices }) {
  const chosen = Object.entries(choices).map(([choice, answer]) =>
    h("span", { class: "doubt" }, `${choice}: ${answer}`),
  );
  return h(
    "div",
    { class: "end", style: hue(label) },
    h("b", null, name || id),
    h("span", { class: "aside" }, `${label} `, h("span", { class: "id" }, id)),
    chosen,
  );
}

/** @param {Question} fact */
function question(fact) {
  const [first, second] = fact.ends.map(named);
  const verdicts = [...VERDICTS].map(([key, verdict]) => button({}, answering(verdict), verdict, keyCap(key)));
  return [
    h(
      "section",
      { class: "card", "aria-labelledby": "asked" },
      h("h2", { id: "asked" }, second ? "Does this paper say so?" : "Does this paper name this concept?"),
      h("div", { class: "claim", "aria-live": "polite" }, first, second && h("span", null, verbOf(fact.type)), second),
      h("blockquote", { dir: "auto" }, marked(fact.evidence)),
      h("div", { class: "actions" }, verdicts),
      h("p", { class: "aside" }, "Answer Right only if the concepts are right too. The whole paper counts."),
    ),
    h(
      "section",
      { key: fact.lot, class: "card paper", tabIndex: 0, "aria-labelledby": "paper" },
      h("h2", { id: "paper" }, `Document ${fact.document}`),
      h("p", { dir: "auto" }, marked(fact.text)),
    ),
  ];
}

function noQuestion() {
  if (state.dialog || isBusy() || !(turn || state.problem)) return null;
  const words = turn && [
    h("h2", null, "No fact is waiting for you"),
    h("p", null, turn.obstacle || "Every predicted fact has an answer."),
  ];
  return h("div", { class: "empty" }, words, button({}, start, "Look again"));
}

function page() {
  const { project, problem, dialog: shown } = state;
  const counts = turn && `${counted(turn.yours, "answer")} by you, ${turn.all} in the sample`;
  return [
    h(
      "header",
      { key: "header", class: "top" },
      h("img", { src: document.body.dataset.icon, alt: "Curaloop", width: 22, height: 22 }),
      h("h1", null, project?.title ?? "Curaloop", h("small", null, counts)),
      project &&
        h(
          "nav",
          { "aria-label": "Answers" },
          button({ disabled: !turn?.last }, takeBack, "Take back", keyCap("b")),
          button({ title: project.curator.name }, signOut, "Sign out"),
        ),
    ),
    problem && !shown && h("p", { class: "notice bad", role: "alert" }, problem),
    h("main", { key: "main", class: "check", "aria-busy": isBusy() }, turn?.fact ? question(turn.fact) : noQuestion()),
    h("footer", { key: "footer" }, h("p", { role: "status" }, state.status)),
    shown && dialog(shown, signIn),
  ];
}

document.title = "Check facts · Curaloop";
document.body.replaceChildren();
drawWith(() => render(page(), document.body));
document.addEventListener("keydown", onKey);
run(start);
