"""What the rest of a document says about the concepts of each of its mentions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from model.linking.candidates.evidence import Evidence, distinct, is_among, merged, pair_keys
from model.linking.candidates.matching import ConceptMatcher, Matches, Said
from model.vocabularies.word_order import parts_of

# These bound the cost of a mention in a long text.
CONTEXT = 5000  # Characters searched for a name's other words, and for mentions that stand side by side.
_MOST_OTHERS = 40
_SURE = 0.97  # A mention that is so sure by itself takes no concepts from the others.
_RELATIONS = ("part of another", "holds another", "in brackets", "letters of another")
_STEM = re.compile(r"([^\W\d]{3,7})\w*")


class DocumentContext:
    """The distinct mentions of one label in a text, each with its matches when it is read alone."""

    def __init__(self, text: str, matches: Mapping[Said, Matches]) -> None:
        self.text, self.lowered, self.matches = text, text[:CONTEXT].lower(), matches
        self._best = [(mention, *found.best) for mention, found in matches.items() if found.concepts]
        self.named: defaultdict[int, dict[str, float]] = defaultdict(dict)
        for (spelled, _), concept, probability in self._best:
            self.named[concept][spelled.lower()] = probability

    def named_elsewhere(self, concept: int, mention: Said) -> float:
        if concept not in self.named:
            return 0.0
        return max(
            [0.0, *(share for name, share in self.named[concept].items() if name != mention[0].lower())]
        )

    def extra_words(self, name: str, mention: Said) -> float:
        """How much the text has of what a name says beyond the mention."""
        stems = _stems_beyond(name, mention[0])
        return (sum([stem in self.lowered for stem in stems]) / len(stems)) ** 2 if stems else 0.0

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
    extra = [
        context.extra_words(name, said)
        for (context, said), each in zip(cases, found, strict=True)
        for name in each.names
    ]
    lent = [(case, *row) for case, (context, said) in enumerate(cases) for row in context.relatives(said)]
    every = merged(own.plus({"extra words in document": extra, "own": 1}), Evidence.listed(_RELATIONS, lent))
    # The hierarchy, with the concepts that each document names as pairs of it and a concept.
    numbering, numbers = matcher.known.numbering, {context: at for at, (context, _) in enumerate(cases)}
    documents = np.array([numbers[context] for context, _ in cases])[every.cases]
    named = np.array(
        sorted(at << 32 | concept for each, at in numbers.items() for concept in each.named), np.int64
    )
    below, parents = numbering.hierarchy[0].of(named & 0xFFFFFFFF)
    above, _ = distinct(pair_keys(named[below] >> 32, parents))
    rows, parents = numbering.hierarchy[0].of(every.concepts)
    pairs = zip(every.cases.tolist(), every.concepts.tolist(), strict=True)
    columns = {
        "lent": every["own"] == 0,
        "named elsewhere": [
            cases[case][0].named_elsewhere(concept, cases[case][1]) for case, concept in pairs
        ],
        "child named": is_among(above, pair_keys(documents, every.concepts)),
        "parent named": np.bincount(rows, is_among(named, pair_keys(documents[rows], parents)), len(every))
        > 0,
    }
    return matcher.completed(every.plus(columns).without("own"), np.array([each.shared for each in found]))


@lru_cache(maxsize=20_000)
def _stems_beyond(name: str, mention: str) -> list[str]:
    said = mention.lower()
    return [stem for stem in _STEM.findall(name.lower()) if stem[:5] not in said]


def _has_letters(name: str, letters: str) -> bool:
    """In order, from the start of a word."""
    start = letters[0] in name and re.search(rf"\b{re.escape(letters[0])}", name)
    rest = iter(name[start.start() :] if start else "")
    return all(letter in rest for letter in letters)
