"""A batch's candidates and the evidence for each, as a table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from model.vocabularies.arrays import Array, loops, spread

LOOPS = "model.linking.candidates.loops"
Columns = Mapping[str, Any]  # By feature: a value for each row, or one for all.


@dataclass(frozen=True, eq=False, slots=True)
class Evidence:
    """A row is a *candidate*: a concept, by its number, for a *case*, such as the third mention of the batch."""

    cases: Array
    concepts: Array
    features: tuple[str, ...]
    values: Array  # (rows, features)

    @classmethod
    def of(cls, cases: ArrayLike, concepts: ArrayLike, columns: Columns) -> "Evidence":
        cases, concepts = np.asarray(cases, np.int64), np.asarray(concepts, np.int64)
        return cls(cases, concepts, (), np.empty((len(cases), 0), np.float32)).plus(columns)

    @classmethod
    def listed(cls, features: tuple[str, ...], rows: Sequence[Sequence[Any]]) -> "Evidence":
        """From rows of a case, a concept and these features."""
        table = np.array(rows, float).reshape(-1, 2 + len(features))
        return cls(
            table[:, 0].astype(np.int64),
            table[:, 1].astype(np.int64),
            features,
            table[:, 2:].astype(np.float32),
        )

    def __len__(self) -> int:
        return len(self.cases)

    def __getitem__(self, feature: str) -> Array:
        return self.values[:, self.features.index(feature)]

    @property
    def keys(self) -> Array:
        """A number for each pair of a case and a concept, which sorts as the pair does."""
        return pair_keys(self.cases, self.concepts)

    def at(self, rows: Array) -> "Evidence":
        return Evidence(self.cases[rows], self.concepts[rows], self.features, self.values[rows])

    def plus(self, columns: Columns) -> "Evidence":
        values = np.empty((len(self.cases), len(self.features) + len(columns)), np.float32)
        values[:, : len(self.features)] = self.values
        for place, column in enumerate(columns.values(), len(self.features)):
            values[:, place] = column
        return Evidence(self.cases, self.concepts, (*self.features, *columns), values)

    def without(self, *features: str) -> "Evidence":
        kept = [feature not in features for feature in self.features]
        return replace(
            self, features=tuple(compress(self.features, kept)), values=self.values.compress(kept, 1)
        )

    def qualified(self, how: str) -> "Evidence":
        return replace(self, features=tuple(f"{how} {feature}" for feature in self.features))

    def lent(self, pairs: Iterable[tuple[int, int]]) -> "Evidence":
        """For each pair, the rows of its second case become those of its first. The cases must be sorted."""
        takers, givers = np.array(list(pairs), np.int64).reshape(-1, 2).T
        starts = self.cases.searchsorted(givers)
        owners, rows = spread(starts, self.cases.searchsorted(givers, "right") - starts)
        return Evidence(takers[owners], self.concepts[rows], self.features, self.values[rows])

    def in_case(self, values: Array) -> Array:
        """For each row, the highest of these values, which are not negative, among the rows of its case."""
        highest = np.zeros(self.cases.max(initial=0) + 1)
        np.maximum.at(highest, self.cases, values.astype(float))
        return highest[self.cases]


def merged(*parts: Evidence) -> Evidence:
    """One row for each candidate, in order, with the highest of each feature. None may be negative."""
    keys, rows = distinct(np.concatenate([part.keys for part in parts]))
    features = {f: at for at, f in enumerate(dict.fromkeys(chain(*(part.features for part in parts))))}
    values, start = np.zeros((len(keys), len(features)), np.float32), 0
    for part in filter(len, parts):
        columns = np.array(list(map(features.__getitem__, part.features)), np.int64)
        loops(LOOPS).raise_to(values, rows[start : (start := start + len(part))], columns, part.values)
    return Evidence(keys >> 32, keys & 0xFFFFFFFF, tuple(features), values)


def pair_keys(firsts: Array, seconds: Array) -> Array:
    keys: Array = firsts << 32 | seconds
    return keys


def distinct(keys: Array) -> tuple[Array, Array]:
    """The distinct ones in order, and each one's place among them. For a few, `np.unique` takes far longer."""
    in_order, is_new = np.sort(keys), np.ones(len(keys), bool)
    is_new[1:] = in_order[1:] != in_order[:-1]
    return (found := in_order[is_new]), found.searchsorted(keys)


def is_among(keys: Array, wanted: Array) -> Array:
    """Whether each of the `wanted` is one of the sorted `keys`."""
    found: Array = keys.searchsorted(wanted) < keys.searchsorted(wanted, "right")
    return found


def looked_up(keys: Array, values: Array, wanted: Array) -> Array:
    """The value of each of the `wanted` among the sorted `keys`, or 0."""
    if not len(keys):
        return np.zeros(len(wanted))
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    found: Array = values[places] * (keys[places] == wanted)
    return found
