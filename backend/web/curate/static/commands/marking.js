// Marking words, and removing, relabelling, resizing and joining mentions.

import { currentMention, currentRow, report, rowNumber, rows, show, state, targets } from "../state.js";
import { counted, describeRow } from "../views/wording.js";
import { touched, withMentions, withoutMentions } from "../work/mentions.js";
import { isSamePlace } from "../work/text.js";
import { askAbout, edit } from "./editing.js";
import { select } from "./moving.js";

/**
 * Mark the selected words, or else relabel what is current. `alone` leaves out the repeats, and replaces nothing.
 * @param {string} label @param {boolean} alone @returns {Promise<void>}
 */
export async function applyLabel(label, alone) {
  const { selection } = state;
  if (selection && state.pane === "text") return mark(selection, label, alone);
  const changing = targets().filter((mention) => mention.label !== label);
  if (!changing.length) return show({ status: "Select some words or a mention first." });
  const changed = changing.map((mention) => touched(mention, { label }));
  const { mentions } = await askAbout("labels", { changed, mentions: state.sheet.mentions });
  edit(withMentions(state.sheet, mentions), `${counted(changed.length, "mention")} relabelled as ${label}.`);
}

/** @param {Place} place @param {string} label @param {boolean} alone */
async function mark(place, label, alone) {
  const { sheet, text } = state;
  // Words that are just a mention's under another label are that mention, relabelled.
  const same = sheet.mentions.filter((mention) => isSamePlace(mention, place));
  if (!alone && same[0] && same.every((mention) => mention.label !== label)) {
    show({ selection: null, mentionId: same[0].id });
    return applyLabel(label, alone);
  }
  const request = { ...place, label, alone, mentions: sheet.mentions, removed: sheet.removed };
  /** @type {{mentions: Mention[], replaced: string[]}} */
  const { mentions, replaced } = await askAbout("marks", request);
  const marked = withMentions(state.sheet, mentions);
  const rest = marked.mentions.filter(({ id }) => !replaced.includes(id));
  const repeats = mentions.length > 1 ? `, with ${counted(mentions.length - 1, "repeat")}` : "";
  const concept = mentions[0]?.concepts.map(({ id, name }) => `: ${name || id}`).join("") ?? "";
  const status = `“${text.slice(place)}” is marked as ${label}${repeats}${concept}.`;
  edit({ ...marked, mentions: rest }, status, { selection: null, finding: null, mentionId: mentions[0]?.id ?? "" });
}

/** @param {Mention[]} gone */
export function remove(gone) {
  const [first] = gone;
  if (!first) return;
  const at = rowNumber();
  const next = state.pane === "concepts" ? (rows()[at + 1] ?? rows()[at - 1])?.mentions[0] : undefined;
  const status = `“${state.text.slice(first)}” is removed${gone.length > 1 ? ` in ${gone.length} places` : ""}.`;
  // In the text the words stay selected, so that the arrow keys go on from there.
  const selection = state.pane === "text" ? { start: first.start, end: first.end } : null;
  edit(withoutMentions(state.sheet, gone), status, { mentionId: next?.id ?? "", selection });
}

/** Move one end of the selection, or of the current mention, by a word. @param {"start" | "end"} side @param {number} step */
export async function resize(side, step) {
  const mention = currentMention();
  if (state.selection) return select(state.text.resized(state.selection, side, step));
  if (!mention) return;
  const moved = touched(mention, state.text.resized(mention, side, step));
  if (isSamePlace(moved, mention)) return;
  // Its term follows its words, as the export will read it.
  const request = { changed: [moved], mentions: [] };
  const named = await askAbout("terms", request).then(({ mentions }) => mentions, report);
  if (named) edit(withMentions(state.sheet, named), `The mention is now “${state.text.slice(moved)}”.`);
}

/** Say that a doubtful row is right as it is. */
export function confirm() {
  const row = currentRow();
  if (row?.doubt)
    edit(
      withMentions(
        state.sheet,
        row.mentions.map((mention) => touched(mention)),
      ),
      "Confirmed.",
    );
}

/** Give one row's mentions the label and concept of another. @param {string} fromId @param {string} toId */
export function join(fromId, toId) {
  const [from, to] = [currentRow(fromId), currentRow(toId)];
  if (!from || !to || from === to) return show({ armed: null });
  const [source, model] = to.concepts.length ? [from, to] : [to, from];
  if (!model.concepts.length) {
    return show({ armed: null, status: "Rows are joined by their concept. Give one of them a concept first." });
  }
  const change = { label: model.label, concepts: model.concepts, none: false };
  const mentions = source.mentions.map((mention) => touched(mention, change));
  edit(withMentions(state.sheet, mentions), `Joined with ${describeRow(model)}`, { mentionId: toId });
}
