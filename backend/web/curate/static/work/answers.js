// Which of the config's choices and comments apply, and which that are required still lack an answer.

/**
 * The controls for a mention or, without one, for the document.
 * @param {Control[]} controls @param {Sheet} sheet @param {Mention} [mention]
 */
export function controlsFor(controls, sheet, mention) {
  const given = { ...sheet.answers, ...mention?.answers };
  return controls.filter(({ per_mention, labels, when }) => {
    if (per_mention !== Boolean(mention)) return false;
    if (mention && labels.length && !labels.includes(mention.label)) return false;
    if (!when) return true;
    const chosen = given[when.control] ?? [];
    return when.chosen === chosen.some((value) => !when.values.length || when.values.includes(value));
  });
}

/** @param {Control[]} controls @param {Sheet} sheet @returns {{control: Control, mention?: Mention} | undefined} */
export function firstUnanswered(controls, sheet) {
  for (const mention of [...sheet.mentions, undefined]) {
    const { answers } = mention ?? sheet;
    const control = controlsFor(controls, sheet, mention).find(
      ({ name, required }) => required && !answers[name]?.length,
    );
    if (control) return { control, mention };
  }
  return undefined;
}

/** These values as the config words them. @param {Control} control @param {string[]} values */
export function shownOptions({ options }, values) {
  return values.map((value) => options.find(([stored]) => stored === value)?.[1] ?? value);
}

/**
 * What is written beside a mention: each of its choices' answers, but for the assertion that goes without saying.
 * @param {Control[]} controls @param {Sheet} sheet @param {Mention} mention
 */
export function tagsOf(controls, sheet, mention) {
  return controlsFor(controls, sheet, mention).flatMap((control) => {
    const shown = control.options.length ? shownOptions(control, mention.answers[control.name] ?? []) : [];
    return shown.filter((words) => !(isAssertion(control.name) && words.toLowerCase() === "present"));
  });
}

/** All that the ranking of pairs depends on. Of the answers, it reads only `assertion`. @param {Sheet} sheet */
export function rankedBy({ mentions }) {
  return JSON.stringify(
    mentions.map(({ start, end, label, concepts, term, answers }) => {
      const asserted = Object.entries(answers).filter(([name]) => isAssertion(name));
      return [start, end, label, concepts.map(({ id }) => id), term, asserted];
    }),
  );
}

/** @param {string} name */
function isAssertion(name) {
  return name.toLowerCase() === "assertion";
}

/** The values after a click on one of the options. @param {Control} control @param {string[]} values @param {string} value */
export function toggled(control, values, value) {
  if (values.includes(value)) return values.filter((other) => other !== value);
  return control.multiple ? [...values, value] : [value];
}

/**
 * The answers as they are submitted. One that the page no longer shows, since what it hung on has changed, is left out.
 * @param {Control[]} controls @param {Sheet} sheet @param {Mention} [mention] @returns {Answers}
 */
export function shownAnswers(controls, sheet, mention) {
  const { answers } = mention ?? sheet;
  return Object.fromEntries(controlsFor(controls, sheet, mention).map(({ name }) => [name, answers[name] ?? []]));
}
