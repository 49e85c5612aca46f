"""Linking by a mention's likeness to known names, and by what else its document names."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from operator import itemgetter

from corpora.text.term_keys import is_abbreviation
from model.linking.candidates.context import DocumentContext, in_context
from model.linking.candidates.matching import ConceptMatcher, Said
from model.linking.candidates.mentions import LabelMentions
from model.linking.candidates.own_names import OwnNames
from model.linking.candidates.ranking import LEAST_ASSERTED, Ranking, by_case
from model.rules.senses import Sense, undefined_senses

_CERTAIN = 0.99  # The document is not read at all for a mention that is so sure by itself.
_UNSUPPORTED = 0.85  # A short form is never sure in a text that supports none of its senses.
_BY_LABEL = 0.6  # The least weight of a sense that has the span's label, and no rival.
_EVEN_SENSE = 0.25  # A short form's sense that is so probable weighs as much as the corpora's links.


class NameLinker:
    def __init__(self, matcher: ConceptMatcher) -> None:
        self.known, self.matcher = matcher.known, matcher
        self._own_names = OwnNames(matcher)

    def contexts(self, batch: Sequence[LabelMentions]) -> list[DocumentContext]:
        said = [[mention[1:] for mention in found.mentions] for found in batch]
        senses = (
            _sense_of(found.text, mention)
            for found, own in zip(batch, said, strict=True)
            for mention in set(own)
        )
        # The short forms' senses are wanted later, and cost less in the same batch.
        matches = self.matcher.matches.all(
            [*chain(*said), *((sense.long_form,) * 2 for sense, _ in filter(None, senses))]
        )
        return [
            DocumentContext(found.text, {m: matches[m] for m in own})
            for found, own in zip(batch, said, strict=True)
        ]

    def rank(self, batch: Sequence[LabelMentions]) -> list[list[Ranking]]:
        contexts = self.contexts(batch)
        rankings = {
            (context, said): found.ranking for context in contexts for said, found in context.matches.items()
        }
        if cases := [case for case, ranking in rankings.items() if not ranking or ranking[0][1] < _CERTAIN]:
            evidence = in_context(self.matcher, cases)
            rows, probabilities = self.matcher.ranker.best(evidence)
            ranked = list(zip(self.known.sets(evidence.concepts[rows]), probabilities, strict=True))
            rankings.update(zip(cases, by_case(evidence.cases[rows], ranked, len(cases)), strict=True))
        for (context, said), ranking in rankings.items():
            found = context.matches[said]
            if ranking and not (found.is_listed and found.ranking[0][0] == ranking[0][0]):
                ranking = self._own_names.upheld(said[0], ranking, context.lowered)
            sense = _sense_of(context.text, said)
            rankings[context, said] = self._with_sense(ranking, *sense, context) if sense else ranking
        return [
            [rankings[context, m[1:]] for m in found.mentions]
            for context, found in zip(contexts, batch, strict=True)
        ]

    def _with_sense(
        self, ranking: Ranking, sense: Sense, probability: float, context: DocumentContext
    ) -> Ranking:
        """Mixed with the ranking of what a short form means in texts like this one.

        That the span has the sense's label speaks for it too, if nothing else is known of the short form.
        """
        is_alone = sense.label == self.matcher.kind and not (ranking and ranking[0][1] >= LEAST_ASSERTED)
        if probability < _EVEN_SENSE and not is_alone:
            return [(concepts, chance * _UNSUPPORTED) for concepts, chance in ranking]
        meant = self.matcher.matches((sense.long_form, sense.long_form))
        if meant.best[1] < LEAST_ASSERTED:
            return ranking
        weight = max(probability / (probability + _EVEN_SENSE), _BY_LABEL * is_alone)
        return _mixed(
            self._own_names.upheld(sense.long_form, meant.ranking, context.lowered), ranking, weight
        )


def _sense_of(text: str, mention: Said) -> tuple[Sense, float] | None:
    """What a short form that the text does not define means in texts like it."""
    spelled, written = mention
    return undefined_senses(text).get(written) if spelled == written and is_abbreviation(written) else None


def _mixed(first: Ranking, second: Ranking, weight: float) -> Ranking:
    mixed: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for ranking, share in ((first, weight), (second, 1 - weight)):
        for concepts, probability in ranking:
            mixed[concepts] += share * probability
    return sorted(mixed.items(), key=itemgetter(1), reverse=True)
