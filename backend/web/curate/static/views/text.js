// The text with its mentions, the labels above it, and the tools for what is current under it.

import { applyLabel, remove, resize } from "../commands/marking.js";
import { chooseMention, find, mentionAt, select } from "../commands/moving.js";
import { openPicker, splitOff } from "../commands/picking.js";
import { pairUp } from "../commands/relating.js";
import { spareKey } from "../keys.js";
import { currentMention, currentPair, currentRow, run, show, state } from "../state.js";
import { h } from "../vendor/preact.js";
import { tagsOf } from "../work/answers.js";
import { entitiesOf } from "../work/mentions.js";
import { pieces } from "../work/text.js";
import { answers } from "./answers.js";
import { button, colourOf, hue, keyCap, pane } from "./parts.js";
import { counted } from "./wording.js";

/** @param {Task} task */
export function textPane(task) {
  const labels = (state.project?.labels ?? []).map(({ name }, n) => {
    const attributes = { class: "chip", style: hue(name), "aria-keyshortcuts": spareKey(n) };
    /** @param {MouseEvent} event */
    const apply = (event) =>
      [state.pane === "relations" && show({ pane: "text" }), applyLabel(name, event.shiftKey)][1];
    return button(attributes, apply, keyCap(spareKey(n)), name);
  });
  const body = { id: "text", class: "body", tabIndex: 0, role: "group", "aria-labelledby": "text-title", onMouseDown };
  if (!labels.length)
    return pane("text", "Text", "", h("div", { ...body, onMouseDown: null }, paragraphs(task)), answers());
  return pane(
    "text",
    "Text",
    counted(state.sheet.mentions.length, "mention"),
    h("div", { class: "bar", role: "group", "aria-label": "Labels" }, labels, finder()),
    h("div", body, paragraphs(task)),
    tools(),
    answers(),
  );
}

function finder() {
  if (state.finding === null) {
    return button(
      { class: "chip plain" },
      () => show({ pane: "text", finding: "", picker: null }),
      keyCap("/"),
      "Find",
    );
  }
  const onInput = (/** @type {any} */ event) => find(event.target.value);
  const placeholder = "Type words; ↓ next; Enter selects";
  return h("input", { id: "finder", "aria-label": "Find words", placeholder, value: state.finding, onInput });
}

/** @param {Task} task */
function paragraphs(task) {
  const pair = state.pane === "relations" ? currentPair() : undefined;
  const focused = pair?.ends ?? [currentMention()];
  const isEnd = (/** @type {Mention} */ mention) =>
    entitiesOf(mention).some((e) => e === pair?.first || e === pair?.second);
  const lit = new Set(pair ? state.sheet.mentions.filter(isEnd) : currentRow()?.mentions);
  const { selection } = state;
  const controls = state.project?.controls ?? [];
  const comments = controls.filter(({ options }) => !options.length);
  const whole = { start: 0, end: state.text.characters.length };
  return pieces(whole, task.passages).map((passage) => {
    const type = passage.covering[0]?.type ?? "";
    const parts = pieces(passage, [...state.sheet.mentions, ...(selection ? [selection] : [])]).map((piece) => {
      const mentions = /** @type {Mention[]} */ (piece.covering.filter((place) => place !== selection));
      const [inner, outer] = mentions;
      const shown = mentions.find((mention) => focused.includes(mention)) ?? inner;
      const ending = mentions.filter(({ end }) => end === piece.end);
      const classes = {
        selected: mentions.length < piece.covering.length,
        lit: mentions.some((mention) => lit.has(mention)),
        current: mentions.some((mention) => focused.includes(mention)),
        nested: outer,
        opens: mentions.some(({ start }) => start === piece.start),
        closes: ending.length,
        commented: ending.some(({ answers }) => comments.some(({ name }) => answers[name]?.length)),
      };
      const attributes = {
        key: piece.start,
        "data-start": piece.start,
        "data-tags": ending.flatMap((one) => tagsOf(controls, state.sheet, one)).join(" · ") || undefined,
        class: Object.entries(classes)
          .flatMap(([name, holds]) => (holds ? [name] : []))
          .join(" "),
        style: shown && { ...hue(shown.label), "--outer": colourOf((outer ?? shown).label) },
        title: mentions.map(({ label }) => label).join(" in ") || undefined,
      };
      return h(inner ? "mark" : "span", attributes, state.text.slice(piece));
    });
    const isBlank = !state.text.slice(passage).trim();
    return h("p", { key: passage.start, class: /title|heading/i.test(type) ? "title" : "", hidden: isBlank }, parts);
  });
}

function tools() {
  const mention = state.pane === "relations" ? undefined : currentMention();
  const all = currentRow()?.mentions ?? [];
  /** @param {string} words @param {string} name @param {(event: MouseEvent) => unknown} command @param {unknown} [usable] */
  const tool = (words, name, command, usable = true) => {
    return button(
      { class: "small", title: name, "aria-label": name, tabIndex: -1, disabled: !mention || !usable },
      command,
      words,
    );
  };
  const one = mention ? [mention] : [];
  return h(
    "div",
    { class: "bar tools", role: "group", "aria-label": "The current mention" },
    tool("Concept", "Concept of all its mentions", () => openPicker(all)),
    tool(
      "Split off",
      "Split off these words, to give them another concept",
      (e) => splitOff(e.shiftKey),
      all.length > 1,
    ),
    state.project?.types.length ? tool("Relate", "Relate it with another mention", () => pairUp("relate")) : null,
    tool("←[", "Start a word earlier", () => resize("start", -1)),
    tool("[→", "Start a word later", () => resize("start", 1)),
    tool("←]", "End a word earlier", () => resize("end", -1)),
    tool("]→", "End a word later", () => resize("end", 1)),
    tool("Remove", "Remove this mention", () => [chooseMention(mention), remove(one)]),
  );
}

/** A drag may end outside the text. @param {MouseEvent} down */
function onMouseDown(down) {
  const clicked = /** @type {HTMLElement} */ (down.target);
  if (down.button || !clicked.closest("p")) return;
  /** @param {MouseEvent} up */
  const onMouseUp = (up) => {
    const dragged = draggedPlace();
    const start = Number(clicked.dataset.start);
    getSelection()?.removeAllRanges();
    run(() => {
      if (dragged) return select(state.text.meant(dragged, up.altKey));
      const mention = mentionAt({ start, end: start + 1 });
      const { armed } = state;
      if (!mention) return show({ pane: "text", selection: null, mentionId: "", picker: null, armed: null });
      chooseMention(mention);
      return armed && pairUp(armed.action);
    });
  };
  document.addEventListener("mouseup", onMouseUp, { once: true });
}

/** The browser counts in UTF-16, and Curaloop in code points. @returns {Place | null} */
function draggedPlace() {
  const [selection, body] = [getSelection(), document.getElementById("text")];
  if (!body || !selection?.rangeCount || selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  /** @param {Node} node @param {number} offset */
  const position = (node, offset) => {
    const before = document.createRange();
    before.setStart(body, 0);
    before.setEnd(node, offset);
    return Math.min(Array.from(before.toString()).length, state.text.characters.length);
  };
  return {
    start: position(range.startContainer, range.startOffset),
    end: position(range.endContainer, range.endOffset),
  };
}
