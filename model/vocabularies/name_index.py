"""Finding names by their words, among hundreds of thousands, with nothing but flat arrays."""

import importlib
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice
from operator import itemgetter
from types import ModuleType

import numpy as np

from corpora.text.term_keys import name_words
from model.vocabularies.arrays import Array, Arrays, NumberLists, Strings, starts_of
from model.vocabularies.word_order import parts_of

Variants = Mapping[str, float]  # The words that may stand for one word, each with its likeness up to 1.

_NEIGHBOURS = 60
_LEAST_RATIO, _MOST_COMPARED = 64.0, 20
_LEAST_LIKENESS = 0.62
_MOST_SPELLINGS = 6
_OPPOSITES = ("hypo", "hyper", "micro", "macro", "brady", "tachy")
_GAPS = re.compile(r"(?<!\d)[\W_]+|[\W_]+(?!\d)|,(?=\d{3})")


@cache
def loops() -> ModuleType:
    """The compiled loops, whose import is slow and which opening a vocabulary does not need."""
    return importlib.import_module("model.vocabularies.loops")


class NameIndex:
    """Names are known by their row, which is their place in the order in which they were given."""

    def __init__(self, arrays: Arrays) -> None:
        self.names = Strings(arrays["names"])
        self.words = Strings(arrays["words"])
        self.postings = NumberLists(arrays, "postings")  # For each word, the rows that have it.
        # Compiled code is made for each kind of array, so a built index takes the kind of a mapped one.
        self._postings = self.postings.values.view()
        self._postings.flags.writeable = False
        self._backwards = Strings(arrays["words backwards"])
        self._fingerprints = arrays["fingerprints"]
        self._extent = lru_cache(maxsize=50_000)(self._find_extent)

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

    def _find_extent(self, word: str) -> tuple[int, int]:
        row = self.words.find(word)
        return (0, 0) if row is None else self.postings.extent(row)

    def count(self, word: str) -> int:
        """How many names have it."""
        start, end = self._extent(word)
        return end - start

    def weight(self, word: str) -> float:
        """Inverse frequency among the names."""
        return math.log1p(len(self._fingerprints) / (self.count(word) or 1))

    @cached_property
    def _totals(self) -> Array:
        """The weight of each name's words."""
        lengths = self.postings.lengths
        weights = np.log1p(len(self) / lengths).repeat(lengths)
        return np.bincount(self.postings.values, weights, minlength=len(self)).astype(np.float32)

    @cached_property
    def _by_fingerprint(self) -> tuple[Array, Sequence[int]]:
        """The rows in the order of their fingerprints, and where those of each start."""
        counts = np.bincount(self._fingerprints, minlength=1 << 16)
        return self._fingerprints.argsort(kind="stable").astype(np.uint32), starts_of(counts).data

    def exact(self, name: str) -> list[int]:
        """The names with the same key. Of those with the rarest word, few have the same weight too."""
        parts = parts_of(name)
        if not (parts.words and all(map(self.count, parts.words))):
            return []
        start, end = self._extent(min(parts.words, key=self.count))
        weight = sum(map(self.weight, parts.words))
        rows = loops().rows_of_weight(self._postings, start, end, self._totals, weight)
        return [row for row in rows.tolist() if parts_of(self.names[row]).key == parts.key]

    def spaced_otherwise(self, name: str) -> list[int]:
        """The names with the same letters and digits: "clubfoot" for "club foot"."""
        if not (closed := closed_up(name)):
            return []
        (rows, starts), fingerprint = self._by_fingerprint, _fingerprint(closed)
        alike = rows[starts[fingerprint] : starts[fingerprint + 1]].tolist()
        return [
            row
            for row in alike
            if _may_start(self.names[row], closed) and closed_up(self.names[row]) == closed
        ]

    def spellings(self, word: str) -> Variants:
        """Other words that are spelled much alike.

        A typo or another ending leaves one end of a word whole, so they lie near it in one of two orders.
        """
        if len(word) < 4 or word.isdigit():
            return {}
        first, second = self.words.place(word), self._backwards.place(word[::-1])
        ahead = self.words.packed(first - _NEIGHBOURS, first + _NEIGHBOURS)
        behind = self._backwards.packed(second - _NEIGHBOURS, second + _NEIGHBOURS)
        nearest = loops().nearest_spellings(Strings.pack([word]), ahead, behind, _LEAST_RATIO, _MOST_COMPARED)
        stored, alike = ahead.tobytes() + behind.tobytes(), {}
        for place, ratio, start in nearest.tolist():
            # Endings vary most, so a shared start counts again.
            like = min(0.95, max(0.75 * ratio / 100 + 0.25 * start, (ratio / 100) ** 2))
            if like >= _LEAST_LIKENESS:
                other = stored[int(place) : stored.index(0, int(place))].decode("utf-8", "surrogatepass")
                alike[other if place < len(ahead) else other[::-1]] = like
        others = [pair for pair in alike.items() if pair[0] != word and not _are_opposites(word, pair[0])]
        return dict(sorted(others, key=itemgetter(1), reverse=True)[:_MOST_SPELLINGS])

    def completions(self, start: str, count: int) -> list[str]:
        """The commonest words that start so."""
        first, stop = self.words.place(start), self.words.place(f"{start}\U0010ffff")
        rows = np.argsort(-self.postings.lengths[first:stop].astype(np.int64), kind="stable")[:count]
        return [self.words[first + row] for row in rows.tolist()]

    def fits(self, words: Sequence[tuple[float, Variants]], count: int) -> dict[int, tuple[float, float]]:
        """The names that have most of these weighted words and least besides, best first.

        Each has its fit, from 0 to 2, and the share of the words that it has.
        """
        terms: list[float] = []
        for number, (weight, variants) in enumerate(words):
            for word in sorted(variants, key=variants.__getitem__):
                start, end = self._extent(word)
                if end:
                    terms += number, start, end, variants[word], weight
        if not terms or count < 1:
            return {}
        # A name is listed once for each of its words that matched.
        keep, most, whole = count * min(len(words), 4), count * len(words), sum(map(itemgetter(0), words))
        best = loops().best_fits(
            np.array(terms, float).reshape(-1, 5), self._postings, self._totals, whole, keep, most
        )
        return dict(islice({int(row): (fit, share) for row, fit, share in best.tolist()}.items(), count))


@lru_cache(maxsize=20_000)
def closed_up(name: str) -> str:
    """A name without its spaces and punctuation, except between two numbers."""
    if not name.isascii():
        name = " ".join(name_words(name))
    return (name.lower() if name.isalnum() and name.isascii() else _GAPS.sub("", name.lower())).removesuffix(
        "s"
    )


def _fingerprint(closed: str) -> int:
    return zlib.crc32(closed.encode(errors="surrogatepass")) & 0xFFFF


def _may_start(name: str, closed: str) -> bool:
    """A quick test that is true of every name that closes up to this."""
    return name[:1].lower() == closed[0] or not (name.isascii() and name[:1].isalnum())


def _are_opposites(word: str, other: str) -> bool:
    return word.startswith(_OPPOSITES) and other.startswith(_OPPOSITES) and word[:4] != other[:4]
