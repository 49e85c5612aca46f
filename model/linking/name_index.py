"""Finding names by their words, among hundreds of thousands, with nothing but flat arrays."""

import math
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Prefix

from corpora.text.terms import name_words
from model.linking.arrays import Array, Arrays, NumberLists, Strings
from model.linking.word_order import parts_of

Variants = Mapping[str, float]  # The words that may stand for one word, each with its likeness up to 1.

_NEIGHBOURS = 60
_LEAST_LIKENESS = 0.62
_MOST_SPELLINGS = 6
_COMMON = 2500  # A word in more names than this raises names that other words found, but finds none.
_LEAST_SHARE_OF_BEST = 0.5
_OPPOSITES = ("hypo", "hyper", "micro", "macro", "brady", "tachy")
_GAPS = re.compile(r"(?<!\d)[\W_]+|[\W_]+(?!\d)|,(?=\d{3})")


class NameIndex:
    """Names are known by their row, which is their place in the order in which they were given."""

    def __init__(self, arrays: Arrays) -> None:
        self.names = Strings(arrays["names"])
        self.words = Strings(arrays["words"])
        self.postings = NumberLists(arrays, "postings")  # For each word, the rows that have it.
        self._backwards = Strings(arrays["words backwards"])
        self._fingerprints = arrays["fingerprints"]
        self.rows_with = lru_cache(maxsize=20_000)(self._rows_with)

    @staticmethod
    def pack(groups: Iterable[Sequence[str]]) -> Arrays:
        """Of a group's names that count as the same, only the first is found by its words."""
        names: list[str] = []
        postings: defaultdict[str, list[int]] = defaultdict(list)
        for group in groups:
            keys = set()
            for name in group:
                if (parts := parts_of(name)).key not in keys:
                    keys.add(parts.key)
                    for word in parts.words:
                        postings[word].append(len(names))
                names.append(name)
        words = sorted(postings)
        return {
            "names": Strings.pack(names),
            "words": Strings.pack(words),
            "words backwards": Strings.pack(sorted(word[::-1] for word in words if len(word) > 4)),
            "fingerprints": np.fromiter(map(_fingerprint, map(closed_up, names)), np.uint16),
            **NumberLists.pack("postings", [postings[word] for word in words]),
        }

    def __len__(self) -> int:
        return len(self._fingerprints)

    def _rows_with(self, word: str) -> Array:
        row = self.words.find(word)
        return self.postings.values[:0] if row is None else self.postings[row]

    def weight(self, word: str) -> float:
        """Inverse frequency among the names."""
        return math.log1p(len(self) / max(1, len(self.rows_with(word))))

    @cached_property
    def _totals(self) -> Array:
        """The weight of each name's words."""
        lengths = self.postings.lengths
        weights = np.log1p(len(self) / lengths).repeat(lengths)
        return np.bincount(self.postings.values, weights, minlength=len(self)).astype(np.float32)

    def exact(self, name: str) -> list[int]:
        """The names with the same key. Of those with the rarest word, few have the same weight too."""
        parts = parts_of(name)
        if not parts.words or not len(rows := min(map(self.rows_with, parts.words), key=len)):
            return []
        rows = rows[np.abs(self._totals[rows] - sum(map(self.weight, parts.words))) < 1e-3]
        return [row for row in rows.tolist() if parts_of(self.names[row]).key == parts.key]

    def spaced_otherwise(self, name: str) -> list[int]:
        """The names with the same letters and digits: "clubfoot" for "club foot"."""
        if not (closed := closed_up(name)):
            return []
        rows = np.flatnonzero(self._fingerprints == _fingerprint(closed))
        return [row for row in rows.tolist() if closed_up(self.names[row]) == closed]

    def spellings(self, word: str) -> Variants:
        """Other words that are spelled much alike.

        A typo or another ending leaves one end of a word whole, so they lie near it in one of two orders.
        """
        if len(word) < 4 or word.isdigit():
            return {}
        ahead, behind = self.words.place(word), self._backwards.place(word[::-1])
        near = self.words.between(ahead - _NEIGHBOURS, ahead + _NEIGHBOURS)
        near += [other[::-1] for other in self._backwards.between(behind - _NEIGHBOURS, behind + _NEIGHBOURS)]
        alike = {
            other: _likeness(word, other, ratio)
            for other, ratio, _ in process.extract(word, near, scorer=fuzz.ratio, score_cutoff=64, limit=20)
            if other != word
        }
        best = sorted(alike.items(), key=lambda pair: -pair[1])[:_MOST_SPELLINGS]
        return {other: like for other, like in best if like >= _LEAST_LIKENESS}

    def completions(self, start: str, count: int) -> list[str]:
        """The commonest words that start so."""
        first, stop = self.words.place(start), self.words.place(f"{start}\U0010ffff")
        rows = np.argsort(-self.postings.lengths[first:stop].astype(np.int64), kind="stable")[:count]
        return [self.words[first + row] for row in rows.tolist()]

    def fits(self, words: Sequence[tuple[float, Variants]], count: int) -> dict[int, tuple[float, float]]:
        """The names that have most of these weighted words and least besides, best first.

        Each has its fit, from 0 to 2, and the share of the words that it has.
        """
        shared = np.zeros(len(self), dtype=np.float32)
        own = np.zeros(len(self), dtype=np.float32)
        common: list[Array] = []
        rare: list[Array] = []
        for weight, variants in words:
            known = [pair for pair in variants.items() if len(self.rows_with(pair[0]))]
            if known:
                # Of several variants in one name, only the last is added, and that is the best.
                known.sort(key=lambda pair: pair[1])
                postings = [self.rows_with(word) for word, _ in known]
                rows, lengths = np.concatenate(postings, dtype=np.intp), list(map(len, postings))
                shared[rows] += np.array([like * weight for _, like in known], np.float32).repeat(lengths)
                own[rows] += np.array([like * self.weight(w) for w, like in known], np.float32).repeat(
                    lengths
                )
                for found in postings:
                    (common if len(found) > _COMMON else rare).append(found)
        if not (rare or common):
            return {}
        found = np.concatenate(rare or common, dtype=np.intp)
        shares = shared[found] / sum(weight for weight, _ in words)
        fit = shares + np.minimum(own[found] / self._totals[found], 1)
        # A name is listed once for each of its words that matched.
        keep = min(len(found), count * min(len(words), 4))
        best = np.flatnonzero(fit >= max(np.partition(fit, -keep)[-keep], _LEAST_SHARE_OF_BEST * fit.max()))
        best = best[np.argsort(-fit[best], kind="stable")][: count * len(words)]
        pairs = zip(fit[best].tolist(), shares[best].tolist(), strict=True)
        return dict(islice(dict(zip(found[best].tolist(), pairs, strict=True)).items(), count))


def closed_up(name: str) -> str:
    """A name without its spaces and punctuation, except between two numbers."""
    if not name.isascii():
        name = " ".join(name_words(name))
    return _GAPS.sub("", name.lower()).removesuffix("s")


def _fingerprint(closed: str) -> int:
    return zlib.crc32(closed.encode(errors="surrogatepass")) & 0xFFFF


def _likeness(word: str, other: str, ratio: float) -> float:
    if word.startswith(_OPPOSITES) and other.startswith(_OPPOSITES) and word[:4] != other[:4]:
        return 0.0
    # Endings vary most, so a shared start counts again.
    start = Prefix.similarity(word, other) / min(len(word), len(other))
    return min(0.95, max(0.75 * ratio / 100 + 0.25 * start, (ratio / 100) ** 2))
