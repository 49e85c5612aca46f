// The rules by which the curator's page changes its sheet. `make lint` runs these with Node.

import assert from "node:assert/strict";
import { test } from "node:test";
import { firstUnanswered, rankedBy, shownAnswers, tagsOf } from "../../../../backend/web/curate/static/work/answers.js";
import {
  namesOf,
  rowsOf,
  touched,
  withMentions,
  withoutMentions,
} from "../../../../backend/web/curate/static/work/mentions.js";
import { listed, shownPairs, withDecision, withRanking } from "../../../../backend/web/curate/static/work/pairs.js";
import { TaskText } from "../../../../backend/web/curate/static/work/text.js";

const WORDS = "🙂 Aspirin eased gout. ASA caused a rash, and then a rash.";
const text = new TaskText(WORDS, [0, 22]);
const ids = (...all) => all.map((id) => ({ id, name: "" }));

function mention(words, label, concepts, from = 0, more = {}) {
  const place = text.find(words, from);
  const usual = { none: false, answers: {}, score: 0.9, doubt: "", touched: false };
  return {
    id: `m${place.start}`,
    ...place,
    label,
    concepts: ids(...concepts),
    term: `${label} ${words}`,
    ...usual,
    ...more,
  };
}

const [aspirin, asa] = [mention("Aspirin", "Chemical", ["C:1"]), mention("ASA", "Chemical", ["C:2"])];
const [gout, rash] = [mention("gout", "Disease", ["D:1"]), mention("rash", "Disease", ["D:2"])];
const rashAgain = mention("rash", "Disease", ["D:2"], rash.end);
const pair = (first, second, more = {}) => listed({ type: "CID", first, second }, { ticked: true, ...more });
const rank = (first, second, score) => ({ type: "CID", first, second, score, types: ["CID"], suggested: score > 0.5 });
const sheetWith = (...pairs) => ({ mentions: [aspirin, gout, asa, rash, rashAgain], pairs, answers: {}, removed: [] });
const shown = (sheet) => shownPairs(sheet, text).map((p) => `${p.ticked ? "+" : "-"} ${p.first} ${p.second}`);
const relink = (sheet, concepts, ...mentions) =>
  withMentions(
    sheet,
    mentions.map((one) => touched(one, { concepts: ids(...concepts), none: !concepts.length })),
  );

test("an entity has one name, which is the words that most of its mentions have", () => {
  const both = { ...aspirin, concepts: [...ids("C:2"), { id: "C:3", name: "Salicylates" }] };
  const mentions = [both, asa, { ...gout, concepts: rash.concepts }, rash, rashAgain];
  assert.deepEqual(Object.fromEntries(namesOf(mentions, text)), { "C:2": "ASA", "C:3": "Salicylates", "D:2": "rash" });
});

test("an edit of other words gives no concept to a mention that has none", () => {
  const sheet = { ...sheetWith(), mentions: [gout, rash, { ...rashAgain, concepts: [] }] };
  assert.deepEqual(relink(sheet, ["D:3"], gout).mentions.at(-1).concepts, []);
  assert.deepEqual(relink(sheet, ["D:3"], rash).mentions.at(-1).concepts, ids("D:3"));
});

test("offsets are code points, and a drag takes whole words unless it is exact", () => {
  assert.deepEqual([aspirin.start, text.slice(aspirin)], [2, "Aspirin"]);
  assert.equal(text.slice(text.meant({ start: 4, end: 12 }, false)), "Aspirin eased");
  assert.equal(text.slice(text.meant({ start: 4, end: 10 }, true)), "pirin");
  assert.equal(text.slice(text.resized(gout, "start", -1)), "eased gout");
  assert.equal(text.slice(text.resized(gout, "end", -1)), "gout");
});

test("a relation follows its row to another concept, to none, and to several", () => {
  const sheet = sheetWith(pair("C:2", "D:2"));
  assert.deepEqual(shown(relink(sheet, ["D:9"], rash, rashAgain)), ["+ C:2 D:9"]);
  assert.deepEqual(shown(relink(sheet, [], rash, rashAgain)), ["+ C:2 Disease rash"]);
  assert.deepEqual(shown(relink(sheet, ["D:8", "D:9"], rash, rashAgain)), ["+ C:2 D:8", "+ C:2 D:9"]);
});

test("a mention that is split off, or an id that is added, takes no relation with it", () => {
  const sheet = sheetWith(pair("C:2", "D:2"));
  assert.deepEqual(shown(relink(sheet, ["D:9"], rash)), ["+ C:2 D:2"]);
  assert.deepEqual(shown(relink(sheet, ["D:2", "D:9"], rash, rashAgain)), ["+ C:2 D:2"]);
});

test("joined rows keep the curator's word on a pair, and are not related to each other", () => {
  const rejected = pair("C:1", "D:2", { ticked: false, decided: true });
  const sheet = sheetWith(pair("C:2", "D:2"), rejected, pair("C:1", "C:2"), pair("C:2", "D:1"));
  assert.deepEqual(shown(relink(sheet, ["C:1"], asa)), ["- C:1 D:2", "+ C:1 D:1"]);
});

test("a relation stays while its concept has a mention, and is back when that is marked again", () => {
  const sheet = sheetWith(pair("C:2", "D:2"));
  assert.deepEqual(shown(withoutMentions(sheet, [rash])), ["+ C:2 D:2"]);
  const without = withoutMentions(sheet, [rash, rashAgain]);
  assert.deepEqual(shown(without), []);
  assert.deepEqual(shown(withMentions(without, [{ ...rash, id: "new" }])), ["+ C:2 D:2"]);
});

test("a new ranking flips no tick, and once the curator has begun it moves nothing", () => {
  const first = sheetWith(pair("C:1", "D:2", { ticked: false }), pair("C:1", "D:1"), pair("C:2", "D:1"));
  const ranking = [rank("C:2", "D:2", 0.9), rank("C:1", "D:2", 0.8), rank("C:1", "D:1", 0.1)];
  const before = withRanking(first, ranking, { begun: false, tick: true });
  assert.deepEqual(shown(before), ["+ C:2 D:2", "+ C:1 D:1", "+ C:2 D:1", "- C:1 D:2"]);
  const decided = withDecision(first, first.pairs[1].key, { ticked: false });
  const after = withRanking(decided, ranking, { begun: true, tick: true });
  assert.deepEqual(shown(after), ["- C:1 D:2", "- C:1 D:1", "+ C:2 D:1", "- C:2 D:2"]);
});

test("a doubtful row comes first, and keeps its place when it is mended", () => {
  const doubtful = { ...gout, doubt: "Unsure." };
  const sheet = withMentions(sheetWith(), [doubtful]);
  const top = ({ mentions }) => [text.slice(rowsOf(mentions)[0].mentions[0]), rowsOf(mentions)[0].doubt];
  assert.deepEqual(
    [top(sheet), top(relink(sheet, ["D:7"], doubtful))],
    [
      ["gout", "Unsure."],
      ["gout", ""],
    ],
  );
});

test("a required answer is asked only where its control shows, and a hidden one is not sent", () => {
  const control = { options: [], multiple: false, required: true, per_mention: false, labels: [], when: null };
  const why = { ...control, name: "why", when: { control: "keep", values: ["No"], chosen: true } };
  const controls = [{ ...control, name: "keep" }, why];
  const sheet = (answers) => ({ ...sheetWith(), answers });
  assert.equal(firstUnanswered(controls, sheet({ keep: ["No"] })).control, why);
  assert.equal(firstUnanswered(controls, sheet({ keep: ["Yes"] })), undefined);
  assert.deepEqual(shownAnswers(controls, sheet({ keep: ["Yes"], why: ["Old."] })), { keep: ["Yes"] });
});

test("every answer but Present is a tag, and only an assertion has the pairs ranked again", () => {
  const choice = (name, ...options) => ({ name, options, per_mention: true, labels: [], when: null });
  const controls = [choice("assertion", ["+", "Present"], ["-", "Absent"]), choice("role", ["Adverse", "Adverse"])];
  const sheet = sheetWith();
  const tags = (answers) => tagsOf(controls, sheet, { ...gout, answers });
  assert.deepEqual(
    [tags({ assertion: ["+"], role: ["Adverse"] }), tags({ assertion: ["-"] })],
    [["Adverse"], ["Absent"]],
  );
  const isRanked = (answers) => rankedBy(withMentions(sheet, [{ ...gout, answers }])) !== rankedBy(sheet);
  assert.deepEqual([isRanked({ role: ["Adverse"] }), isRanked({ assertion: ["-"] })], [false, true]);
});

test("a pair is shown by mentions that are in no doubt, if they are as near by sentence", () => {
  const sheet = sheetWith(pair("C:2", "D:2"));
  const end = (mentions) => shownPairs({ ...sheet, mentions }, text)[0].ends[1].id;
  assert.equal(end([asa, rash, rashAgain]), rash.id);
  assert.equal(end([asa, { ...rash, answers: { assertion: ["Possible"] } }, rashAgain]), rashAgain.id);
});
