"""The sparse cues of a pair, as hashes: the words of its mention pairs, and what is said of each concept."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from model.relations.features.hierarchy import ancestor_codes, id_codes
from model.relations.features.pairs import Flags, Ints, PairBatch, spread

BUCKETS = 2**20
# The mention pairs whose words are read, and how many words between two mentions are.
_MOST_MENTION_PAIRS, _MOST_BETWEEN = 4, 24
_AROUND = 3
_GAPS = np.array([1, 2, 3, 4, 6, 9, 14, 22, 35])


def mixed(*parts: Ints | Flags | int) -> Ints:
    """One hash of several numbers. Overflow is meant."""
    value = np.zeros(1, np.int64)
    for part in parts:
        value = (value ^ part) * 0x2545F4914F6CDD1D + 1
    return value


@dataclass(frozen=True, slots=True)
class Cues:
    """Row `rows[i]` of `size` has the cue `buckets[i]`. Each row's cues are distinct and lie together."""

    rows: Ints
    buckets: Ints
    size: int

    @classmethod
    def of(cls, parts: list[tuple[Ints, Ints]], size: int) -> "Cues":
        """From rows, each with the hash of one cue."""
        return cls._distinct(
            np.concatenate([rows * BUCKETS + (hash >> 40) % BUCKETS for rows, hash in parts]), size
        )

    @classmethod
    def _distinct(cls, keys: Ints, size: int) -> "Cues":
        keys = np.sort(keys)
        return cls(*np.divmod(keys[np.diff(keys, prepend=-1) > 0], BUCKETS), size)

    def joined(self, groups: Ints, size: int) -> "Cues":
        """A row for each group of rows, with all of their cues."""
        return Cues._distinct(groups[self.rows] * BUCKETS + self.buckets, size)

    def crossed(self, rows: Ints, kinds: Ints) -> tuple["Cues", Ints]:
        """These rows with other cues for each kind, and where each of them now is. Repeats share a row."""
        _, firsts, places = np.unique(mixed(rows, kinds), return_index=True, return_inverse=True)
        edges = self.rows.searchsorted(np.arange(self.size + 1))
        runs, cues = spread(edges[rows[firsts]], np.diff(edges)[rows[firsts]])
        return Cues(runs, (self.buckets[cues] + kinds[firsts][runs]) % BUCKETS, len(firsts)), places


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
    start, end = (
        batch.place[batch.earlier[mention_pairs[near]]],
        batch.place[batch.later[mention_pairs[near]]],
    )
    labels, order, words = labels[near], order[near], batch.masked
    runs, places = spread(start + 1, np.clip(end - start - 1, 0, _MOST_BETWEEN))
    parts += [
        (near[runs], mixed(4, words[places])),
        (near[runs], mixed(5, order[runs], words[places])),
        (near[runs], mixed(6, words[places], words[places + 1])),
    ]
    for kind, (anchor, step) in enumerate(((start, -1), (start, 1), (end, -1), (end, 1))):
        beside = [_beside(batch, anchor, step * distance) for distance in range(1, _AROUND + 1)]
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
    for step in (-1, 1):
        beside = [_beside(batch, batch.place, step * distance) for distance in range(1, _AROUND + 1)]
        parts += [(owners, mixed(42, step, labels[owners], *beside[:count])) for count in (1, 2)]
        parts += [(owners, mixed(43, step, word)) for word in beside]
    return Cues.of(parts, len(rows))


def document_cues(batch: PairBatch) -> Cues:
    """A row for each document: its words."""
    firsts = batch.words.first_sentences
    documents = np.arange(len(firsts) - 1).repeat(np.diff(firsts))[batch.words.sentences]
    return Cues.of([(documents, mixed(50, batch.words.codes))], len(firsts) - 1)


def _beside(batch: PairBatch, places: Ints, step: int) -> Ints:
    """The word so far from each place, or 0 outside its sentence."""
    there = np.clip(places + step, 0, len(batch.masked) - 1)
    inside = (batch.masked_sentences[there] == batch.masked_sentences[places]) & (there == places + step)
    return np.where(inside, batch.masked[there], 0)
