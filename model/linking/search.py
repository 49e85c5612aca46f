"""Finding the names that share words with a mention, allowing for synonyms and near spellings."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpora.text.terms import NameKey
from model.linking.lexicon import Synonyms

_LEAST_LIKENESS = 0.5
_LEAST_SHARE_OF_BEST = 0.62
_MOST_SPELLINGS = 5
_COMMON = 2500  # A word in more names than this raises names that other words found, but finds none.
_OPPOSITES = ("hypo", "hyper", "micro", "macro", "brady", "tachy")

Postings = dict[str, NDArray[np.intp]]


class NearName(NamedTuple):
    key: NameKey
    of_mention: float  # The share of the mention, by weight, that the name has,
    of_name: float  # and the share of the name that the mention has.
    extra: tuple[str, ...]  # The name's words that nothing in the mention resembles.


class NameSearch:
    def __init__(self, keys: Sequence[NameKey], synonyms: Synonyms) -> None:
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
        self._variants = lru_cache(maxsize=20_000)(self._find_variants)

    def _weight(self, word: str) -> float:
        """Inverse frequency among the names."""
        return self._weights.get(word, self._rarest)

    def nearest(self, key: NameKey, count: int) -> list[NearName]:
        """The names with the highest weighted Dice overlap, best first."""
        shared = np.zeros(len(self._keys), dtype=np.float32)
        likeness: dict[str, float] = {}
        common: list[NDArray[np.intp]] = []
        rare: list[NDArray[np.intp]] = []
        for word in key:
            if variants := self._variants(word):
                postings = [self._names_with[other] for other in variants]
                gains = np.array(list(variants.values()), dtype=np.float32) * self._weight(word)
                # Of several variants in one name, only the last is added, and that is the best.
                shared[np.concatenate(postings)] += gains.repeat([len(rows) for rows in postings])
                for rows, (other, like) in zip(postings, variants.items(), strict=True):
                    (common if len(rows) > _COMMON else rare).append(rows)
                    likeness[other] = max(like, likeness.get(other, 0.0))
        if not likeness:
            return []
        found = np.concatenate(rare or common)
        total = sum(map(self._weight, key))
        overlap = shared[found] / (self._totals[found] + total)
        # A name is listed once for each of its words that matched.
        keep = min(len(found), count * min(len(key), 4))
        cut = max(np.partition(overlap, -keep)[-keep], _LEAST_SHARE_OF_BEST * overlap.max())
        best = np.flatnonzero(overlap >= cut)
        ranked = found[best[np.argsort(-overlap[best], kind="stable")]].tolist()
        near = []
        for row in list(dict.fromkeys(ranked))[:count]:
            name = self._keys[row]
            named = sum([likeness[word] * self._weights[word] for word in name if word in likeness])
            extra = tuple([word for word in name if word not in likeness])
            near.append(NearName(name, shared.item(row) / total, named / self._totals.item(row), extra))
        return near

    def _find_variants(self, word: str) -> Mapping[str, float]:
        """The known words that may stand for this one, the most alike last."""
        alike = self._spellings(word)
        # A word without synonyms borrows those of its nearest spelling: "tumoral" those of "tumor".
        nearest = (
            word
            if word in self._synonyms
            else max(alike.keys() - {word}, key=lambda w: (alike[w], w), default=word)
        )
        alike[word] = 1.0
        for other, strength in self._synonyms.get(nearest, {}).items():
            alike[other] = max(strength * alike[nearest], alike.get(other, 0.0))
        known = [(other, like) for other, like in alike.items() if other in self._names_with]
        return dict(sorted(known, key=lambda pair: pair[1]))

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
