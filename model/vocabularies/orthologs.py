"""Which genes are one gene in different species."""

from collections.abc import Sequence

import numpy as np

from model.vocabularies.arrays import Arrays, NumberLists, Strings


class OrthologTable:
    """Groups of gene ids. A gene is in one group at most, and a group of one says that it has no ortholog."""

    def __init__(self, arrays: Arrays) -> None:
        self._ids, self._groups = Strings(arrays["ortholog ids"]), arrays["ortholog groups"]
        self._members = NumberLists(arrays, "ortholog members")

    @staticmethod
    def is_in(arrays: Arrays) -> bool:
        return "ortholog ids" in arrays

    @staticmethod
    def pack(groups: Sequence[Sequence[str]]) -> Arrays:
        numbers = {id: number for number, group in enumerate(groups) for id in group}
        rows = {id: row for row, id in enumerate(sorted(numbers))}
        return {
            "ortholog ids": Strings.pack(rows),
            "ortholog groups": np.array([numbers[id] for id in rows], np.uint32),
            **NumberLists.pack("ortholog members", [[rows[id] for id in group] for group in groups]),
        }

    def group(self, id: str) -> list[str]:
        """In the order in which it was given. Empty for a gene that the table lacks."""
        row = self._ids.find(id)
        return [] if row is None else [self._ids[at] for at in self._members[self._groups.item(row)].tolist()]
