"""A gene with its orthologs, which is what a name tells apart. Only the text tells which of them is meant."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from model.linking.candidates.annotated import ConceptSet
from model.linking.candidates.evidence import Columns
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.ranking import by_case
from model.linking.candidates.remembered import Remembered
from model.linking.candidates.species import hosts
from model.vocabularies.arrays import Array
from model.vocabularies.gene_table import code_of

_LONG_WORD = re.compile(r"[a-z]{4,}")


class Group(NamedTuple):
    members: Mapping[str, ConceptSet]  # By species, or under "" where that is unknown.
    symbols: Mapping[str, str]
    linked: Mapping[str, float]  # The share of its annotations that each species has.
    words: frozenset[str]  # Those of its full name.


class GeneGroups:
    """A group has the number of its first member, and several genes have that of the set of their groups."""

    def __init__(self, known: KnownConcepts) -> None:
        self._known, self.table, listed = known, known.numbering.genes, known.numbering.size
        species = dict(chain(*(each.species.items() for each in reversed(known.annotated))))
        self._unlisted = {listed + at: species.get(id, "") for at, id in enumerate(known.unlisted)}
        self.species = np.concatenate([self.table.species[:-1], code_of(*self._unlisted.values(), "")])
        self._groups = np.append(self.table.groups[:-1], np.arange(listed, known.size + 1, dtype=np.int32))
        self._adopted: defaultdict[int, list[int]] = defaultdict(list)
        self._adopt()
        self._uses = known.uses(list(map(self.of, known.numbers_of_sets)))
        self._own_uses = known.uses(known.numbers_of_sets)
        self.described = Remembered(self._described, 20_000)

    def _adopt(self) -> None:
        """An animal's or a plant's gene that was only annotated joins the group whose symbol it was called by."""
        called = [
            (number, name)
            for (number, species), id in zip(self._unlisted.items(), self._known.unlisted, strict=True)
            for each in self._known.annotated
            for name in (each.names.get(id, ()) if species in hosts() else ())
        ]
        hits = self._known.hits([name for _, name in called])
        for at, concept in zip(
            hits.queries[hits.place == 0].tolist(), hits.concepts[hits.place == 0].tolist(), strict=True
        ):
            number, group = called[at][0], int(self._groups[concept])
            members = [*self.table.members[group].tolist(), *self._adopted.get(group, ())]
            if self._groups[number] == number and self.species[number] not in self.species[members]:
                self._groups[number] = group
                self._adopted[group].append(number)

    def of(self, concepts: Array) -> Array:
        known = self._known
        groups = self._groups.take(concepts, mode="clip").astype(np.int64)
        for at in (concepts >= known.size).nonzero()[0].tolist():
            groups[at] = known.joined(self._groups[list(known.parts(concepts[at]))].tolist())
        return groups

    def prior(self, groups: Array) -> Columns:
        names = self._known.numbering.name_counts.take(groups, mode="clip")
        is_several = groups >= self._known.size
        return {
            "gene": 1,
            "gene's uses": np.log1p(self._uses.take(groups, mode="clip")),
            "gene's names": np.log1p(names) / 2,
            "orthologs": np.log1p(self.table.members.lengths.take(groups, mode="clip")),
            "unlisted gene": (names == 0) & ~is_several,
            "several genes": is_several,
            "codes": self.table.codes.take(groups, mode="clip"),
            "doubtful": self.table.is_doubtful.take(groups, mode="clip"),
        }

    def _described(self, groups: list[int]) -> Iterator[Group]:
        known, numbering, numbers = self._known, self._known.numbering, np.array(groups, np.int64)
        owners, members = self.table.members.of(numbers)
        shares = self._own_uses.take(members, mode="clip") / (
            self._uses.take(numbers, mode="clip")[owners] + 2
        )
        fields = (
            self.table.species_of(members),
            zip(numbering.ids(members)),
            numbering.names(members),
            shares.tolist(),
        )
        listed = by_case(owners, list(zip(*fields, strict=True)), len(groups))
        parts = self.described.all(
            part for group in groups if group >= known.size for part in known.parts(group)
        )
        for group, own, full in zip(groups, listed, numbering.names(numbers, 1), strict=True):
            by_species: dict[str, ConceptSet] = {each[0]: each[1] for each in own}
            for number in (group, *self._adopted.get(group, ())):
                if number in self._unlisted:
                    by_species[self._unlisted[number]] = (known.unlisted[number - numbering.size],)
            if group >= known.size:
                by_species = _together([parts[part].members for part in known.parts(group)])
            symbols, linked = (
                {each[0]: each[2] for each in own},
                {each[0]: each[3] for each in own if each[3]},
            )
            yield Group(by_species, symbols, linked, frozenset(_LONG_WORD.findall(full.lower())))


def _together(genes: list[Mapping[str, ConceptSet]]) -> dict[str, ConceptSet]:
    """Several genes have orthologs in each species that has one for all of them."""
    shared = [species for species in genes[0] if all(species in each for each in genes)]
    sets = {species: tuple(sorted(each[species][0] for each in genes)) for species in shared}
    return sets or {next(iter(genes[0])): tuple(sorted(next(iter(each.values()))[0] for each in genes))}
