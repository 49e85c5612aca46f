"""An abstract's mentions and relations in the form in which a screen's work is compared with the gold."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations, product

from backend.loop.picker.choosing import choose
from backend.loop.vocabularies import ProjectVocabularies
from corpora import Document
from corpora.relations import TypedPair, entity_relations
from corpora.variants import without_owner

Ends = tuple[str, str]
_SHORTEST_SEARCH = 3


@dataclass(frozen=True, order=True)
class Mark:
    start: int
    end: int
    label: str
    ids: tuple[str, ...] = ()
    region: str = field(default="", compare=False)

    @property
    def place(self) -> tuple[int, int, str]:
        return self.start, self.end, self.label

    def overlaps(self, other: "Mark") -> bool:
        return self.start < other.end and other.start < self.end

    def has_words_of(self, other: "Mark") -> bool:
        return (self.start, self.end) == (other.start, other.end)


@dataclass(frozen=True)
class Work:
    marks: frozenset[Mark]
    pairs: frozenset[TypedPair]

    @classmethod
    def of(cls, document: Document) -> "Work":
        marks = (Mark(s.start, s.end, s.label, tuple(sorted(s.concepts)), s.id or "") for s in document.spans)
        return cls(frozenset(marks), frozenset(map(plain, entity_relations(document).pairs)))

    def at(self, mark: Mark) -> Mark | None:
        return self._places.get(mark.place)

    @cached_property
    def _places(self) -> dict[tuple[int, int, str], Mark]:
        return {mark.place: mark for mark in self.marks}

    def lacks(self, other: "Work") -> list[Mark]:
        return sorted(mark for mark in other.marks if not self.at(mark))

    def types(self, ends: Ends) -> set[str]:
        return {pair.type for pair in self.pairs if pair.ends == ends}

    def differing(self, other: "Work") -> list[Ends]:
        return sorted({pair.ends for pair in self.pairs ^ other.pairs})

    def lines(self, pair: TypedPair) -> Iterator[tuple[Mark, Mark]]:
        """The mentions between which a line says this pair, and none that is not in this work. The nearest first."""
        ends = [mark for mark in self.marks if {pair.first, pair.second} & set(mark.ids)]
        for one, other in sorted(permutations(ends, 2), key=lambda m: (abs(m[0].start - m[1].start), m)):
            said = {TypedPair.of(pair.type, *ends) for ends in product(one.ids, other.ids)}
            if pair in said and said <= self.pairs:
                yield one, other


def plain(pair: TypedPair) -> TypedPair:
    """BioRED does not tell one change in two genes apart."""
    return TypedPair.of(pair.type, without_owner(pair.first), without_owner(pair.second))


def reachable_gold(document: Document, vocabularies: ProjectVocabularies) -> Work:
    """The gold with today's ids, less the ids and relations that one of the screens cannot take."""
    gold, ids = Work.of(document), {}
    for mark in gold.marks:
        ids |= {id: choose(id, "", (), mark.label, vocabularies).concepts or () for id in mark.ids}
    marks = frozenset(
        replace(m, ids=tuple(sorted({new for id in m.ids for new in ids[id]}))) for m in gold.marks
    )
    pairs = frozenset(
        TypedPair.of(pair.type, first, second)
        for pair in gold.pairs
        for first, second in product(ids.get(pair.first, ()), ids.get(pair.second, ()))
        if first != second
    )
    while (drawable := frozenset(pair for pair in pairs if any(Work(marks, pairs).lines(pair)))) != pairs:
        pairs = drawable
    return Work(marks, pairs)


def spelled(mark: Mark, vocabularies: ProjectVocabularies) -> str:
    """The mark's ids as a curator types them: with no prefix, where that is understood."""
    bare = "|".join(id.rpartition(":")[2] for id in mark.ids)
    understood = choose(bare, "", (), mark.label, vocabularies).concepts or ()
    return (bare if sorted(understood) == list(mark.ids) else "|".join(mark.ids)) or "-"


def searches(mark: Mark, listed: int, vocabularies: ProjectVocabularies) -> Iterator[str]:
    """The starts of its concept's name that bring it into a list of this length, and are shorter than its id."""
    known = vocabularies.of(mark.label)
    name = known.name(mark.ids[0]).lower() if len(mark.ids) == 1 else ""
    for length in range(_SHORTEST_SEARCH, min(len(name) + 1, len(spelled(mark, vocabularies)))):
        if mark.ids[0] in [candidate.id for candidate in known.search(name[:length], listed)]:
            yield name[:length]
