"""The sparse cues of a pair, as hashes: the words of its mention pairs, and what is said of each concept."""

from dataclasses import dataclass
from itertools import chain, product

import numpy as np

from model.relations.features.hierarchy import ancestor_codes, id_codes
from model.relations.features.pairs import Flags, Ints, PairBatch, spread

BUCKETS = 2**20
# The mention pairs whose words are read, and how many words between two mentions are.
_MOST_MENTION_PAIRS, _MOST_BETWEEN = 4, 24
_GAPS = np.array([1, 2, 3, 4, 6, 9, 14, 22, 35])


def mixed(*parts: Ints | Flags | int) -> Ints:
    """One hash of several numbers. Overflow is meant."""
    value = np.zeros(1, np.int64)
    for part in parts:
        value = value ^ part
        value *= 0x2545F4914F6CDD1D
        value += 1
    return value


@dataclass(frozen=True, slots=True)
class Cues:
    """Row `i` has the cues `buckets[edges[i]:edges[i + 1]]`, which are distinct."""

    edges: Ints
    buckets: Ints

    @property
    def size(self) -> int:
        return len(self.edges) - 1

    @property
    def rows(self) -> Ints:
        """That of each cue."""
        return np.arange(self.size).repeat(np.diff(self.edges))

    @classmethod
    def of(cls, parts: list[tuple[Ints, Ints]], size: int) -> "Cues":
        """From rows, each with the hash of one cue."""
        rows, hashes = (np.concatenate(side) for side in zip(*parts, strict=True))
        return cls._distinct(rows, (hashes >> 40) & (BUCKETS - 1), size)

    @classmethod
    def _distinct(cls, rows: Ints, buckets: Ints, size: int) -> "Cues":
        from model.relations.features.sums import distinct

        return cls(*distinct(rows, buckets, size))

    def joined(self, groups: Ints, size: int) -> "Cues":
        """A row for each group of rows, with all of their cues."""
        return Cues._distinct(groups.repeat(np.diff(self.edges)), self.buckets, size)

    def crossed(self, rows: Ints, kinds: Ints) -> tuple["Cues", Ints]:
        """These rows with other cues for each kind, and where each of them now is. Repeats share a row."""
        _, firsts, places = np.unique(mixed(rows, kinds), return_index=True, return_inverse=True)
        counts = np.diff(self.edges)[rows[firsts]]
        runs, cues = spread(self.edges[rows[firsts]], counts)
        buckets = (self.buckets[cues] + kinds[firsts][runs]) & (BUCKETS - 1)
        return Cues(np.append(0, counts.cumsum()), buckets), places


def nearest_mention_pairs(batch: PairBatch) -> Ints:
    """The nearest mention pair of each pair, and its next few within a sentence."""
    rank = np.arange(len(batch.pair_of)) - batch.nearest[batch.pair_of]
    return np.flatnonzero((rank == 0) | ((batch.apart == 0) & (rank < _MOST_MENTION_PAIRS)))


def mention_pair_cues(batch: PairBatch, mention_pairs: Ints) -> Cues:
    """A row for each of these mention pairs."""
    pairs, rows = batch.pair_of[mention_pairs], np.arange(len(mention_pairs))
    labels = mixed(batch.label_codes[batch.first[pairs]], batch.label_codes[batch.second[pairs]])
    order = mixed(labels, batch.forward[mention_pairs])
    apart, gap = np.minimum(batch.apart[mention_pairs], 3), batch.gap[mention_pairs]
    crowd = np.minimum(batch.later[mention_pairs] - batch.earlier[mention_pairs], 5)
    parts = [
        (rows, mixed(1, labels, apart)),
        (rows, mixed(2, order, apart > 0, _GAPS.searchsorted(gap))),
        (rows, mixed(3, order, apart > 0, crowd)),
    ]
    near = np.flatnonzero(apart == 0)
    earlier, later = batch.earlier[mention_pairs[near]], batch.later[mention_pairs[near]]
    start, end = batch.place[earlier], batch.place[later]
    labels, order, words = labels[near], order[near], batch.masked
    runs, places = spread(start + 1, np.clip(end - start - 1, 0, _MOST_BETWEEN))
    parts += [
        (near[runs], mixed(4, words[places])),
        (near[runs], mixed(5, order[runs], words[places])),
        (near[runs], mixed(6, words[places], words[places + 1])),
    ]
    for kind, (anchor, step) in enumerate(product((earlier, later), (-1, 1))):
        beside = [own[anchor] for own in batch.beside[step]]
        parts += [(near, mixed(10 + kind, beside[0])), (near, mixed(20 + kind, order, beside[0]))]
        parts += [(near, mixed(30 + kind, word)) for word in beside[1:]]
    return Cues.of(parts, len(mention_pairs))


def concept_cues(batch: PairBatch) -> Cues:
    """A row for each concept: its id and ancestors, its own words, and the words beside its mentions."""
    rows, labels = np.arange(len(batch.concepts)), batch.label_codes
    ancestors = [ancestor_codes(concept.id, concept.label) for concept in batch.concepts]
    mentions, tokens = spread(batch.starts, batch.ends - batch.starts)
    owners = batch.concept_of
    parts = [
        (rows, mixed(40, id_codes(batch))),
        (rows.repeat(list(map(len, ancestors))), mixed(40, np.fromiter(chain(*ancestors), np.int64))),
        (owners[mentions], mixed(41, labels[owners[mentions]], batch.words.codes[tokens])),
    ]
    for step, beside in batch.beside.items():
        parts += [(owners, mixed(42, step, labels[owners], *beside[:count])) for count in (1, 2)]
        parts += [(owners, mixed(43, step, word)) for word in beside]
    return Cues.of(parts, len(rows))


def document_cues(batch: PairBatch) -> Cues:
    """A row for each document: its words."""
    firsts = batch.words.first_sentences
    documents = np.arange(len(firsts) - 1).repeat(np.diff(firsts))[batch.words.sentences]
    return Cues.of([(documents, mixed(50, batch.words.codes))], len(firsts) - 1)
