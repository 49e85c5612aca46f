"""All that is known of one label's concepts, as plain data: dictionary names and annotated mentions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

from corpora.text.terms import NameKey, name_key

Reading = tuple[str, ...]  # The sorted ids that a mention stands for: usually one.
Synonyms = dict[str, dict[str, float]]

_LEAST_CONCEPTS = 3
_MOST_SYNONYMS = 8
_MOST_IN_A_SLOT = 60  # More are a list, such as a drug's brands, and their pairs would take quadratic time.


@dataclass
class Lexicon:
    names: dict[str, list[str]] = field(default_factory=dict)  # By id, the preferred name first.
    mentions: Counter[tuple[str, Reading]] = field(default_factory=Counter)  # Documents that use each.
    synonyms: Synonyms = field(default_factory=dict)

    def copy(self) -> "Lexicon":
        return Lexicon(dict(self.names), self.mentions.copy(), self.synonyms)

    def entries(self) -> Iterable[tuple[str, Reading]]:
        yield from ((name, (concept,)) for concept, names in self.names.items() for name in names)
        yield from self.mentions

    def to_json(self) -> dict[str, Any]:
        mentions = [[text, reading, count] for (text, reading), count in self.mentions.items()]
        return {"names": self.names, "mentions": mentions, "synonyms": self.synonyms}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Lexicon":
        mentions = Counter({(text, tuple(reading)): count for text, reading, count in data["mentions"]})
        return cls(data["names"], mentions, data["synonyms"])


def mine_synonyms(entries: Iterable[tuple[str, Reading]]) -> Synonyms:
    """Words that stand in for each other, such as "renal" and "kidney", with a strength between 0 and 1.

    The evidence is two names of one concept that differ in only that word.
    """
    slots: defaultdict[tuple[Reading, NameKey], set[str]] = defaultdict(set)
    concepts_with: defaultdict[str, set[Reading]] = defaultdict(set)
    for name, reading in entries:
        key = name_key(name)
        for index, word in enumerate(key):
            if len(word) > 2 and word.isalpha():
                slots[reading, key[:index] + key[index + 1 :]].add(word)
                concepts_with[word].add(reading)
    swaps = {
        (a, b, reading)
        for (reading, _), words in slots.items()
        if len(words) <= _MOST_IN_A_SLOT
        for a, b in permutations(words, 2)
    }
    synonyms: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for (word, other), count in sorted(Counter((a, b) for a, b, _ in swaps).items()):
        if count >= _LEAST_CONCEPTS:
            share = count / (min(len(concepts_with[word]), len(concepts_with[other])) + 3)
            synonyms[word][other] = round(min(0.9, 0.3 + share**0.5 * 0.8), 2)
    return {word: dict(Counter(others).most_common(_MOST_SYNONYMS)) for word, others in synonyms.items()}
