// Answering the config's choices and comments.

import { currentMention, currentRow, show, state } from "../state.js";
import { controlsFor, shownOptions, toggled } from "../work/answers.js";
import { withMentions } from "../work/mentions.js";
import { amend, edit } from "./editing.js";

/** @type {{sheet: Sheet | undefined, about: string} | null} The edit that typing goes on with. */
let typing = null;

/**
 * An answer is about one place in the text, so even in the table it goes to a whole row only when that is asked for.
 * @param {boolean} [wholeRow]
 */
export function answering(wholeRow = false) {
  const mention = state.pane === "relations" ? undefined : currentMention();
  return mention ? (wholeRow && currentRow()?.mentions) || [mention] : [];
}

/** What the control says of the document, or of these mentions if they agree. @param {Control} control */
export function valuesOf({ name, per_mention }, mentions = answering()) {
  const [first = [], ...others] = (per_mention ? mentions : [state.sheet]).map(({ answers }) => answers[name] ?? []);
  return first.filter((value) => others.every((values) => values.includes(value)));
}

/** @param {Control} control @param {string} value @param {boolean} wholeRow */
export function choose(control, value, wholeRow) {
  const mentions = control.per_mention ? answering(wholeRow) : [];
  const [mention] = mentions;
  if (!controlsFor([control], state.sheet, mention).length)
    return show({ status: `${control.name} does not apply here.` });
  const values = toggled(control, valuesOf(control, mentions), value);
  const about = mentions.length > 1 ? ` of ${mentions.length} mentions` : "";
  const words = shownOptions(control, values).join(", ") || "none";
  edit(answered(control, values, mentions), `${control.name}${about}: ${words}.`);
}

/** @param {Control} control @param {string} words */
export function comment(control, words) {
  const sheet = answered(control, words.trim() ? [words] : [], answering());
  const about = JSON.stringify([control.name, control.per_mention && state.mentionId]);
  if (typing?.about === about && typing.sheet === state.past.at(-1)) amend(sheet);
  else edit(sheet, "");
  typing = { sheet: state.past.at(-1), about };
}

/** @param {Control} control @param {string[]} values @param {Mention[]} mentions @returns {Sheet} */
function answered({ name, per_mention }, values, mentions) {
  const { sheet } = state;
  if (!per_mention) return { ...sheet, answers: { ...sheet.answers, [name]: values } };
  return withMentions(
    sheet,
    mentions.map((mention) => ({ ...mention, answers: { ...mention.answers, [name]: values } })),
  );
}
