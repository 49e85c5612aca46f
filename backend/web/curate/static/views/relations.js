// The list of relations, each in words and with the sentence that best shows it.

import { choosePair } from "../commands/moving.js";
import { canReverse, reverse, setType, toggle } from "../commands/relating.js";
import { spareKey } from "../keys.js";
import { currentPair, names, pairs, run, state } from "../state.js";
import { h } from "../vendor/preact.js";
import { typed } from "../work/pairs.js";
import { pieces } from "../work/text.js";
import { button, hue, keyCap, pane } from "./parts.js";
import { describePair, verbOf } from "./wording.js";

// Where the ends lie in two sentences, a row shows this many characters around each.
const AROUND = 45;
const OTHER_TYPES = 2;

export function relationsPane() {
  const types = (state.project?.types ?? []).map((type, n) => {
    const pair = currentPair();
    const attributes = { class: "chip plain", "aria-pressed": Boolean(pair?.ticked && pair.type === type.name) };
    return button(
      { ...attributes, disabled: !pair },
      (event) => setType(type, event.shiftKey),
      keyCap(spareKey(n)),
      spelled(type),
    );
  });
  const at = pairs().findIndex(({ key }) => key === state.pairKey);
  const grid = { id: "relations", class: "body", tabIndex: 0, role: "grid", "aria-labelledby": "relations-title" };
  const empty = h(
    "div",
    { role: "row" },
    h("p", { role: "gridcell", class: "aside" }, "To add one, press Relate on a concept and choose another."),
  );
  return pane(
    "relations",
    "Relations",
    `${pairs().filter(({ ticked }) => ticked).length} of ${pairs().length} ticked`,
    h("div", { class: "bar", role: "group", "aria-label": "Types of relation" }, types),
    h(
      "div",
      { ...grid, "aria-activedescendant": at < 0 ? undefined : `pair-${at}` },
      pairs().length ? pairs().map(line) : empty,
    ),
  );
}

/** @param {RelationType} type */
function spelled({ name }) {
  return name.replaceAll("_", " ");
}

/** @param {import("../work/pairs.js").ShownPair} pair @param {number} number */
function line(pair, number) {
  const isCurrent = pair.key === state.pairKey;
  /** @param {(event: MouseEvent) => unknown} [command] */
  const act = (command) => (/** @type {MouseEvent} */ event) => {
    choosePair(pairs().find(({ key }) => key === pair.key));
    return command?.(event);
  };
  const all = state.project?.types ?? [];
  const likely = pair.types.flatMap((name) => all.filter((type) => type.name === name));
  const others = [...new Set([...likely, ...all])].filter((type) => type.name !== pair.type && typed(pair, type));
  const offered = others.slice(0, OTHER_TYPES).map((type) => {
    return button(
      { class: "small", tabIndex: -1 },
      act((event) => setType(type, event.shiftKey)),
      spelled(type),
    );
  });
  const tick = {
    class: "box",
    role: "checkbox",
    tabIndex: -1,
    "aria-checked": pair.ticked,
    "aria-label": describePair(pair),
  };
  /** @param {0 | 1} side */
  const end = (side) => h("b", { style: hue(pair.ends[side].label) }, names().get(side ? pair.second : pair.first));
  const attributes = { key: pair.key, id: `pair-${number}`, role: "row", class: pair.ticked ? "ticked" : "" };
  return h(
    "div",
    {
      ...attributes,
      "aria-selected": isCurrent,
      onClick: (/** @type {MouseEvent} */ event) => run(() => act()(event)),
    },
    h("span", { role: "gridcell", class: "ticking" }, button(tick, act(toggle))),
    h(
      "span",
      { role: "gridcell", class: "said" },
      end(0),
      h("span", { class: "verb" }, ` ${verbOf(pair.type)} `),
      end(1),
      pair.late && h("span", { class: "doubt" }, "new"),
    ),
    h("span", { role: "gridcell", class: "evidence" }, evidence(pair.ends)),
    h(
      "span",
      { role: "gridcell", class: "tools" },
      pair.score !== null &&
        h(
          "small",
          { title: "How likely the model finds it that they are related" },
          `${Math.round(100 * pair.score)}%`,
        ),
      offered,
      canReverse(pair) && button({ class: "small", tabIndex: -1 }, act(reverse), "Reverse"),
    ),
  );
}

/** The sentence that has both ends, or else the words around each. @param {[Mention, Mention]} ends */
function evidence(ends) {
  const { text } = state;
  const [one, other] = ends[0].start <= ends[1].start ? ends : [ends[1], ends[0]];
  const sentence = text.sentence(one.start);
  /** @param {Mention} mention */
  const around = ({ start, end }) => {
    const whole = text.sentence(start);
    const near = {
      start: Math.max(whole.start, start - AROUND),
      end: Math.max(end, Math.min(whole.end, end + AROUND)),
    };
    return text.meant(near, false) ?? near;
  };
  const stretches = other.end <= sentence.end ? [sentence] : [around(one), around(other)];
  return stretches.map((stretch, n) => [
    n ? " … " : "",
    pieces(stretch, ends).map((piece) => {
      const [mention] = piece.covering;
      return mention ? h("mark", { style: hue(mention.label) }, text.slice(piece)) : text.slice(piece);
    }),
  ]);
}
