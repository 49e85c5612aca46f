"""One label's annotated mentions, with the number of documents that link each in each way."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations

from corpora.text.term_keys import NameKey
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
    def by_word(self) -> Mapping[str, Mapping[ConceptSet, float]]:
        """For each word, the commonest concepts of the mentions that have it, and their shares of those."""
        votes: defaultdict[str, Counter[ConceptSet]] = defaultdict(Counter)
        for key, links in self._by_key.items():
            for word in key:
                votes[word].update(links.keys())
        return {word: _shares(links, 6) for word, links in votes.items()}

    @cached_property
    def rivals(self) -> Mapping[ConceptSet, Counter[ConceptSet]]:
        """For each concept, those that annotators also gave to its mentions, and to how many of them."""
        rivals: defaultdict[ConceptSet, Counter[ConceptSet]] = defaultdict(Counter)
        for key, links in self._by_key.items():
            # Concepts that share a short form have nothing else in common.
            for first, second in permutations(links, 2) if len("".join(key)) > 5 else ():
                rivals[first][second] += 1
        return dict(rivals)

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(NameIndex.pack([list(dict.fromkeys(text for text, _ in self.counts))]))

    @cached_property
    def uses(self) -> Counter[ConceptSet]:
        uses: Counter[ConceptSet] = Counter()
        for (_, concepts), count in self.counts.items():
            uses[concepts] += count
        return uses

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


def _shares(links: Counter[ConceptSet], most: int) -> Mapping[ConceptSet, float]:
    total = links.total() + 1
    return {concepts: count / total for concepts, count in links.most_common(most)}
