"""Mining words that stand in for each other, such as "renal" and "kidney"."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import permutations

from model.vocabularies.word_order import parts_of

WordSynonyms = dict[str, dict[str, float]]  # With a strength between 0 and 1.

_LEAST_CONCEPTS = 2
_MOST_SYNONYMS = 8
_LONGEST_NAME = 5
_MOST_IN_A_SLOT = 60  # More are a list, such as a drug's brands, and their pairs would take quadratic time.


def mine_synonyms(concepts: Iterable[Iterable[str]]) -> WordSynonyms:
    """The evidence is two names of one concept that differ in only that word."""
    swaps: Counter[tuple[str, str]] = Counter()
    concepts_with: Counter[str] = Counter()
    for names in concepts:
        slots: defaultdict[frozenset[str], set[str]] = defaultdict(set)
        for name in names:
            if len(words := frozenset(parts_of(name).words)) <= _LONGEST_NAME:
                for word in words:
                    if len(word) > 2 and word.isalpha():
                        slots[words - {word}].add(word)
        concepts_with.update(set().union(*slots.values()))
        swaps.update(
            {p for slot in slots.values() if len(slot) <= _MOST_IN_A_SLOT for p in permutations(slot, 2)}
        )
    synonyms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (word, other), count in sorted(item for item in swaps.items() if item[1] >= _LEAST_CONCEPTS):
        share = count / (min(concepts_with[word], concepts_with[other]) + 3)
        synonyms[word][other] = round(100 * min(0.9, 0.3 + share**0.5 * 0.8))
    return {
        word: {other: percent / 100 for other, percent in others.most_common(_MOST_SYNONYMS)}
        for word, others in synonyms.items()
    }
