// Choosing a concept for a row, or for one mention that is split off.

import { currentMention, currentRow, report, rows, show, state } from "../state.js";
import { runnerUp, touched, withMentions } from "../work/mentions.js";
import { askAbout, edit } from "./editing.js";

/** @type {Offer} */
const NONE = { concepts: [], detail: "No concept fits these words." };

/** @param {Mention[]} mentions */
export function openPicker(mentions) {
  const [first] = mentions;
  if (!first) return;
  if (!state.project?.labels.some(({ name, linked }) => name === first.label && linked)) {
    return show({ status: "This project's config has no box for concepts." });
  }
  const ids = mentions.map(({ id }) => id);
  const picker = { ids, query: "", offers: [], at: 0, search: Promise.resolve(), answered: false };
  show({ picker, armed: null, selection: null, mentionId: ids.includes(state.mentionId) ? state.mentionId : first.id });
  search("");
}

/** Open it for the current mention, with its repeats if its row has other words too. @param {boolean} alone */
export function splitOff(alone) {
  const [mention, all] = [currentMention(), currentRow()?.mentions ?? []];
  const repeats = all.filter(({ term }) => term === mention?.term);
  if (mention) openPicker(alone || repeats.length === all.length ? [mention] : repeats);
}

/** @param {string} query */
export function search(query) {
  const { picker } = state;
  const mention = currentMention();
  if (!picker || !mention) return;
  const isCurrent = () => state.picker === picker && picker.query === query;
  Object.assign(picker, { query, answered: false });
  picker.search = askAbout("concepts", { mention, query, mentions: state.sheet.mentions }).then(
    ({ offers, guideline }) => {
      if (!isCurrent()) return;
      const all = completed(offers, mention, query).map((offer) => ({ guideline, ...offer }));
      Object.assign(picker, { offers: all, at: 0, answered: true });
      // With nothing found, Enter must not wipe the concept.
      if (query.trim() && !offers.length && query.trim() !== "-") picker.at = -1;
      show();
    },
    (error) => (isCurrent() ? report(error) : undefined),
  );
  show();
}

/** @param {number} step */
export async function moveInPicker(step) {
  const { picker } = state;
  await picker?.search;
  if (picker?.offers.length)
    picker.at = (Math.max(picker.at, -step) + step + picker.offers.length) % picker.offers.length;
}

/** Take the offer that is lit, once the search for what is typed has been answered. @param {boolean} beside */
export async function pickCurrent(beside) {
  const { picker } = state;
  await picker?.search;
  const offer = picker?.answered ? picker.offers[picker.at] : undefined;
  if (offer) pick(offer, beside);
}

/** `beside` adds its concepts to those that the mentions have. @param {Offer} offer @param {boolean} beside */
export function pick(offer, beside) {
  const chosen = state.sheet.mentions.filter(({ id }) => state.picker?.ids.includes(id));
  give(chosen, offer, beside);
}

export function pickRunnerUp() {
  const row = currentRow();
  const other = row && runnerUp(row);
  if (row && other) give(row.mentions, { concepts: [other], detail: "" }, false);
}

/** @param {Mention[]} chosen @param {Offer} offer @param {boolean} beside */
function give(chosen, offer, beside) {
  const had = beside && offer.concepts.length ? (chosen[0]?.concepts ?? []) : [];
  const concepts = [...new Map([...had, ...offer.concepts].map((concept) => [concept.id, concept])).values()];
  const mentions = chosen.map((mention) =>
    touched(mention, { concepts, none: !concepts.length, guideline: offer.guideline ?? "" }),
  );
  const names = concepts.map(({ id, name }) => name || id).join(" and ");
  edit(withMentions(state.sheet, mentions), `The concept is ${names || "none"}.`);
}

/**
 * Before any search, the text's other concepts of this label follow the candidates. The verdict "none" is last.
 * @param {Offer[]} offers @param {Mention} mention @param {string} query
 */
function completed(offers, mention, query) {
  const key = (/** @type {{concepts: Concept[]}} */ { concepts }) =>
    JSON.stringify(concepts.map(({ id }) => id).sort());
  const listed = new Set(offers.map(key));
  const others = query.trim()
    ? []
    : rows().filter((row) => row.label === mention.label && row.concepts.length && !listed.has(key(row)));
  const here = others.map(({ concepts, mentions }) => {
    return { concepts, detail: `In this text as “${state.text.slice(mentions[0] ?? mention)}”` };
  });
  return [...offers, ...here, NONE];
}
