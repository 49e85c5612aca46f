"""What vocabularies say of their genes, in arrays by number: species, kind, and which genes are orthologs."""

from typing import TYPE_CHECKING

import numpy as np

from corpora.vocabularies.organisms import HUMAN
from model.vocabularies.arrays import Array, NumberLists, Outlines, Strings
from model.vocabularies.vocabulary import Vocabulary

if TYPE_CHECKING:
    from model.vocabularies.numbering import Numbering


def code_of(*words: str) -> Array:
    """What stands for a species or a kind in an array. That of "" is 0."""
    return Strings.of(words).outlines().written


class GeneTable:
    """A gene's orthologs are its *group*, which has the number of its first member: the human one, if any."""

    def __init__(self, numbering: "Numbering") -> None:
        self.species, kinds = (numbering.joined(lambda own, at=at: _trait(own, at)) for at in (0, 1))  # type: ignore[misc]
        # A gene of no stated kind is taken to code, as most that papers name do.
        self.codes = np.isin(kinds, code_of("protein-coding", ""))
        self.is_doubtful = np.isin(kinds, code_of("pseudo", "unknown"))
        self.states_kind = kinds != 0
        symbols = {own: _symbols(own) for own in numbering.vocabularies}
        self.last_number = numbering.joined(lambda own: symbols[own].number.astype(np.int32), -1)
        self.groups = self._groups(numbering, numbering.joined(lambda own: symbols[own].lowered))
        listed = np.flatnonzero(numbering.name_counts)
        self.members = NumberLists.grouped(self.groups[listed], listed, numbering.size + 1)
        named = sorted({"", *(species for own in numbering.vocabularies for species in own.species)})
        self._named = dict(zip(code_of(*named).tolist(), named, strict=True))

    def species_of(self, numbers: Array) -> list[str]:
        """Empty for a number that is no listed gene's."""
        return [
            self._named[code]
            for code in self.species.take(
                np.where(numbers < 0, len(self.species), numbers), mode="clip"
            ).tolist()
        ]

    def _groups(self, numbering: "Numbering", symbols: Array) -> Array:
        """Those of a table of orthologs, and for the species that it lacks, the genes with the same symbol."""
        groups = np.arange(numbering.size + 1, dtype=np.int32)
        in_table, is_single = np.zeros((2, numbering.size + 1), bool)
        for table in reversed([own.orthologs for own in numbering.vocabularies if own.orthologs]):
            owners, members = table.members.of(np.arange(len(table.members.lengths)))
            members = numbering.numbers(table.ids)[members]
            sizes, owners, members = (
                table.members.lengths[owners[members >= 0]],
                owners[members >= 0],
                members[members >= 0],
            )
            groups[members], in_table[members] = members[owners.searchsorted(owners)], True
            is_single[members] = sizes == 1
        # A table's gene with no human ortholog shares its symbol by chance.
        free = np.flatnonzero((numbering.name_counts > 0) & ~is_single & (groups == np.arange(len(groups))))
        free = free[np.lexsort((self.species[free] != code_of(HUMAN.id), ~in_table[free], symbols[free]))]
        joined = groups.copy()
        joined[free] = np.where(in_table[free], free, free[symbols[free].searchsorted(symbols[free])])
        # A group has one gene of a species. Those of the table come first, and then its first member.
        order = np.lexsort((joined != groups, self.species, joined))
        is_first = np.append(True, (np.diff(joined[order]) != 0) | (np.diff(self.species[order]) != 0))
        groups[order[is_first]] = joined[order[is_first]]
        return groups


def _symbols(vocabulary: Vocabulary) -> Outlines:
    return vocabulary.index.names.outlines(vocabulary.name_starts[:-1].astype(np.int64))


def _trait(vocabulary: Vocabulary, place: int) -> Array:
    if vocabulary.gene_traits is None:
        return np.zeros(len(vocabulary), np.int64)
    return vocabulary.gene_traits.outlines(2 * np.arange(len(vocabulary)) + place).written
