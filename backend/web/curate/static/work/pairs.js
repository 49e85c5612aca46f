// A sheet's list of relations: what is shown of it, its evidence, and taking in a new ranking.

import { byEntity, endsKey } from "./mentions.js";
import { overlaps } from "./text.js";

/** @typedef {ListedPair & {ends: [Mention, Mention]}} ShownPair */

/** @param {Pair} pair @param {Partial<ListedPair>} rest @returns {ListedPair} */
export function listed({ type, first, second }, rest) {
  const key = crypto.getRandomValues(new Uint32Array(2)).join("-");
  return { key, type, first, second, ticked: false, decided: false, score: null, types: [], late: false, ...rest };
}

/** Whether it is absent or only possible, so that a fact would not count it as support. @param {Mention} mention */
function isDoubted({ answers }) {
  const asserted = Object.entries(answers).flatMap(([name, given]) => (/^assertion$/i.test(name) ? given : []));
  return asserted.some((answer) => /^(absent|possible)$/i.test(answer));
}

/**
 * The pairs whose two ends are mentioned, each with the two mentions that best show it. Only these are submitted.
 * @param {Sheet} sheet @param {import("./text.js").TaskText} text @returns {ShownPair[]}
 */
export function shownPairs(sheet, text) {
  const mentions = byEntity(sheet.mentions);
  const sentences = new Map(sheet.mentions.map((mention) => [mention, text.sentenceNumber(mention.start)]));
  /** @param {[Mention, Mention]} ends */
  const cost = ([one, other]) =>
    Number(overlaps(one, other)) * 1e12 +
    Math.abs((sentences.get(one) ?? 0) - (sentences.get(other) ?? 0)) * 1e8 +
    Number(isDoubted(one) || isDoubted(other)) * 5e7 +
    (one.concepts.length + other.concepts.length) * 1e6 +
    Math.abs(one.start - other.start);
  return sheet.pairs.flatMap((pair) => {
    /** @type {[Mention, Mention] | null} */
    let ends = null;
    for (const one of mentions.get(pair.first) ?? []) {
      for (const other of mentions.get(pair.second) ?? []) {
        if (one !== other && (!ends || cost([one, other]) < cost(ends))) ends = [one, other];
      }
    }
    return ends ? [{ ...pair, ends }] : [];
  });
}

/**
 * Take in the model's ranking. No tick or type that has been on the screen as ticked ever changes by itself.
 * Once the curator has `begun` on the list, nothing in it moves, and a new pair comes last, without a tick.
 * @param {Sheet} sheet @param {RankedPair[]} ranking @param {{begun: boolean, tick: boolean}} how @returns {Sheet}
 */
export function withRanking(sheet, ranking, { begun, tick }) {
  const ranks = new Map(ranking.map((pair) => [endsKey(pair), pair]));
  const pairs = sheet.pairs.flatMap((pair) => {
    const rank = ranks.get(endsKey(pair));
    if (begun || pair.ticked || pair.decided) return [rank ? { ...pair, score: rank.score, types: rank.types } : pair];
    return rank ? [listed(rank, { key: pair.key, score: rank.score, types: rank.types })] : [];
  });
  const known = new Set(sheet.pairs.map(endsKey));
  for (const rank of ranking.filter((pair) => !known.has(endsKey(pair)))) {
    const ticked = rank.suggested && tick && !begun;
    pairs.push(listed(rank, { score: rank.score, types: rank.types, ticked, late: begun }));
  }
  if (!begun)
    pairs.sort((one, other) => Number(other.ticked) - Number(one.ticked) || (other.score ?? 0) - (one.score ?? 0));
  return { ...sheet, pairs };
}

/** @param {Sheet} sheet @param {string} key @param {Partial<ListedPair>} change @returns {Sheet} */
export function withDecision(sheet, key, change) {
  const pairs = sheet.pairs.map((pair) =>
    pair.key === key ? { ...pair, ...change, decided: true, late: false } : pair,
  );
  return { ...sheet, pairs };
}

/**
 * The pair's ends in the order that the type asks for, or null if it does not join such labels.
 * @param {Pair & {ends: [Mention, Mention]}} pair @param {RelationType} type @returns {Pair | null}
 */
export function typed({ first, second, ends }, { name, joins }) {
  /** @param {Mention} one @param {Mention} other */
  const fits = (one, other) => joins.some(([from, to]) => from === one.label && to === other.label);
  if (!joins.length || fits(ends[0], ends[1])) return { type: name, first, second };
  return fits(ends[1], ends[0]) ? { type: name, first: second, second: first } : null;
}
