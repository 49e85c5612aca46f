// A sheet's mentions: the entities and rows that they form, and changing them without losing a relation.

/** @typedef {{key: string, label: string, concepts: Concept[], none: boolean, mentions: Mention[], doubt: string}} Row */

/** @param {Mention} mention */
export function entitiesOf(mention) {
  return mention.concepts.length ? mention.concepts.map(({ id }) => id) : [mention.term];
}

/** @param {Mention[]} mentions @returns {Map<string, Mention[]>} */
export function byEntity(mentions) {
  const found = new Map();
  for (const mention of mentions) {
    for (const entity of entitiesOf(mention)) found.set(entity, [...(found.get(entity) ?? []), mention]);
  }
  return found;
}

/**
 * One name for each entity: the words that most of its mentions have, or its concept's name if none is its alone.
 * @param {Mention[]} mentions @param {import("./text.js").TaskText} text @returns {Map<string, string>}
 */
export function namesOf(mentions, text) {
  const names = new Map();
  for (const [entity, own] of byEntity(mentions)) {
    const all = own.filter(({ concepts }) => concepts.length < 2).map((mention) => text.slice(mention));
    const counts = new Map();
    for (const words of all) counts.set(words, (counts.get(words) ?? 0) + 1);
    const [commonest] = all.sort((one, other) => counts.get(other) - counts.get(one));
    names.set(entity, commonest ?? (own[0]?.concepts.find(({ id }) => id === entity)?.name || entity));
  }
  return names;
}

/** @param {Mention} mention */
export function rowKey(mention) {
  return JSON.stringify([mention.label, mention.none, ...entitiesOf(mention).sort()]);
}

/**
 * One row for each concept: those that were doubtful, and then the others, in the order of the text.
 * @param {Mention[]} mentions @returns {Row[]}
 */
export function rowsOf(mentions) {
  /** @type {Map<string, Row>} */
  const rows = new Map();
  for (const mention of mentions) {
    const { label, concepts, none } = mention;
    const key = rowKey(mention);
    const row = rows.get(key) ?? { key, label, concepts, none, mentions: [], doubt: "" };
    row.mentions.push(mention);
    row.doubt ||= mention.touched ? "" : mention.doubt;
    rows.set(key, row);
  }
  const wasSure = (/** @type {Row} */ row) => Number(!row.mentions.some((mention) => mention.doubt));
  return [...rows.values()].sort((one, other) => wasSure(one) - wasSure(other));
}

/**
 * Put these mentions in the sheet, each in place of any with its id, or with its words and label.
 * @param {Sheet} sheet @param {Mention[]} changed @returns {Sheet}
 */
export function withMentions(sheet, changed) {
  const ids = new Set(changed.map(({ id }) => id));
  const places = new Map(changed.map((mention) => [placeKey(mention), mention]));
  const kept = sheet.mentions.filter((mention) => !ids.has(mention.id) && !places.has(placeKey(mention)));
  const mentions = withNamesakes([...kept, ...places.values()], new Set(changed.map(({ term }) => term)));
  mentions.sort((one, other) => one.start - other.start || other.end - one.end);
  // A mention that another has taken the place of hands its relations to that one.
  const heirs = new Map(
    mentions.flatMap((mention) => [
      [mention.id, mention],
      [placeKey(mention), mention],
    ]),
  );
  const heir = (/** @type {Mention} */ old) => heirs.get(old.id) ?? heirs.get(placeKey(old));
  return { ...sheet, mentions, pairs: followed(sheet, mentions, heir) };
}

/**
 * The relations of an entity with no mention left stay in the sheet unseen, and are back when it is marked again.
 * @param {Sheet} sheet @param {Mention[]} gone @returns {Sheet}
 */
export function withoutMentions(sheet, gone) {
  const ids = new Set(gone.map(({ id }) => id));
  const mentions = sheet.mentions.filter(({ id }) => !ids.has(id));
  return { ...sheet, mentions, removed: [...sheet.removed, ...gone] };
}

/** The next best concept, if all of the row's mentions have the same. @param {Row} row */
export function runnerUp({ mentions }) {
  const [first, ...others] = mentions.map((mention) => (mention.touched ? null : mention.runner_up));
  return others.every((other) => other?.id === first?.id) ? first : null;
}

/** @param {Mention} mention @param {Partial<Mention>} change @returns {Mention} */
export function touched(mention, change = {}) {
  return { ...mention, ...change, score: null, touched: true };
}

/** @param {Mention} mention */
function placeKey({ start, end, label }) {
  return `${start} ${end} ${label}`;
}

/**
 * A mention of one of these terms that has no id and no verdict takes the ids that its term has elsewhere.
 * @param {Mention[]} mentions @param {Set<string>} terms
 */
function withNamesakes(mentions, terms) {
  return mentions.map((mention) => {
    if (mention.concepts.length || mention.none || !terms.has(mention.term)) return mention;
    const linked = mentions.filter((other) => other.term === mention.term && other.concepts.length);
    return linked[0] && new Set(linked.map(rowKey)).size === 1 ? { ...mention, concepts: linked[0].concepts } : mention;
  });
}

/**
 * The pairs, with each entity that is no longer mentioned replaced by what its mentions have become.
 * @param {Sheet} sheet @param {Mention[]} mentions @param {(old: Mention) => Mention | undefined} heir
 */
function followed(sheet, mentions, heir) {
  const [before, after] = [byEntity(sheet.mentions), byEntity(mentions)];
  /** @param {string} entity */
  const successors = (entity) => {
    if (after.has(entity)) return [entity];
    const gained = (before.get(entity) ?? []).flatMap((old) => {
      const now = heir(old);
      return now ? entitiesOf(now).filter((other) => !entitiesOf(old).includes(other)) : [];
    });
    return gained.length ? [...new Set(gained)] : [entity];
  };
  /** @type {ListedPair[]} */
  const pairs = [];
  for (const pair of sheet.pairs) {
    const ends = successors(pair.first).flatMap((first) =>
      successors(pair.second).map((second) => ({ first, second })),
    );
    for (const [n, { first, second }] of ends.entries()) {
      if (first === second && pair.first !== pair.second) continue;
      pairs.push({ ...pair, first, second, key: n ? `${pair.key} ${first} ${second}` : pair.key });
    }
  }
  return withoutRivals(pairs, sheet.pairs);
}

/**
 * Where joined rows bring two lines onto one pair, the curator's word beats the model's, and a tick beats none.
 * @param {ListedPair[]} pairs @param {ListedPair[]} earlier
 */
function withoutRivals(pairs, earlier) {
  const was = new Map(earlier.map((pair) => [pair.key, endsKey(pair)]));
  const weight = (/** @type {ListedPair} */ pair) => 2 * Number(pair.decided) + Number(pair.ticked);
  const met = new Set(pairs.filter((pair) => was.get(pair.key) !== endsKey(pair)).map(endsKey));
  return pairs.filter((pair, at) => {
    if (!met.has(endsKey(pair))) return true;
    return !pairs.some((other, n) => {
      if (n === at || endsKey(other) !== endsKey(pair) || was.get(other.key) === was.get(pair.key)) return false;
      if (pair.decided && pair.ticked && other.type !== pair.type) return false;
      return weight(other) > weight(pair) || (weight(other) === weight(pair) && n < at);
    });
  });
}

/** The two entities, in no order. @param {{first: string, second: string}} pair */
export function endsKey({ first, second }) {
  return JSON.stringify([first, second].sort());
}
