"""Finding names by their words, among hundreds of thousands, with nothing but flat arrays."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from corpora.text.term_keys import name_words
from model.vocabularies.arrays import Array, Arrays, NumberLists, Outlines, Strings, best_rows, loops
from model.vocabularies.word_order import parts_of

Variants = Mapping[str, float]  # The words that may stand for one word, each with its likeness up to 1.

MOST_WORDS = 12  # Of a query for like names.
_LOOPS = "model.vocabularies.loops"
_NEIGHBOURS = 60
_LEAST_RATIO, _LEAST_LIKENESS = 0.64, 0.62
_MOST_SPELLINGS = 6
_OPPOSITES = ("hypo", "hyper", "micro", "macro", "brady", "tachy")
_GAPS = re.compile(r"(?<!\d)[\W_]+|[\W_]+(?!\d)|,(?=\d{3})")


class NameQueries:
    """A batch of names, as any index needs them in order to find the same names."""

    def __init__(self, names: Sequence[str]) -> None:
        self.parts, self.closed = list(map(parts_of, names)), list(map(closed_up, names))
        self.words = Strings.of(chain.from_iterable([parts.words for parts in self.parts]))
        self.counts = np.array([len(parts.words) for parts in self.parts], np.int64)
        self.has_order = np.array([parts.is_ordered or len(parts.marks) > 1 for parts in self.parts], bool)
        self.fingerprints = np.array(list(map(_fingerprint, self.closed)), np.int64)
        # The outline drops a last "s", as `closed_up` has done already.
        closed = Strings.of([f"{each}s" for each in self.closed]).outlines().closed
        self.outlines = Strings.of(names).outlines()._replace(closed=closed)


class FitQueries:
    """A batch of names, as any index needs them in order to find like names.

    Each is its first `MOST_WORDS` words, and each of those its weight and the words that may stand for it,
    the most alike first.
    """

    def __init__(self, queries: Sequence[Sequence[tuple[float, Variants]]]) -> None:
        words = [(n, at, *word) for n, own in enumerate(queries) for at, word in enumerate(own[:MOST_WORDS])]
        numbers, places, weights, variants = zip(*words, strict=True) if words else ((), (), (), ())
        cells = np.array(numbers, np.int64), np.array(places, np.int64)
        self.shares = np.zeros((len(queries), MOST_WORDS))
        self.shares[cells] = weights
        self.shares /= np.maximum(self.shares.sum(axis=1, keepdims=True), 1e-9)
        self.words = Strings.of(chain.from_iterable(variants))
        self.terms = np.column_stack([*cells, *cells, self.shares[cells]]).repeat(list(map(len, variants)), 0)
        self.terms[:, 3] = list(chain.from_iterable([each.values() for each in variants]))


class Fits(NamedTuple):
    """Names that resemble queries. Each query's stand together, the best first."""

    queries: Array
    rows: Array
    of_query: Array  # The share of the query, by weight, that the name has,
    of_name: Array  # and the share of the name that the query has.
    matched: Array  # How many of the name's words resemble one of the query's.
    found: Array  # (names, MOST_WORDS): the likeness of each of the query's words to one of the name's.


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

    def counts(self, words: Strings) -> Array:
        """How many names have each."""
        rows, counts = self.words.rows(words), np.zeros(len(words), np.int64)
        counts[rows >= 0] = self.postings.lengths[rows[rows >= 0]]
        return counts

    @cached_property
    def sizes(self) -> tuple[Array, Array, Array]:
        """The weight of each name's words, their number, and the number of the marks among them."""
        initials, lengths = self.words.text[self.words.starts[:-1]], np.diff(self.words.starts) - 1
        is_mark = (lengths == 1) | (initials <= ord("9"))
        totals, words, marks = loops(_LOOPS).name_sizes(
            self._postings, self.postings.starts, is_mark, len(self)
        )
        return totals, words, marks

    @cached_property
    def _by_fingerprint(self) -> NumberLists:
        return NumberLists.grouped(self._fingerprints, np.arange(len(self), dtype=np.uint32), 1 << 16)

    def with_key(self, queries: NameQueries) -> tuple[Array, Array]:
        """Each query's number, beside each row whose name has the same key."""
        pairs = self._with_words(queries.words, queries.counts)
        asked, rows = pairs[::2], pairs[1::2]
        ordered = queries.has_order[asked].nonzero()[0]
        is_same = np.ones(len(rows), bool)
        is_same[ordered] = [
            parts_of(name).key == queries.parts[number].key
            for number, name in zip(asked[ordered].tolist(), self.names.take(rows[ordered]), strict=True)
        ]
        return asked[is_same], rows[is_same]

    def _with_words(self, words: Strings, counts: Array) -> Array:
        stored = self._postings, self.postings.starts, self.sizes[1]
        pairs: Array = loops(_LOOPS).with_words(self.words.rows(words), counts, *stored)
        return pairs

    def with_letters(self, queries: NameQueries) -> tuple[Array, Array]:
        """The same for names with the same letters and digits: "clubfoot" for "club foot"."""
        asked, rows = self._by_fingerprint.of(queries.fingerprints)
        alike = self.names.outlines(rows)
        is_same = (alike.closed == queries.outlines.closed[asked]) & (alike.closed != 0)
        for at in (alike.is_ascii == 0).nonzero()[0].tolist():
            is_same[at] = closed_up(self.names[rows[at]]) == queries.closed[asked[at]] != ""
        return asked[is_same], rows[is_same]

    def named(self, queries: NameQueries) -> tuple[Array, Array, Array, Outlines]:
        """Both of those, then whether each was found by its key, and the names' outlines."""
        by_key, by_letters = self.with_key(queries), self.with_letters(queries)
        asked, rows = map(np.concatenate, zip(by_key, by_letters, strict=True))
        return asked, rows, np.arange(len(rows)) < len(by_key[0]), self.names.outlines(rows)

    def exact(self, name: str) -> list[int]:
        parts = parts_of(name)
        rows = self._with_words(Strings.of(parts.words), np.array([len(parts.words)]))[1::2].tolist()
        return [row for row in rows if parts_of(self.names[row]).key == parts.key]

    def spaced_otherwise(self, name: str) -> list[int]:
        closed = closed_up(name)
        rows = self._by_fingerprint[_fingerprint(closed)].tolist() if closed else ()
        return [row for row in rows if closed_up(self.names[row]) == closed]

    def spellings(self, words: Sequence[str]) -> list[dict[str, float]]:
        """For each word, others that are spelled much alike.

        A typo or another ending leaves one end of a word whole, so they lie near it in one of two orders.
        """
        asked = [number for number, word in enumerate(words) if len(word) > 3 and not word.isdigit()]
        found: list[dict[str, float]] = [{} for _ in words]
        for listed, step in ((self.words, 1), (self._backwards, -1)) if asked else ():
            wanted = Strings.of([words[number][::step] for number in asked])
            places = np.maximum(rows := listed.rows(wanted), -1 - rows)
            near = wanted.text, places, listed.text, listed.starts, step, _NEIGHBOURS, _LEAST_RATIO
            owners, rows, ratios, starts = loops().nearest_spellings(*near).T
            # Endings vary most, so a shared start counts again.
            likes = np.maximum(0.75 * ratios + 0.25 * starts, ratios**2).clip(max=0.95)
            kept = ((likes >= _LEAST_LIKENESS) & (ratios < 1)).nonzero()[0]
            kept = kept[best_rows(owners[kept], likes[kept], _MOST_SPELLINGS)]
            others = listed.take(rows[kept].astype(np.int64))
            for at, other, like in zip(owners[kept].tolist(), others, likes[kept].tolist(), strict=True):
                if not _are_opposites(words[number := asked[int(at)]], other := other[::step]):
                    found[number][other] = like
        return found

    def completions(self, start: str, count: int) -> list[str]:
        """The commonest words that start so."""
        first, stop = self.words.place(start), self.words.place(f"{start}\U0010ffff")
        rows = np.argsort(-self.postings.lengths[first:stop].astype(np.int64), kind="stable")[:count]
        return [self.words[first + row] for row in rows.tolist()]

    def fits(self, queries: FitQueries, most: int, *, longer: int = 255, common: int = 2500) -> Fits:
        """The names that have most of each query's words and least besides.

        One with more than `longer` words beyond the query's is found only by a rare word. A word in more
        than `common` names finds none, unless it is the rarest of the query.
        """
        rows = self.words.rows(queries.words)
        terms = queries.terms[rows >= 0]
        terms[:, 2] = rows[rows >= 0]
        stored = self._postings, self.postings.starts, *self.sizes[:2]
        fits = np.zeros((0, 5 + MOST_WORDS))
        if len(terms) and most > 0:
            fits = loops(_LOOPS).best_fits(terms, *stored, most, longer, common)
        asked, rows, of_query, of_name, matched = fits.T[:5]
        return Fits(asked.astype(np.int64), rows.astype(np.int64), of_query, of_name, matched, fits[:, 5:])


def most_alike_first(variants: Variants) -> dict[str, float]:
    return {word: variants[word] for word in sorted(variants, key=variants.__getitem__, reverse=True)}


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


def _are_opposites(word: str, other: str) -> bool:
    return word.startswith(_OPPOSITES) and other.startswith(_OPPOSITES) and word[:4] != other[:4]
