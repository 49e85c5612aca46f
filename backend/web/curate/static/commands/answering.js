// Answering the config's choices and comments.

import { show, state, targets } from "../state.js";
import { controlsFor, toggled } from "../work/answers.js";
import { withMentions } from "../work/mentions.js";
import { amend, edit } from "./editing.js";

/** @type {{sheet: Sheet | undefined, about: string} | null} The edit that typing goes on with. */
let typing = null;

/** What the control says of the document, or of all that is current if they agree. @param {Control} control */
export function valuesOf({ name, per_mention }) {
  const [first = [], ...others] = (per_mention ? targets() : [state.sheet]).map(({ answers }) => answers[name] ?? []);
  return first.filter((value) => others.every((values) => values.includes(value)));
}

/** @param {Control} control @param {string} value */
export function choose(control, value) {
  const [mention] = control.per_mention ? targets() : [];
  if (!controlsFor([control], state.sheet, mention).length)
    return show({ status: `${control.name} does not apply here.` });
  const values = toggled(control, valuesOf(control), value);
  edit(answered(control, values), `${control.name}: ${values.join(", ") || "none"}.`);
}

/** @param {Control} control @param {string} words */
export function comment(control, words) {
  const sheet = answered(control, words.trim() ? [words] : []);
  const about = JSON.stringify([control.name, control.per_mention && targets().map(({ id }) => id)]);
  if (typing?.about === about && typing.sheet === state.past.at(-1)) amend(sheet);
  else edit(sheet, "");
  typing = { sheet: state.past.at(-1), about };
}

/** @param {Control} control @param {string[]} values @returns {Sheet} */
function answered({ name, per_mention }, values) {
  const { sheet } = state;
  if (!per_mention) return { ...sheet, answers: { ...sheet.answers, [name]: values } };
  return withMentions(
    sheet,
    targets().map((mention) => ({ ...mention, answers: { ...mention.answers, [name]: values } })),
  );
}
