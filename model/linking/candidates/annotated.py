"""One label's annotated mentions, with the number of documents that link each in each way."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations

import numpy as np

from corpora.text.term_keys import NameKey
from model.vocabularies.arrays import Array, spread
from model.vocabularies.name_index import NameIndex
from model.vocabularies.word_order import parts_of
from model.vocabularies.word_synonyms import WordSynonyms

ConceptSet = tuple[str, ...]  # The sorted ids that a mention stands for: usually one.
MentionCounts = Mapping[tuple[str, ConceptSet], int]


@dataclass(frozen=True, eq=False)
class AnnotatedMentions:
    counts: MentionCounts = field(default_factory=dict)
    word_synonyms: WordSynonyms = field(default_factory=dict)
    # For a gene that no vocabulary lists, the species of the texts in which it was annotated.
    species: Mapping[str, str] = field(default_factory=dict)
    # Corrections, oldest first. The last that fits a text's species has the last word on its mention.
    decisions: Sequence[tuple[str, ConceptSet]] = ()

    @cached_property
    def decided(self) -> Mapping[NameKey, Sequence[ConceptSet]]:
        decided = defaultdict(list)
        for mention, concepts in self.decisions:
            decided[parts_of(mention).key].append(concepts)
        return dict(decided)

    def links(self, mention: str) -> Mapping[ConceptSet, int]:
        """How this mention was linked, in any of its spellings."""
        return self._by_key.get(parts_of(mention).key, {})

    @cached_property
    def _by_key(self) -> Mapping[NameKey, Counter[ConceptSet]]:
        links: defaultdict[NameKey, Counter[ConceptSet]] = defaultdict(Counter)
        for (text, concepts), count in self.counts.items():
            links[parts_of(text).key][concepts] += count
        return links

    @cached_property
    def sets(self) -> Counter[ConceptSet]:
        """How often each was annotated. Below, a set is known by its place here."""
        uses: Counter[ConceptSet] = Counter()
        for (_, concepts), count in self.counts.items():
            uses[concepts] += count
        return uses

    @cached_property
    def _places(self) -> Mapping[ConceptSet, int]:
        return {concepts: place for place, concepts in enumerate(self.sets)}

    @cached_property
    def rivals(self) -> Counter[tuple[int, int]]:
        """For two sets, the number of mentions to which annotators gave both."""
        # Concepts that share a short form have nothing else in common.
        shared = (links for key, links in self._by_key.items() if len(links) > 1 and len("".join(key)) > 5)
        return Counter(
            pair for links in shared for pair in permutations(map(self._places.__getitem__, links), 2)
        )

    @cached_property
    def _spellings(self) -> list[str]:
        return list(dict.fromkeys(text for text, _ in self.counts))

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(NameIndex.pack([self._spellings]))

    @cached_property
    def _links(self) -> Array:
        """(4, links): a row of the index, and what `links_at` gives of it."""
        rows = [
            (row, self._places[concepts], count, sum(links.values()))
            for row, links in enumerate(map(self.links, self._spellings))
            for concepts, count in links.items()
        ]
        return np.ascontiguousarray(np.array(rows, np.int64).reshape(-1, 4).T)

    def links_at(self, rows: Array) -> tuple[Array, Array, Array, Array]:
        """For each link of these rows: the row's place among them, the set, its documents, and the row's."""
        starts = self._links[0].searchsorted(rows)
        owners, links = spread(starts, self._links[0].searchsorted(rows, "right") - starts)
        _, sets, documents, of_documents = self._links[:, links]
        return owners, sets, documents, of_documents

    @cached_property
    def names(self) -> Mapping[str, list[str]]:
        """Each concept's mentions, the commonest first. Short forms in capitals come last."""
        names = defaultdict(list)
        for (text, concepts), _ in sorted(
            self.counts.items(), key=lambda item: (item[0][0].isupper(), -item[1])
        ):
            if len(concepts) == 1:
                names[concepts[0]].append(text)
        return dict(names)
