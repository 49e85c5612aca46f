"""All that is known of one label's concepts, over its vocabularies and its annotated mentions together."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from corpora.document import Candidate
from corpora.text.term_keys import name_words
from model.linking.candidates.annotated import AnnotatedMentions, ConceptSet
from model.linking.candidates.ranking import MOST_CANDIDATES, Ranking
from model.linking.candidates.remembered import Remembered
from model.linking.candidates.species import with_species
from model.vocabularies.arrays import Array, Outlines, Strings
from model.vocabularies.lookup import LabelVocabularies
from model.vocabularies.name_index import NameIndex, NameQueries
from model.vocabularies.numbering import numbering_of
from model.vocabularies.vocabulary import Vocabulary


class Uses(NamedTuple):
    """What names of one source stand for. A name that was annotated in several ways has several rows."""

    names: Array  # The place of each among the names that were asked about.
    concepts: Array
    place: Array  # Among its concept's names in a vocabulary, or -1 for an annotated mention,
    documents: Array  # which so many documents linked so,
    of_documents: Array  # of so many that linked it.


class Hits(NamedTuple):
    """The known names that are the same as the queries, with the fields of `Uses`."""

    queries: Array
    concepts: Array
    place: Array
    documents: Array
    of_documents: Array
    source: Array
    by_key: Array  # Or else only its letters and digits are the same.
    found: Outlines
    asked: Outlines


class KnownConcepts:
    """Concepts have numbers: the listed ones, then those that were only annotated, and then sets of several."""

    def __init__(self, vocabularies: Sequence[Vocabulary], annotated: Sequence[AnnotatedMentions]) -> None:
        self._lookup = LabelVocabularies(vocabularies)
        self.listed = tuple(
            each for each in self._lookup.vocabularies if each.shapes and not each.from_mentions
        )
        self.annotated = [each for each in annotated if each.counts]
        self.sources: list[Vocabulary | AnnotatedMentions] = [*self.listed, *self.annotated]
        self.has_species = any(each.species for each in vocabularies) or any(e.species for e in annotated)
        self.numbering = numbering_of(self.listed)
        cached = lru_cache(maxsize=5000)
        self.current, self.links, self.words_of = (
            cached(self._current),
            cached(self._links),
            cached(self._words_of),
        )
        self.species_of, self._shown = cached(self._species_of), Remembered(self._names_to_show, 40_000)
        self._sets: list[tuple[int, ...]] = []
        self._set_numbers: dict[tuple[int, ...], int] = {}
        self._lock = threading.Lock()

    @cached_property
    def indexes(self) -> list[NameIndex]:
        return [source.index for source in self.sources]

    @cached_property
    def _annotated_ids(self) -> tuple[dict[str, int], list[str]]:
        """The number of each id that was annotated, and those of the current ids that no vocabulary lists."""
        ids = sorted({id for each in self.annotated for concepts in each.sets for id in concepts})
        numbers = dict(zip(ids, self.numbering.numbers(Strings.of(ids)).tolist(), strict=True))
        current = {id: self._lookup.current(id) for id, number in numbers.items() if number < 0}
        listed = self.numbering.numbers(Strings.of(current.values())).tolist()
        unlisted: dict[str, int] = {}
        for (old, id), number in zip(current.items(), listed, strict=True):
            numbers[old] = (
                number if number >= 0 else unlisted.setdefault(id, self.numbering.size + len(unlisted))
            )
        return numbers, list(unlisted)

    @property
    def unlisted(self) -> list[str]:
        return self._annotated_ids[1]

    @cached_property
    def size(self) -> int:
        """The first number that stands for several ids."""
        return int(self.numbering.size) + len(self.unlisted)

    def joined(self, numbers: Iterable[int]) -> int:
        """The number of all these concepts together."""
        if len(parts := tuple(sorted(set(chain(*map(self.parts, numbers)))))) == 1:
            return parts[0]
        with self._lock:
            if parts not in self._set_numbers:
                self._set_numbers[parts] = self.size + len(self._sets)
                self._sets.append(parts)
        return self._set_numbers[parts]

    def parts(self, number: int) -> tuple[int, ...]:
        return (number,) if number < self.size else self._sets[number - self.size]

    @cached_property
    def numbers_of_sets(self) -> list[Array]:
        """For each source of annotated mentions, the numbers of its `sets`."""
        number = self._annotated_ids[0].__getitem__
        return [
            np.array(
                [self.joined(map(number, ids)) if ids[1:] else number(ids[0]) for ids in each.sets], np.int64
            )
            for each in self.annotated
        ]

    def uses(self, numbers_of_sets: Sequence[Array]) -> Array:
        """How often each concept was annotated, if the sets have these numbers. The last entry is for any other."""
        uses = np.zeros(max((numbers.max() for numbers in numbers_of_sets), default=0) + 2, np.float32)
        for each, numbers in zip(self.annotated, numbers_of_sets, strict=True):
            np.add.at(uses, numbers, np.array(list(each.sets.values()), np.float32))
        return uses

    def ids(self, numbers: Array) -> list[str]:
        """Empty for a set of several."""
        ids, first = self.numbering.ids(numbers), self.numbering.size
        for at in ((numbers >= first) & (numbers < self.size)).nonzero()[0].tolist():
            ids[at] = self.unlisted[numbers[at] - first]
        return ids

    def sets(self, numbers: Array) -> list[ConceptSet]:
        sets: list[ConceptSet] = list(zip(self.ids(numbers)))
        for at in (numbers >= self.size).nonzero()[0].tolist():
            sets[at] = tuple(sorted(self.ids(np.array(self.parts(numbers[at])))))
        return sets

    def stood_for(self, source: int, rows: Array) -> Uses:
        """For rows of a source's index."""
        if source < len(self.listed):
            concepts, places = self.numbering.owners(source, rows)
            own = (concepts >= 0).nonzero()[0]
            return Uses(own, concepts[own], places[own], np.zeros(len(own)), np.zeros(len(own)))
        owners, sets, documents, of_documents = self.annotated[source - len(self.listed)].links_at(rows)
        concepts = self.numbers_of_sets[source - len(self.listed)][sets]
        return Uses(owners, concepts, np.full(len(owners), -1), documents, of_documents)

    def hits(self, names: Sequence[str]) -> Hits:
        """In the order of the queries."""
        queries, columns = NameQueries(names), [np.zeros((7 + len(Outlines._fields), 0), np.int64)]
        for source, index in enumerate(self.indexes):
            asked, rows, by_key, outlines = index.named(queries)
            own, *uses = self.stood_for(source, rows)
            fields = [asked[own], *uses, np.full(len(own), source), by_key[own], *outlines.at(own)]
            columns.append(np.array(fields, np.int64))
        table = np.concatenate(columns, axis=1)
        table = table[:, table[0].argsort(kind="stable")]
        return Hits(*table[:6], table[6] > 0, Outlines(*table[7:]), queries.outlines.at(table[0]))  # type: ignore[call-arg]

    def name(self, concept: str) -> str:
        """A vocabulary's name for a concept, or else its commonest mention."""
        return self._lookup.name(concept) or next(
            (each.names[concept][0] for each in self.annotated if concept in each.names), ""
        )

    def candidate(self, concept: str, score: float | None = None) -> Candidate:
        return Candidate(concept, self._shown(concept), score)

    def offers(self, rankings: Sequence[Ranking]) -> Iterator[tuple[Candidate, ...]]:
        """Each ranking's best ids, with their names."""
        offered = []
        for ranking in rankings:
            scores: dict[str, float] = {}
            for concepts, probability in ranking[: MOST_CANDIDATES + 2]:
                for concept in concepts:
                    scores.setdefault(concept, probability)
            offered.append(list(scores.items())[: max(MOST_CANDIDATES, len(ranking[0][0]) if ranking else 0)])
        names = self._shown.all([id for own in offered for id, _ in own])
        return (tuple([Candidate(id, names[id], round(score, 4)) for id, score in own]) for own in offered)

    def _names_to_show(self, ids: list[str]) -> Iterator[str]:
        numbers = self.numbering.numbers(Strings.of(ids))
        species = self.numbering.genes.species_of(numbers) if self.has_species else [""] * len(ids)
        for id, name, own in zip(ids, self.numbering.names(numbers), species, strict=True):
            yield with_species(name, own) if name else with_species(self.name(id), self.species_of(id))

    def _words_of(self, concept: str) -> frozenset[str]:
        """Those of all its names and mentions."""
        names = [name for each in self.listed for name in each.names(concept)]
        names += [name for each in self.annotated for name in each.names.get(concept, ())]
        return frozenset(name_words(" ".join(names)))

    def _species_of(self, concept: str) -> str:
        """Empty unless it is a gene whose species is known."""
        if not self.has_species:
            return ""
        annotated = (each.species[concept] for each in self.annotated if concept in each.species)
        return self._lookup.species(concept) or next(annotated, "")

    def _current(self, concepts: ConceptSet) -> ConceptSet:
        return tuple(sorted(set(map(self._lookup.current, concepts))))

    def _links(self, mention: str) -> Counter[ConceptSet]:
        links: Counter[ConceptSet] = Counter()
        for each in self.annotated:
            for concepts, count in each.links(mention).items():
                links[self.current(concepts)] += count
        return links
