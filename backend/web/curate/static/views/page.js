// The whole page: its bar of commands, the panes, and the keys that work just now.

import { redo, undo } from "../commands/editing.js";
import { listRecent, next, signOut, skip, start, submit } from "../commands/tasks.js";
import { bindings } from "../keys.js";
import { isBusy, pairs, state } from "../state.js";
import { h } from "../vendor/preact.js";
import { conceptsPane } from "./concepts.js";
import { dialog, studioLink } from "./dialogs.js";
import { button, keyCap } from "./parts.js";
import { relationsPane } from "./relations.js";
import { textPane } from "./text.js";

const STATES = { new: "", draft: "From your draft", skipped: "Skipped before", submitted: "Submitted before" };
const IN_PICKER = [
  { shown: "↑ ↓", does: "concept" },
  { shown: "Enter", does: "choose" },
  { shown: "Shift Enter", does: "add it as a further id" },
  { shown: "-", does: "no concept" },
  { shown: "Esc", does: "close" },
];

export function page() {
  const { task, problem, dialog: shown } = state;
  const hasRelations = Boolean(state.project?.types.length || pairs().length);
  const hasLabels = Boolean(state.project?.labels.length);
  const panes = task && [textPane(task), hasLabels && conceptsPane(), hasRelations && relationsPane()];
  const keys = (state.picker ? IN_PICKER : bindings()).map(({ shown, does }) =>
    h("li", null, h("kbd", null, shown), does),
  );
  return [
    header(),
    problem && shown?.kind !== "sign-in" && h("p", { class: "notice bad", role: "alert" }, problem),
    task?.notice && h("p", { class: "notice warning" }, task.notice),
    h(
      "main",
      {
        key: task?.id,
        class: task ? `desk${hasRelations ? " three" : hasLabels ? "" : " one"}` : "",
        "aria-busy": isBusy(),
      },
      panes ?? noTask(),
    ),
    h(
      "footer",
      { key: "footer" },
      h("p", { role: "status" }, state.waiting || state.status),
      task && h("ul", { class: "keys", "aria-label": "Keys" }, keys),
    ),
    shown && dialog(shown),
  ];
}

function studioProject() {
  return studioLink(`/projects/${document.body.dataset.project}/data${state.task ? `?task=${state.task.id}` : ""}`);
}

function header() {
  const { project, task } = state;
  const isDone = task?.state === "submitted";
  /** @param {string} words @param {string} key @param {() => unknown} command @param {unknown} usable @param {string} [kind] */
  const tool = (words, key, command, usable, kind = "") => {
    return button({ class: kind, disabled: !usable || Boolean(state.waiting) }, command, words, keyCap(key));
  };
  const menu = project && [
    h("summary", null, project.curator.name),
    h(
      "div",
      { class: "card" },
      project.instructions && h("p", { class: "instructions" }, project.instructions),
      h(
        "div",
        { class: "actions" },
        h("a", { class: "away", href: studioProject() }, "Open in Label Studio"),
        button({}, signOut, "Sign out"),
      ),
    ),
  ];
  return h(
    "header",
    { key: "header", class: "top" },
    h("img", { src: document.body.dataset.icon, alt: "Curaloop", width: 22, height: 22 }),
    h("h1", null, project?.title ?? "Curaloop", task && h("small", null, task.name)),
    task?.blind && h("span", { class: "badge", title: "This task has no suggestions, on purpose." }, "Blind"),
    task && STATES[task.state] && h("span", { class: "badge" }, STATES[task.state]),
    project &&
      !project.problem &&
      h(
        "nav",
        { "aria-label": "Task" },
        tool("Undo", "Ctrl Z", undo, state.past.length),
        tool("Redo", "Ctrl Y", redo, state.future.length),
        tool("Back", "b", listRecent, true),
        tool(isDone ? "Leave" : "Skip", "Ctrl Space", skip, task && (isDone || project.can_skip)),
        tool(isDone ? "Update" : "Submit", "Ctrl Enter", submit, task, "primary"),
      ),
    menu && h("details", null, menu),
  );
}

function noTask() {
  const { project, finished, waiting, problem } = state;
  if (project?.problem) {
    const link = h("a", { class: "away", href: studioProject() }, "Work on this project in Label Studio");
    return h(
      "div",
      { class: "empty" },
      h("h2", null, "This page cannot show this project"),
      h("p", null, project.problem),
      link,
    );
  }
  if (waiting || state.dialog || !(finished || problem)) return null;
  const words = finished &&
    !problem && [h("h2", null, "No task is waiting for you"), h("p", null, "All are done, or with other curators.")];
  return h("div", { class: "empty" }, words, button({}, project ? next : start, "Look for the next task"));
}
