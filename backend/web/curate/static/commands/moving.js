// Moving among the panes, and within each. None of it changes the work.

import { currentMention, currentPair, currentRow, pairs, rowNumber, rows, show, state } from "../state.js";
import { describeMention, describePair, describeRow } from "../views/wording.js";
import { overlaps } from "../work/text.js";

/** @param {import("../state.js").Pane} pane */
export function enter(pane) {
  show({ pane, begun: state.begun || pane === "relations", picker: null, finding: null });
  if (pane === "relations") choosePair(currentPair() ?? pairs()[0]);
  else if (pane === "concepts") chooseRow(currentRow() ?? rows()[0]);
}

/** @param {Mention | undefined} mention */
export function chooseMention(mention) {
  if (!mention) return;
  show({ pane: "text", mentionId: mention.id, selection: null, picker: null, status: describeMention(mention) });
}

/** @param {import("../work/mentions.js").Row | undefined} row */
export function chooseRow(row) {
  if (!row) return;
  const mentionId = row === currentRow() ? state.mentionId : (row.mentions[0]?.id ?? "");
  show({ pane: "concepts", mentionId, selection: null, picker: null, status: describeRow(row) });
}

/** @param {import("../work/pairs.js").ShownPair | undefined} pair */
export function choosePair(pair) {
  if (!pair) return;
  const status = `${describePair(pair)}: ${pair.ticked ? "accepted" : "not accepted"}.`;
  show({ pane: "relations", begun: true, pairKey: pair.key, selection: null, picker: null, armed: null, status });
}

/** @param {Place | null | undefined} selection */
export function select(selection) {
  if (!selection) return;
  show({
    pane: "text",
    selection,
    mentionId: "",
    picker: null,
    status: `“${state.text.slice(selection)}” is selected.`,
  });
}

/** Go down or up the current pane. @param {number} step */
export function move(step) {
  /** @template T @param {T[]} items @param {number} at */
  const beside = (items, at) => items[Math.min(Math.max(at + step, 0), items.length - 1)];
  if (state.pane === "relations")
    return choosePair(
      beside(
        pairs(),
        pairs().findIndex(({ key }) => key === state.pairKey),
      ),
    );
  if (state.pane === "concepts") return chooseRow(beside(rows(), rowNumber()));
  const { mentions } = state.sheet;
  const from = state.selection?.start ?? -1;
  const at = mentions.findIndex(({ id }) => id === state.mentionId);
  if (at >= 0) return chooseMention(beside(mentions, at));
  chooseMention(step > 0 ? mentions.find(({ end }) => end > from) : mentions.findLast(({ start }) => start < from));
}

/** @param {number} step */
export function moveByWord(step) {
  select(state.text.wordBeside(state.selection ?? currentMention() ?? { start: 0, end: 0 }, step));
}

/** Go through the mentions of the current row. @param {number} step */
export function moveInRow(step) {
  const own = currentRow()?.mentions ?? [];
  const next = own.at((own.findIndex(({ id }) => id === state.mentionId) + step) % own.length);
  if (next) show({ mentionId: next.id, status: state.text.slice(state.text.sentence(next.start)) });
}

/** The mention at a place in the text. Where mentions nest, asking again gives the next larger. @param {Place} place */
export function mentionAt(place) {
  const here = state.sheet.mentions.filter((mention) => overlaps(mention, place));
  here.sort((one, other) => one.end - one.start - (other.end - other.start));
  const current = state.pane === "text" ? here.findIndex(({ id }) => id === state.mentionId) : -1;
  return here[(current + 1) % here.length];
}

/** @param {string} words @param {boolean} [further] */
export function find(words, further = false) {
  const found = state.text.find(words, (state.selection?.start ?? 0) + Number(further));
  show({ finding: words });
  if (found) select(found);
  else show({ selection: null, status: words.trim() ? `“${words}” is not in the text.` : "" });
}

/** Closing the box for finding words keeps what was found, and the row that waits for it. */
export function leave() {
  show(state.finding === null ? { picker: null, armed: null, selection: null } : { finding: null });
}
