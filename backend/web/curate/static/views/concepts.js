// The table of concepts, and the picker that opens over it.

import { remove } from "../commands/marking.js";
import { chooseRow, leave } from "../commands/moving.js";
import { openPicker, pick, pickRunnerUp, search } from "../commands/picking.js";
import { pairUp } from "../commands/relating.js";
import { currentMention, currentRow, rowNumber, rows, run, state } from "../state.js";
import { h } from "../vendor/preact.js";
import { tagsOf } from "../work/answers.js";
import { runnerUp } from "../work/mentions.js";
import { button, hue, keyCap, pane } from "./parts.js";
import { conceptNames, counted, rowWords } from "./wording.js";

export function conceptsPane() {
  const doubts = rows().filter(({ doubt }) => doubt).length;
  const at = rowNumber();
  const grid = { id: "concepts", class: "body", tabIndex: 0, role: "grid", "aria-labelledby": "concepts-title" };
  const empty = h(
    "div",
    { role: "row" },
    h("p", { role: "gridcell", class: "aside" }, "Select words in the text and press a label's key."),
  );
  return pane(
    "concepts",
    "Concepts",
    `${rows().length}${doubts ? `, ${doubts} to check` : ""}`,
    h(
      "div",
      { ...grid, "aria-activedescendant": at < 0 ? undefined : `row-${at}` },
      rows().length ? rows().map(line) : empty,
    ),
    state.picker && picker(state.picker),
  );
}

/** @param {import("../work/mentions.js").Row} row @param {number} number */
function line(row, number) {
  const words = rowWords(row);
  /** While another row waits for its partner, any click on this one names it. @param {() => unknown} [command] */
  const act = (command) => () => {
    const { armed } = state;
    chooseRow(currentRow(row.mentions[0]?.id));
    return armed ? pairUp(armed.action) : command?.();
  };
  /** @param {string} text @param {() => unknown} command */
  const tool = (text, command) =>
    button({ class: "small", tabIndex: -1, "aria-label": `${text} ${words}` }, act(command), text);
  const isLinked = state.project?.labels.some(({ name, linked }) => name === row.label && linked);
  const concept = button(
    { class: `concept${row.concepts.length ? "" : " lacking"}`, tabIndex: -1, title: "Choose another concept" },
    act(() => openPicker(currentRow()?.mentions ?? [])),
    h("span", null, conceptNames(row)),
    h("span", { class: "id" }, row.concepts.flatMap(({ id, name }) => (name ? [id] : [])).join(" ")),
  );
  const other = runnerUp(row);
  const instead =
    other &&
    button({ class: "small other", tabIndex: -1, title: other.id }, act(pickRunnerUp), `or ${other.name || other.id}`);
  const isArmed = row.mentions.some(({ id }) => id === state.armed?.mentionId);
  const attributes = {
    key: row.key,
    id: `row-${number}`,
    role: "row",
    class: isArmed ? "armed" : "",
    style: hue(row.label),
  };
  return h(
    "div",
    { ...attributes, "aria-selected": row === currentRow(), onClick: () => run(act()) },
    h(
      "span",
      { role: "gridcell", class: "said" },
      h("b", { title: words }, words),
      h("small", null, `×${row.mentions.length}`),
      tags(row),
    ),
    h(
      "span",
      { role: "gridcell", class: "kind" },
      row.doubt && h("span", { class: "doubt", title: row.doubt }, h("span", null, "check")),
      h("span", { class: "chip" }, row.label),
    ),
    h("span", { role: "gridcell", class: "link" }, isLinked && [concept, instead]),
    h(
      "span",
      { role: "gridcell", class: "tools" },
      state.project?.types.length ? tool("Relate", () => pairUp("relate")) : null,
      isLinked && tool("Join", () => pairUp("join")),
      tool("Remove", () => remove(currentRow()?.mentions ?? [])),
    ),
    [...new Set(row.mentions.map(({ guideline }) => guideline))].map(
      (guideline) => guideline && h("span", { role: "gridcell", class: "doubt guideline" }, guideline),
    ),
  );
}

/**
 * Each answer that is worth a tag, with its count unless all of the row's mentions have it.
 * @param {import("../work/mentions.js").Row} row
 */
function tags({ mentions }) {
  const all = mentions.flatMap((mention) => tagsOf(state.project?.controls ?? [], state.sheet, mention));
  return [...new Set(all)].map((tag) => {
    const count = all.filter((other) => other === tag).length;
    return h("span", { class: "tag" }, count < mentions.length ? `${count} ${tag}` : tag);
  });
}

/** @param {import("../state.js").Picker} open */
function picker({ ids, query, offers, at, answered }) {
  const mention = currentMention();
  const has = new Set(mention?.concepts.map(({ id }) => id));
  const title = `“${mention ? state.text.slice(mention) : ""}”, ${counted(ids.length, "mention")}`;
  const input = h("input", {
    id: "search",
    role: "combobox",
    autocomplete: "off",
    maxLength: 200,
    placeholder: "Type a name or an id",
    "aria-label": `The concept of ${title}`,
    "aria-expanded": true,
    "aria-controls": "offers",
    "aria-activedescendant": offers[at] ? `offer-${at}` : undefined,
    value: query,
    onInput: (/** @type {any} */ event) => search(event.target.value),
  });
  const lines = offers.map((offer, n) => {
    const isChosen = offer.concepts.length ? offer.concepts.every(({ id }) => has.has(id)) : mention?.none;
    const own = offer.concepts.map(({ id }) => id).join(" ");
    const onClick = (/** @type {MouseEvent} */ event) => run(() => pick(offer, event.shiftKey));
    const onMouseDown = (/** @type {MouseEvent} */ event) => event.preventDefault();
    return h(
      "li",
      { key: own, id: `offer-${n}`, role: "option", "aria-selected": n === at, onClick, onMouseDown },
      h(
        "b",
        null,
        offer.concepts.length ? conceptNames({ ...offer, none: false }) : "No concept",
        isChosen ? " ✓" : "",
      ),
      h("span", { class: "id" }, own),
      h("span", { class: "aside" }, offer.detail),
      offer.guideline && h("span", { class: "doubt guideline" }, offer.guideline),
    );
  });
  return h(
    "div",
    { class: "picker" },
    h("div", { class: "heading" }, h("b", null, title), button({ class: "small" }, leave, keyCap("Esc"), "Close")),
    input,
    answered && at < 0 && h("p", { class: "aside" }, `Nothing is called “${query}”. Try another name, or an id.`),
    h("ul", { id: "offers", role: "listbox", tabIndex: 0, "aria-label": "Concepts", "aria-busy": !answered }, lines),
  );
}
