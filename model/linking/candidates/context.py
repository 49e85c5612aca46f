"""What the rest of a document says about the concepts of each of its mentions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from model.linking.candidates.evidence import Evidence, is_among, merged
from model.linking.candidates.matching import ConceptMatcher, Matches, Said
from model.vocabularies.word_order import parts_of

# These bound the cost of a mention in a long text.
_CONTEXT = 5000  # Characters searched for a concept's words, and for mentions that stand side by side.
_MOST_OTHERS = 40
_SURE = 0.97  # A mention that is so sure by itself takes no concepts from the others.
_RELATIONS = ("part of another", "holds another", "in brackets", "letters of another")


class DocumentContext:
    """The distinct mentions of one label in a text, each with its matches when it is read alone."""

    def __init__(self, text: str, matches: Mapping[Said, Matches]) -> None:
        self.text, self.lowered, self.matches = text, text[:_CONTEXT].lower(), matches
        self._best = [(mention, *found.best) for mention, found in matches.items() if found.concepts]
        self._named: defaultdict[int, dict[str, float]] = defaultdict(dict)
        for (spelled, _), concept, probability in self._best:
            self._named[concept][spelled.lower()] = probability

    def named_elsewhere(self, concept: int, mention: Said) -> float:
        if concept not in self._named:
            return 0.0
        return max(
            [0.0, *(share for name, share in self._named[concept].items() if name != mention[0].lower())]
        )

    def relatives(self, mention: Said) -> Iterator[tuple[float, ...]]:
        """The concepts that the other mentions lend it, each with its probability under one of `_RELATIONS`."""
        if self.matches[mention].best[1] >= _SURE:
            return
        words, own = set(parts_of(mention[0]).words), mention[1].lower()
        letters = "".join(filter(str.isalpha, mention[0].removesuffix("s")))
        is_short = 2 <= len(letters) <= 6 and letters.isupper()
        opens, is_inside = f"{own} (" in self.lowered, f" ({own}" in self.lowered
        for (spelled, written), concept, probability in self._best[:_MOST_OTHERS]:
            if words != (others := set(parts_of(spelled).words)):
                is_beside = (opens and f"{own} ({written.lower()}" in self.lowered) or (
                    is_inside and f"{written.lower()} ({own}" in self.lowered
                )
                spells = is_short and _has_letters(spelled.lower(), letters.lower())
                if any(relations := (words < others, others < words, is_beside, spells)):
                    yield concept, *(probability * holds for holds in relations)


def in_context(matcher: ConceptMatcher, cases: Sequence[tuple[DocumentContext, Said]]) -> Evidence:
    """All the evidence for each mention's candidates, and for those that its document lends it."""
    found = [context.matches[mention] for context, mention in cases]
    owners = np.arange(len(cases)).repeat([len(each.concepts) for each in found])
    concepts = np.array(list(chain.from_iterable([each.concepts for each in found])), np.int64)
    own = Evidence(owners, concepts, found[0].features, np.concatenate([each.values for each in found]))
    lent = [(case, *row) for case, (context, said) in enumerate(cases) for row in context.relatives(said)]
    every = merged(own, Evidence.listed(_RELATIONS, lent))
    pairs = zip(every.cases.tolist(), every.concepts.tolist(), strict=True)
    elsewhere = [cases[case][0].named_elsewhere(concept, cases[case][1]) for case, concept in pairs]
    columns = {"lent": ~is_among(np.sort(own.keys), every.keys), "named elsewhere": elsewhere}
    return matcher.completed(every.plus(columns), np.array([each.shared for each in found]))


def _has_letters(name: str, letters: str) -> bool:
    """In order, from the start of a word."""
    start = letters[0] in name and re.search(rf"\b{re.escape(letters[0])}", name)
    rest = iter(name[start.start() :] if start else "")
    return all(letter in rest for letter in letters)
