"""The dense measures of a pair: distances, counts and places, and how it ranks among the document's others."""

from collections import defaultdict

import numpy as np

from model.relations.features.hierarchy import ancestor_codes, id_codes
from model.relations.features.pairs import Floats, Ints, PairBatch

Numbers = np.ndarray


def greatest(groups: Ints, values: Numbers, size: int, least: float = 0) -> Floats:
    """The greatest value of each of `size` groups."""
    found = np.full(size, least, np.float32)
    np.maximum.at(found, groups, values.astype(np.float32))
    return found


class Rivals:
    """Compares a pair with the others that join one of its concepts to the same label, and with the document's."""

    def __init__(self, batch: PairBatch) -> None:
        count, first, second = len(batch.labels), batch.first, batch.second
        labels = batch.label_of
        self._sides = np.concatenate([first * count + labels[second], second * count + labels[first]])
        self._kinds = (batch.stretch_of[first] * count + labels[first]) * count + labels[second]
        self._size = len(batch.concepts) * count

    def shortfalls(self, values: Numbers) -> list[Numbers]:
        """How far below the best each pair is, for each of its concepts and for its labels."""
        least = float(values.min())
        sides = greatest(self._sides, np.tile(values, 2), self._size, least)[self._sides].reshape(2, -1)
        kinds = greatest(self._kinds, values, self._kinds.max() + 1, least)[self._kinds]
        return [sides[0] - values, sides[1] - values, kinds - values]

    def totals(self, values: Numbers) -> list[Numbers]:
        """The sums over each pair's rivals, without its own."""
        sides = np.bincount(self._sides, np.tile(values, 2))[self._sides].reshape(2, -1)
        return [sides[0] - values, sides[1] - values, np.bincount(self._kinds, values)[self._kinds] - values]


def concept_measures(batch: PairBatch) -> Floats:
    """(concepts, measures)"""
    size, owners, documents = len(batch.concepts), batch.concept_of, batch.stretch_of
    firsts = batch.words.first_sentences
    length = np.diff(firsts)[documents]
    sentence = batch.sentence_of - firsts[documents[owners]]
    count = np.bincount(owners, minlength=size)
    earliest, latest = -greatest(owners, -sentence, size, -1e6), greatest(owners, sentence, size)
    peers = documents * len(batch.labels) + batch.label_of
    # The concepts of a document are numbered in the order of their first mentions.
    order = np.argsort(peers, kind="stable")
    arrival = np.empty(size)
    arrival[order] = np.arange(size) - peers[order].searchsorted(peers[order])
    in_title = earliest == 0
    columns = [
        np.log(count),
        count / np.bincount(peers, count)[peers],
        count / greatest(peers, count, peers.max() + 1)[peers],
        np.log(np.bincount(peers)[peers]),
        np.log1p(arrival),
        in_title,
        np.log1p(np.bincount(peers, in_title)[peers] - in_title),
        earliest / length,
        np.log1p(earliest),
        (latest + 1) / length,
        np.log(length - latest),
        np.log1p(np.bincount(owners, sentence >= length[owners] / 2, size)),
        np.bincount(owners, batch.id_counts > 1, size) / count,
        np.log(np.bincount(owners, batch.ends - batch.starts, size) / count),
        np.log1p([len(ancestor_codes(concept.id, concept.label)) for concept in batch.concepts]),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def narrower_concepts(batch: PairBatch) -> tuple[Ints, Ints]:
    """Each concept with each of its document's that is more specific: below it in MeSH, or with a longer name."""
    peers = defaultdict(list)
    ids, stretches = id_codes(batch).tolist(), batch.stretch_of.tolist()
    for number, (concept, own, stretch) in enumerate(zip(batch.concepts, ids, stretches, strict=True)):
        above = ancestor_codes(concept.id, concept.label)
        peers[stretch, concept.label].append((number, own, above, concept.name))
    found = [
        (broad, narrow)
        for members in peers.values()
        for broad, own, _, name in members
        for narrow, _, above, longer in members
        if own in above or (name in longer and name != longer)
    ]
    broader, narrower = np.array(found, np.int64).reshape(-1, 2).T
    return broader, narrower


def pair_measures(batch: PairBatch, rivals: Rivals, narrower: tuple[Ints, Ints]) -> Floats:
    """(pairs, measures)"""
    size, pairs, nearest, first, second = len(batch), batch.pair_of, batch.nearest, batch.first, batch.second
    together, firsts = batch.apart == 0, batch.words.first_sentences
    documents = batch.stretch_of[first][pairs]
    sentence = batch.sentence_of[batch.later]
    is_adjacent = together & (batch.later - batch.earlier == 1)
    shared, neighbouring, adjacent, close, forward, in_title, at_end = (
        np.log1p(np.bincount(pairs[flags], minlength=size))
        for flags in (
            together,
            batch.apart == 1,
            is_adjacent,
            together & (batch.gap <= 4),
            together & batch.forward,
            sentence == firsts[documents],
            together & (sentence >= firsts[documents + 1] - 2),
        )
    )
    concepts = concept_measures(batch)
    kin = [np.bincount(side, minlength=len(concepts)) > 0 for side in narrower]
    concepts = np.column_stack([concepts, *kin])
    closeness = -np.log1p(batch.gap[nearest])
    columns = [
        *(shared, neighbouring, adjacent, close, forward, in_title, at_end, closeness),
        np.log1p(batch.apart[nearest]),
        np.log(batch.later[nearest] - batch.earlier[nearest]),
        batch.forward[nearest],
        shared - concepts[first, 0],
        shared - concepts[second, 0],
        np.log(np.diff(firsts)[batch.stretch_of[first]]),
        batch.label_of[first] == batch.label_of[second],
        *rivals.shortfalls(shared),
        *rivals.shortfalls(closeness),
        *np.log1p(rivals.totals(np.sign(shared))),
    ]
    labels = np.eye(len(batch.labels))[batch.label_of]
    both = [side[ends] for side in (concepts, labels) for ends in (first, second)]
    return np.column_stack([*columns, *both]).astype(np.float32)
