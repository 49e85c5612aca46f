// Mentions, rows and relations in words.

import { names, state } from "../state.js";
import { tagsOf } from "../work/answers.js";

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {{concepts: Concept[], none: boolean}} linked */
export function conceptNames({ concepts, none }) {
  return concepts.map(({ id, name }) => name || id).join(" + ") || (none ? "No concept fits" : "No concept yet");
}

/** The different words of a row's mentions. @param {import("../work/mentions.js").Row} row */
export function rowWords({ mentions }) {
  const all = mentions.map((mention) => state.text.slice(mention));
  return all
    .filter((words, n) => all.findIndex((other) => other.toLowerCase() === words.toLowerCase()) === n)
    .join(", ");
}

/** @param {Mention} mention */
export function describeMention(mention) {
  const kind = [mention.label, ...tagsOf(state.project?.controls ?? [], state.sheet, mention)].join(", ");
  return `“${state.text.slice(mention)}”, ${kind}: ${conceptNames(mention)}.`;
}

/** @param {import("../work/mentions.js").Row} row */
export function describeRow(row) {
  return `“${rowWords(row)}”, ${row.label}: ${conceptNames(row)}, ${counted(row.mentions.length, "mention")}. ${row.doubt}`;
}

/** @param {string} type */
export function verbOf(type) {
  return state.project?.types.find(({ name }) => name === type)?.verb ?? "has a line with no type to";
}

/** @param {Pair} pair */
export function describePair({ first, second, type }) {
  return `${names().get(first)}, ${verbOf(type)}, ${names().get(second)}`;
}
