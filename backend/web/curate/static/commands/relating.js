// Accepting, rejecting, typing and adding relations.

import { currentMention, currentPair, pairs, report, show, state } from "../state.js";
import { describePair } from "../views/wording.js";
import { endsKey, entitiesOf } from "../work/mentions.js";
import { listed, shownPairs, typed, withDecision } from "../work/pairs.js";
import { askAbout, edit } from "./editing.js";
import { join } from "./marking.js";
import { choosePair, move } from "./moving.js";

/** @param {Partial<ListedPair>} change */
function decide(change) {
  const pair = currentPair();
  if (!pair) return;
  edit(withDecision(state.sheet, pair.key, change), "", { begun: true });
  choosePair(currentPair());
}

export function toggle() {
  decide({ ticked: !currentPair()?.ticked });
}

/** Accept or reject, and go on to the next. @param {boolean} ticked */
export function answer(ticked) {
  decide({ ticked });
  move(1);
}

/** `beside` keeps the type that the pair has, and lists this one under it. @param {RelationType} type @param {boolean} beside */
export function setType(type, beside) {
  const pair = currentPair();
  const turned = pair && typed(pair, type);
  if (!pair) return;
  const joined = type.joins.map((labels) => labels.join(" and ")).join(", or ");
  if (!turned) return show({ status: `${type.name} joins ${joined}.` });
  if (!beside || !pair.ticked || pair.type === type.name) return decide({ ...turned, ticked: true });
  const added = listed(turned, { ticked: true, decided: true, types: pair.types });
  const all = state.sheet.pairs.flatMap((other) => (other.key === pair.key ? [other, added] : [other]));
  edit({ ...state.sheet, pairs: all }, "", { pairKey: added.key });
  choosePair(currentPair());
}

export function reverse() {
  const pair = currentPair();
  if (pair && canReverse(pair)) decide({ first: pair.second, second: pair.first });
}

/** @param {import("../work/pairs.js").ShownPair} pair */
export function canReverse({ type, ends }) {
  const known = state.project?.types.find(({ name }) => name === type);
  const fitsTurned = known?.joins.some(([from, to]) => from === ends[1].label && to === ends[0].label);
  return Boolean(known?.directed && (!known.joins.length || fitsTurned || ends[0].label === ends[1].label));
}

/** Take the current row as the first of two, or as the second if one is waiting. @param {"relate" | "join"} action */
export async function pairUp(action) {
  const { armed, mentionId } = state;
  if (!currentMention()) return;
  if (armed?.action !== action) {
    return show({ armed: { action, mentionId }, status: `Now choose the row or mention to ${action} it with.` });
  }
  return action === "join" ? join(armed.mentionId, mentionId) : relate(armed.mentionId, mentionId);
}

/** @param {string} firstId @param {string} secondId */
async function relate(firstId, secondId) {
  const [one, other] = [currentMention(firstId), currentMention(secondId)];
  if (!one || !other) return show({ armed: null });
  // A mention with several ids gives a line for each, which the curator can reject one by one.
  const wanted = entitiesOf(one).flatMap((first) => entitiesOf(other).map((second) => ({ first, second })));
  /** @type {RankedPair[]} */
  const ranks = await askAbout("pairs", { mentions: state.sheet.mentions, only: wanted }).then(
    ({ ranking }) => ranking,
    (error) => report(error) ?? [],
  );
  let { sheet } = state;
  /** @type {(string | null | undefined)[]} */
  const keys = [];
  for (const ends of wanted) {
    const known = pairs().find((pair) => endsKey(pair) === endsKey(ends));
    const rank = ranks.find((pair) => endsKey(pair) === endsKey(ends));
    const types = state.project?.types ?? [];
    const likeliest = types.filter(({ name }) => name === rank?.type);
    const pair = [...likeliest, ...types]
      .map((type) => typed({ ...ends, type: "", ends: [one, other] }, type))
      .find(Boolean);
    if (known) sheet = withDecision(sheet, known.key, { ticked: true });
    else if (pair) {
      const added = listed(pair, { ticked: true, decided: true, types: rank?.types ?? [] });
      sheet = { ...sheet, pairs: [...sheet.pairs, added] };
    }
    keys.push(known?.key ?? (pair && sheet.pairs.at(-1)?.key));
  }
  const shown = shownPairs(sheet, state.text).find(({ key }) => keys.includes(key));
  if (!shown) return show({ armed: null, status: "No type of relation joins those two." });
  edit(sheet, `Added: ${describePair(shown)}.`, { pane: "relations", begun: true, pairKey: shown.key });
}
