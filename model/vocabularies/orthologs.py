"""Which genes are one gene in different species."""

from collections.abc import Sequence

import numpy as np

from model.vocabularies.arrays import Arrays, NumberLists, Strings


class OrthologTable:
    """Groups of gene ids. A gene is in one group at most, and a group of one says that it has no ortholog."""

    def __init__(self, arrays: Arrays) -> None:
        self.ids = Strings(arrays["ortholog ids"])
        self.members = NumberLists(arrays, "ortholog members")  # For each group, rows of `ids`.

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
