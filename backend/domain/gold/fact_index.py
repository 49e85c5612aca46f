"""What the index of facts holds, and how it is asked.

A fact's *level* is its score in hundredths, and a curated fact's lies above every score. A *paper* is a document,
whole or in sections, with its abstract if it is a full text.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import floor
from typing import NamedTuple

from corpora.facts import Fact, Source

CURATED = 101
# The levels from which an index has the pairs in order.
FLOORS = (0, 70, 90, CURATED)
# A pair's weight is its papers times this, plus its best level.
LEVELS = 128


@dataclass(frozen=True, slots=True)
class FactFilter:
    """`kind` is a type of relation, or a concept's label. Each of `concepts` has the words or the id of one end."""

    source: Source | None = None
    min_score: float = 0
    kind: str | None = None
    concepts: tuple[str, ...] = ()

    @property
    def levels(self) -> range:
        lowest = CURATED if self.source == "curated" else hundredths(self.min_score)
        return range(lowest, CURATED + (self.source != "predicted"))


class Place(NamedTuple):
    """`origin` is the number of the pool's document if the fact is `predicted`, and otherwise its task."""

    predicted: bool
    origin: int
    nth: int


@dataclass(frozen=True, slots=True)
class HeldFact:
    """A fact that may or may not stand. A predicted one has its evidence `at` this offset of the paper."""

    paper: int
    at: int
    fact: Fact


@dataclass(frozen=True, slots=True)
class DonePart:
    """The stretch of a paper that one task's gold covers. The last has no `stop`."""

    paper: int
    document: str
    start: int
    stop: int | None

    def covers(self, at: int) -> bool:
        return self.start <= at and (self.stop is None or at < self.stop)


@dataclass(frozen=True, slots=True)
class FoundFact:
    """`lot` is arbitrary, but the same in every tagging for one pair in one paper."""

    fact: Fact
    place: Place
    lot: int

    @property
    def number(self) -> int:
        """Of a predicted fact's document in the pool."""
        return self.place.origin


@dataclass(frozen=True, slots=True)
class Tally:
    """How many papers have a pair at each level: those that support it, and those that have it absent or possible."""

    supporting: Mapping[int, int] = field(default_factory=dict)
    doubting: Mapping[int, int] = field(default_factory=dict)

    def within(self, levels: range) -> "Tally":
        return Tally(
            *({k: n for k, n in own.items() if k in levels} for own in (self.supporting, self.doubting))
        )

    def counting(self, steps: Iterable[tuple[Fact, int]]) -> "Tally":
        """With each of these facts counted in by a step of 1, or out by -1."""
        sides = dict(self.supporting), dict(self.doubting)
        for fact, step in steps:
            side, level = sides[bool(fact.doubt)], level_of(fact)
            if (count := side.pop(level, 0) + step) > 0:
                side[level] = count
        return Tally(*sides)

    @property
    def papers(self) -> int:
        return sum(self.supporting.values())

    @property
    def curated(self) -> int:
        return self.supporting.get(CURATED, 0)

    @property
    def doubts(self) -> int:
        return sum(self.doubting.values())

    def weight(self, levels: range) -> int | None:
        """What pairs are ordered by, or None if it has no fact at these levels. Fewer levels never give more."""
        present = [level for level in (*self.supporting, *self.doubting) if level in levels]
        papers = sum(count for level, count in self.supporting.items() if level in levels)
        return papers * LEVELS + max(present) if present else None


@dataclass(frozen=True, slots=True)
class FoundPair:
    """`key` names it for good, and `number` for as long as it has facts."""

    number: int
    key: int
    tally: Tally


def hundredths(score: float) -> int:
    return floor(round(100 * score, 6))


def level_of(fact: Fact) -> int:
    """What a dictionary or term memory alone has found may have no score."""
    return CURATED if fact.source == "curated" else hundredths(fact.score or 0)


def kind_of(fact: Fact) -> str:
    return fact.type or fact.first_label


def pair_key(fact: Fact) -> int:
    return short_key(*fact.pair)


def short_key(*parts: object) -> int:
    """Sixty-three bits that stand for some values."""
    text = "\0".join(map(str, parts)).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest()) >> 1
