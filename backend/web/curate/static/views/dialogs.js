// The dialogs: signing in, a task that was saved elsewhere meanwhile, and one's last tasks.

import { open, overwrite, reopen, signIn } from "../commands/tasks.js";
import { run, show, state } from "../state.js";
import { h } from "../vendor/preact.js";
import { button } from "./parts.js";

/** Label Studio's address for a browser. @param {string} path */
export function studioLink(path) {
  return `${document.body.dataset.studio}${path}`;
}

/** @param {import("../state.js").Dialog} shown @param {typeof signIn} [enter] */
export function dialog(shown, enter = signIn) {
  const content =
    shown.kind === "sign-in"
      ? signingIn(enter)
      : shown.kind === "conflict"
        ? conflict(shown.reason)
        : recent(shown.tasks);
  /** @param {HTMLDialogElement | null} element */
  const ref = (element) => queueMicrotask(() => element?.isConnected && !element.open && element.showModal());
  const onClose = () => show({ dialog: state.project || shown.kind !== "sign-in" ? null : shown });
  return h("dialog", { key: shown.kind, class: "card", "aria-labelledby": "dialog-title", ref, onClose }, content);
}

/** @param {string} words */
function title(words) {
  return h("h2", { id: "dialog-title" }, words);
}

function close() {
  return button({}, () => show({ dialog: null }), "Close");
}

/** @param {typeof signIn} enter */
function signingIn(enter) {
  /** @param {SubmitEvent} event */
  const onSubmit = (event) => {
    event.preventDefault();
    const token = new FormData(/** @type {HTMLFormElement} */ (event.target)).get("token");
    run(() => enter(String(token)));
  };
  const account = h(
    "a",
    { href: studioLink("/user/account/personal-access-token"), target: "_blank" },
    "Account & Settings",
  );
  return h(
    "form",
    { class: "stacked", method: "post", onSubmit },
    title("Sign in to curate"),
    state.problem && h("p", { class: "notice bad", role: "alert" }, state.problem),
    h(
      "label",
      null,
      "Your Label Studio token",
      h("input", { name: "token", type: "password", required: true, autocomplete: "current-password" }),
    ),
    h(
      "p",
      { class: "aside" },
      "Make one in Label Studio under ",
      account,
      ", Personal Access Token. Your work is saved in your name.",
    ),
    h("div", { class: "actions" }, h("button", { class: "primary" }, "Sign in")),
  );
}

/** @param {string} reason */
function conflict(reason) {
  return [
    title("Not saved"),
    h("p", null, reason),
    h("p", { class: "aside" }, "Your work on this page is kept until you choose."),
    h(
      "div",
      { class: "actions" },
      close(),
      button({}, reopen, "Discard mine and open it again"),
      button({}, overwrite, "Save mine over it"),
    ),
  ];
}

/** @param {RecentTask[]} tasks */
function recent(tasks) {
  /** @param {KeyboardEvent} event */
  const onKeyDown = ({ key, target }) => {
    const { nextElementSibling, previousElementSibling } = /** @type {HTMLElement} */ (target);
    const other = { ArrowDown: nextElementSibling, ArrowUp: previousElementSibling }[key];
    if (other instanceof HTMLElement) other.focus();
  };
  const lines = tasks.map(({ id, name, words, done }) => {
    return button(
      {},
      () => open(id),
      h("b", null, name),
      done ? "" : h("small", null, "not submitted"),
      h("span", { class: "aside" }, words),
    );
  });
  return [
    title("Your last tasks"),
    lines.length ? h("div", { class: "recent", onKeyDown }, lines) : h("p", null, "You have opened no other task yet."),
    h("div", { class: "actions" }, close()),
  ];
}
