"""What the rest of a document says about the concepts of each of its mentions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter

from corpora.text.term_keys import is_abbreviation
from model.linking.candidates.annotated import ConceptSet
from model.linking.candidates.matching import ConceptMatcher
from model.linking.candidates.mentions import SpelledMention
from model.linking.candidates.ranking import LEAST_ASSERTED, Evidence, MatchList, Ranking
from model.rules.senses import undefined_senses
from model.vocabularies.word_order import parts_of

# These bound the cost of a mention in a long text.
_CONTEXT = 5000  # Characters searched for a name's other words, and for mentions that stand side by side.
_MOST_OTHERS = 40
_SURE = 0.97  # A mention that is so sure by itself takes no concepts from the others.
_CERTAIN = 0.99  # The document is not read at all for one that is so sure.
_UNSUPPORTED = 0.85  # A short form is never sure in a text that supports none of its senses.
_EVEN_SENSE = 0.25  # A short form's sense that is so probable weighs as much as the corpora's links.


class DocumentContext:
    """The distinct mentions of one label, each with the concepts that fit it best when it is read alone."""

    def __init__(self, matcher: ConceptMatcher, mentions: Sequence[SpelledMention], text: str) -> None:
        self._matcher, self._text, self._lowered = matcher, text, text[:_CONTEXT].lower()
        lowered = self._lowered
        self._is_present = lambda word: len(word) > 2 and word[:7] in lowered
        self._found = {mention: matcher.matches(mention.spelled, mention.written) for mention in mentions}
        self._best = {mention: found.best for mention, found in self._found.items() if found.best[0]}
        self._named: defaultdict[ConceptSet, dict[str, float]] = defaultdict(dict)
        for mention, (concepts, probability) in self._best.items():
            self._named[concepts][mention.spelled.lower()] = probability
        self._above = {parent for concepts in self._named for parent in matcher.parents(concepts)}

    def rank(self, mention: SpelledMention) -> Ranking:
        found = self._found[mention]
        found, context = (found, []) if found.best[1] >= _CERTAIN else self.weigh(mention)
        ranking = self._matcher.own_names.upheld(mention.spelled, found.ranked(context), self._lowered)
        is_undefined = mention.spelled == mention.written and is_abbreviation(mention.written)
        return self._with_sense(mention.written, ranking) if is_undefined else ranking

    def _with_sense(self, short: str, ranking: Ranking) -> Ranking:
        """Mixed with the ranking of what the short form means in texts like this one."""
        sense, probability = undefined_senses(self._text).get(short, (None, 0.0))
        if not sense:
            return ranking
        if probability < _EVEN_SENSE:
            return [(concepts, chance * _UNSUPPORTED) for concepts, chance in ranking]
        in_full = self._matcher.matches(sense.long_form, sense.long_form).ranked(())
        if not in_full or in_full[0][1] < LEAST_ASSERTED:
            return ranking
        weight, mixed = probability / (probability + _EVEN_SENSE), defaultdict[ConceptSet, float](float)
        in_full = self._matcher.own_names.upheld(sense.long_form, in_full, self._lowered)
        for own, share in ((in_full, weight), (ranking, 1 - weight)):
            for concepts, chance in own:
                mixed[concepts] += share * chance
        return sorted(mixed.items(), key=itemgetter(1), reverse=True)

    def weigh(self, mention: SpelledMention) -> tuple[MatchList, list[Evidence]]:
        """A mention's matches with any that the others lend it, and the document's evidence for each."""
        found = self._found[mention]
        lent: dict[ConceptSet, Evidence] = {}
        for concepts, relation, probability in self._relatives(mention) if found.best[1] < _SURE else ():
            evidence = lent.setdefault(concepts, {})
            evidence[relation] = max(probability, evidence.get(relation, 0.0))
        if lent and (new := [concepts for concepts in lent if concepts not in found.places]):
            found = found.joined([self._matcher.bare_match(each, mention.spelled) for each in new])
        context = []
        named, parents, is_present = self._named.keys(), self._matcher.parents, self._is_present
        for concepts, _, words in found.matches:
            evidence = lent.get(concepts) or {}
            if concepts in named:
                own = mention.spelled.lower()
                others = [share for name, share in self._named[concepts].items() if name != own]
                evidence["named elsewhere"] = max(others, default=0.0)
            if concepts in self._above:
                evidence["child named"] = 1.0
            if not named.isdisjoint(parents(concepts)):
                evidence["parent named"] = 1.0
            if words:
                evidence["extra words in document"] = (sum(map(is_present, words)) / len(words)) ** 2
            context.append(evidence)
        return found, context

    def _relatives(self, mention: SpelledMention) -> Iterator[tuple[ConceptSet, str, float]]:
        words, own = set(parts_of(mention.spelled).words), mention.written.lower()
        letters = "".join(filter(str.isalpha, mention.spelled.removesuffix("s")))
        is_short = 2 <= len(letters) <= 6 and letters.isupper()
        opens, is_inside = f"{own} (" in self._lowered, f" ({own}" in self._lowered
        for other, (concepts, probability) in islice(self._best.items(), _MOST_OTHERS):
            others, written = set(parts_of(other.spelled).words), other.written.lower()
            if words == others:
                continue
            if words < others:
                yield concepts, "part of another", probability
            elif others < words:
                yield concepts, "holds another", probability
            if (opens and f"{own} ({written}" in self._lowered) or (
                is_inside and f"{written} ({own}" in self._lowered
            ):
                yield concepts, "in brackets", probability
            if is_short and _has_letters(other.spelled.lower(), letters.lower()):
                yield concepts, "letters of another", probability


def _has_letters(name: str, letters: str) -> bool:
    """In order, from the start of a word."""
    start = re.search(rf"\b{re.escape(letters[0])}", name)
    rest = iter(name[start.start() :] if start else "")
    return all(letter in rest for letter in letters)
