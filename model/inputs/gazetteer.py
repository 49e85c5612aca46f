"""The names in one label's dictionaries, ready to be found in a text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from corpora.text.matching import NameFinder
from corpora.text.terms import is_abbreviation, stem
from corpora.text.tokens import split_words
from corpora.vocabularies.dictionary import Dictionary

# The four bits of the dictionary paper.
WHOLE_NAME, PART_OF_NAME, ABBREVIATION, SYNONYM = range(4)
_QUALIFIER = re.compile(r",? (?:type |group )?(?:\d+[A-Z]?|[IVX]+)$|, included$|, formerly$", re.IGNORECASE)


@dataclass(frozen=True)
class Gazetteer:
    names: Sequence[str]
    synonyms: Sequence[str]

    @classmethod
    def of(cls, dictionaries: Iterable[Dictionary]) -> "Gazetteer":
        concepts = [concept for dictionary in dictionaries for concept in dictionary.concepts]
        synonyms = {synonym for concept in concepts for synonym in concept.synonyms}
        return cls(sorted({concept.name for concept in concepts}), sorted(synonyms))

    @cached_property
    def finder(self) -> NameFinder[bool]:
        """Finds names as running text has them, and says whether each is an abbreviation."""
        spellings = dict.fromkeys(
            variant for name in (*self.names, *self.synonyms) for variant in variants(name)
        )
        return NameFinder(((name, is_abbreviation(name)) for name in spellings), fold=stem)

    @cached_property
    def word_states(self) -> dict[str, int]:
        return word_states(map(split_words, (*self.names, *self.synonyms)))

    @cached_property
    def _exact(self) -> NameFinder[int]:
        kinds = [(name, WHOLE_NAME) for name in self.names] + [(name, SYNONYM) for name in self.synonyms]
        return NameFinder((name, ABBREVIATION if is_abbreviation(name) else kind) for name, kind in kinds)

    def bits(self, words: Sequence[str]) -> list[list[int]]:
        """The paper's four bits, each for every word."""
        bits = [[0] * len(words) for _ in range(4)]
        for start, end, kind in self._exact.find_words(words):
            kinds = {kind} if end - start == 1 else {kind, PART_OF_NAME} - {WHOLE_NAME}
            for bit in kinds:
                bits[bit][start:end] = [1] * (end - start)
        return bits


def word_states(names: Iterable[Sequence[str]]) -> dict[str, int]:
    """For each stem in these names: 1 in few, 2 in many, 3 and 4 the same where it usually ends the name."""
    anywhere: Counter[str] = Counter()
    last: Counter[str] = Counter()
    for words in names:
        if stems := list(map(stem, words)):
            anywhere.update(stems)
            last[stems[-1]] += 1
    return {word: 1 + (count > 8) + 2 * (last[word] > 0.3 * count) for word, count in anywhere.items()}


def variants(name: str) -> Iterable[str]:
    """A name, and what an index entry such as "Ataxia, Spinocerebellar 2" is called in a sentence."""
    bare = _QUALIFIER.sub("", name)
    for variant in (name, bare) if len(bare) > 6 else (name,):
        yield variant
        head, comma, modifier = variant.partition(", ")
        if comma and "," not in modifier:
            yield f"{modifier} {head}"
        if "-" in variant and len(variant) > 10:
            yield variant.replace("-", " ")
