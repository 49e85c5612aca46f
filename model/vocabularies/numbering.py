"""The concepts of several vocabularies under one numbering, so that arrays can say what is known of each."""

from collections.abc import Callable
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np

from model.vocabularies.arrays import Array, NumberLists, Strings
from model.vocabularies.gene_table import GeneTable
from model.vocabularies.vocabulary import Vocabulary


class Numbering:
    """A concept's number is its row in the first vocabulary that has it, after the rows of those before.

    Arrays by number have one more entry at their end, which says nothing. It stands for any higher number.
    """

    def __init__(self, vocabularies: tuple[Vocabulary, ...]) -> None:
        self.vocabularies = vocabularies
        *self._offsets, self.size = np.cumsum([0, *map(len, vocabularies)]).tolist()

    def numbers(self, ids: Strings, among: int | None = None) -> Array:
        """-1 for one that the vocabularies, or the first so many, lack."""
        numbers = np.full(len(ids), -1)
        for vocabulary, offset in reversed([*zip(self.vocabularies, self._offsets, strict=True)][:among]):
            numbers = np.where((rows := vocabulary.ids.rows(ids)) < 0, numbers, offset + rows)
        return numbers

    @cached_property
    def by_row(self) -> list[Array]:
        """For each vocabulary, its concepts' numbers. A term without an id has -1."""
        found = []
        for place, (vocabulary, offset) in enumerate(zip(self.vocabularies, self._offsets, strict=True)):
            earlier, own = self.numbers(vocabulary.ids, place), offset + np.arange(len(vocabulary))
            numbers = np.where(np.diff(vocabulary.ids.starts) == 1, -1, np.where(earlier < 0, own, earlier))
            found.append(numbers.astype(np.int32))
        return found

    def owners(self, place: int, rows: Array) -> tuple[Array, Array]:
        """For names of one vocabulary's index: their concepts, and each one's place among its concept's names."""
        starts = self.vocabularies[place].name_starts
        owners = starts.searchsorted(rows.astype(np.uint32), "right") - 1
        return self.by_row[place][owners].astype(np.int64), rows - starts[owners]

    def ids(self, numbers: Array) -> list[str]:
        return self._each(numbers, lambda own, rows: own.ids.take(rows))

    def names(self, numbers: Array, place: int = 0) -> list[str]:
        """The preferred names, or those at a later place where a concept has so many."""

        def names(own: Vocabulary, rows: Array) -> list[str]:
            return own.index.names.take(own.name_starts[rows] + place * (own.name_counts[rows] > place))

        return self._each(numbers, names)

    def _each(self, numbers: Array, strings: Callable[[Vocabulary, Array], list[str]]) -> list[str]:
        """Empty for a number that is not one of these."""
        found = np.full(len(numbers), "", object)
        for vocabulary, offset in zip(self.vocabularies, self._offsets, strict=True):
            if len(own := ((numbers >= offset) & (numbers < offset + len(vocabulary))).nonzero()[0]):
                found[own] = strings(vocabulary, numbers[own] - offset)
        return list(found.tolist())

    def joined(self, column: Callable[[Vocabulary], Array], last: int = 0) -> Array:
        """An array by number, from one by row for each vocabulary."""
        columns = list(map(column, self.vocabularies))
        return np.concatenate([*columns, np.array([last], columns[0].dtype if columns else np.int64)])

    @cached_property
    def name_counts(self) -> Array:
        counts = np.zeros(self.size + 1, np.int32)
        for vocabulary, numbers in zip(self.vocabularies, self.by_row, strict=True):
            counts[numbers[numbers >= 0]] += vocabulary.name_counts[numbers >= 0]
        return counts

    @cached_property
    def hierarchy(self) -> tuple[NumberLists, NumberLists]:
        """Each concept's parents and its children, from the first vocabulary that gives it any parents."""
        children = parents = np.zeros(0, np.int32)
        has_parents = np.zeros(self.size + 1, bool)
        for vocabulary, numbers in zip(self.vocabularies, self.by_row, strict=True):
            below, above = numbers.repeat(vocabulary.hierarchy.lengths), numbers[vocabulary.hierarchy.values]
            is_new = ~has_parents[below] & (below >= 0)
            children, parents = np.append(children, below[is_new]), np.append(parents, above[is_new])
            has_parents[below] = True
        size = self.size + 1
        return NumberLists.grouped(children, parents, size), NumberLists.grouped(parents, children, size)

    def starts_with(self, prefix: str) -> Array:
        """Whether each concept's id does."""

        def column(own: Vocabulary) -> Array:
            flags = np.zeros(len(own), bool)
            flags[own.ids.place(prefix) : own.ids.place(f"{prefix}\U0010ffff")] = True
            return flags

        return self.joined(column)

    @cached_property
    def genes(self) -> GeneTable:
        return GeneTable(self)


_IN_USE = WeakValueDictionary[tuple[str, ...], Numbering]()


def numbering_of(vocabularies: tuple[Vocabulary, ...]) -> Numbering:
    """Linkers share it, since a new one is made for each correction."""
    return _IN_USE.setdefault(tuple(each.hash for each in vocabularies), Numbering(vocabularies))
