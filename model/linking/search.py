"""Finding the names that share words with a mention, allowing for synonyms and near spellings."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from model.linking.lexicon import Synonyms
from model.linking.names import Key

_LEAST_LIKENESS = 0.5
_MOST_SPELLINGS = 5
_COMMON = 2500  # A word in more names than this raises names that other words found, but finds none.
_OPPOSITES = ("hypo", "hyper", "micro", "macro", "brady", "tachy")

Postings = dict[str, NDArray[np.intp]]


class NameSearch:
    def __init__(self, keys: Sequence[Key], synonyms: Synonyms) -> None:
        self._keys = keys
        self._synonyms = synonyms
        self._names_with = _invert(keys)
        self._weights = {word: math.log(1 + len(keys) / len(rows)) for word, rows in self._names_with.items()}
        self._rarest = math.log(1 + len(keys))
        self._totals = np.zeros(len(keys))
        for word, rows in self._names_with.items():
            self._totals[rows] += self._weights[word]
        self._words = [word for word in self._names_with if len(word) > 3 and word.isalpha()]
        self._words_with = _invert(map(_trigrams, self._words))
        self._lengths = np.array([len(word) + 1 for word in self._words])
        self.variants = lru_cache(maxsize=20_000)(self._variants)

    def weight(self, word: str) -> float:
        """Inverse frequency among the names."""
        return self._weights.get(word, self._rarest)

    def nearest(self, key: Key, count: int) -> list[Key]:
        """The names with the highest weighted Dice overlap, best first."""
        shared = np.zeros(len(self._keys), dtype=np.float32)
        common, rare = [], []
        for word in key:
            # Best variant last, so that it is the one a name with several is left with.
            variants = [(self._names_with[other], like) for other, like in self.variants(word).items()][::-1]
            if not variants:
                continue
            rows = np.concatenate([rows for rows, _ in variants])
            gains = [like * self.weight(word) for _, like in variants]
            shared[rows] += np.repeat(np.array(gains, dtype=np.float32), [len(rows) for rows, _ in variants])
            for rows, _ in variants:
                (common if len(rows) > _COMMON else rare).append(rows)
        if not rare and not common:
            return []
        found = np.concatenate(rare or common)
        overlap = shared[found] / (self._totals[found] + sum(map(self.weight, key)))
        # A name is listed once for each of its words that matched.
        keep = min(len(found), count * min(len(key), 4))
        cut = np.partition(overlap, -keep)[-keep]
        best = np.flatnonzero(overlap >= cut)
        ranked = found[best[np.argsort(-overlap[best], kind="stable")]].tolist()
        return [self._keys[row] for row in list(dict.fromkeys(ranked))[:count]]

    def _variants(self, word: str) -> Mapping[str, float]:
        """The known words that may stand for this one, the most alike first."""
        alike = self._spellings(word)
        for other, strength in self._synonyms.get(word, {}).items():
            alike[other] = max(strength, alike.get(other, 0.0))
        alike[word] = 1.0
        known = [(other, like) for other, like in alike.items() if other in self._names_with]
        return dict(sorted(known, key=lambda pair: -pair[1]))

    def _spellings(self, word: str) -> dict[str, float]:
        postings = [self._words_with[gram] for gram in _trigrams(word) if gram in self._words_with]
        if len(word) <= 3 or not postings:
            return {}
        counts = np.bincount(np.concatenate(postings))
        rows = np.flatnonzero(counts >= max(3, len(word) // 3))
        dice = 2 * counts[rows] / (self._lengths[rows] + len(word) + 1)
        best = np.argsort(-dice, kind="stable")[: _MOST_SPELLINGS + 1]
        alike = {
            self._words[rows[at]]: min(0.95, float(dice[at])) for at in best if dice[at] >= _LEAST_LIKENESS
        }
        return {other: like for other, like in alike.items() if not _opposed(word, other)}


def _trigrams(word: str) -> Iterable[str]:
    padded = f"^^{word}$"  # The start counts twice, since endings vary most.
    return dict.fromkeys(padded[at : at + 3] for at in range(len(word) + 1))


def _opposed(word: str, other: str) -> bool:
    return word.startswith(_OPPOSITES) and other.startswith(_OPPOSITES) and word[:4] != other[:4]


def _invert(items: Iterable[Iterable[str]]) -> Postings:
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for row, parts in enumerate(items):
        for part in parts:
            rows[part].append(row)
    return {part: np.array(found, dtype=np.intp) for part, found in rows.items()}
