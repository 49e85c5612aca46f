"""Stacking (Wolpert 1992): what the base models' judgements of a document's pairs say about each pair."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from model.relations.features.inputs import PairInputs
from model.relations.features.measures import greatest
from model.relations.features.pairs import Floats, Ints, PairBatch, spread
from model.relations.weights import softmax

# A pair that is less likely than this is no step on a path between two concepts.
_LEAST_STEP = 0.1
_MOST_STEPS = 20
# So many of the first inputs for whether a pair is related tell of its rivals. The base models have read the rest.
OF_RIVALS = 24


@dataclass(frozen=True, slots=True)
class BaseLogits:
    """Whether each pair of concepts is related, whether each mention pair shows it, and each pair's class."""

    related: Floats
    mention_pairs: Floats
    classes: Floats


class _Graph:
    """The pairs as edges, each in both directions."""

    def __init__(self, batch: PairBatch) -> None:
        self._size = len(batch.concepts)
        self.ends = np.concatenate([batch.first, batch.second])
        self.others = np.concatenate([batch.second, batch.first])
        # A stretch's concepts are numbered together, so its edges fit a square of a flat table.
        sizes = np.bincount(batch.stretch_of)
        self._own = np.arange(self._size) - (sizes.cumsum() - sizes)[batch.stretch_of]
        self._rows = sizes[batch.stretch_of].cumsum() - sizes[batch.stretch_of]
        self._pairs = np.full((sizes**2).sum(), -1)
        self._pairs[self._rows[self.ends] + self._own[self.others]] = np.tile(np.arange(len(batch)), 2)

    def detours(self, sources: Ints, targets: Ints) -> tuple[Ints, Ints, Ints]:
        """Each edge with a link from its end whose target is paired with its other end: the edge, link and pair."""
        order, counts = sources.argsort(kind="stable"), np.bincount(sources, minlength=self._size)
        starts = counts.cumsum() - counts
        edges, links = spread(starts[self.ends], np.minimum(counts, _MOST_STEPS)[self.ends])
        links = order[links]
        pairs = self._pairs[self._rows[targets[links]] + self._own[self.others[edges]]]
        found = np.flatnonzero(pairs >= 0)
        return edges[found], links[found], pairs[found]

    def summed(self, edges: Ints, values: np.ndarray) -> np.ndarray:
        """(2, pairs): for each end of a pair."""
        return np.bincount(edges, values, len(self.ends)).reshape(2, -1)


def stacked_inputs(inputs: PairInputs, base: BaseLogits) -> tuple[Floats, Floats]:
    """(pairs, inputs) for whether a pair is related and for its class, with its own base logits in front.

    New inputs go at the end, where stored models do not look.
    """
    batch, rivals, size = inputs.batch, inputs.rivals, len(inputs.batch)
    related, classes, graph = softmax(base.related)[:, 1], softmax(base.classes), _Graph(batch)
    both, measures = np.tile(related, 2), inputs.of_pairs.measures

    def beside(sources: Ints, targets: Ints) -> np.ndarray:
        edges, _, pairs = graph.detours(sources, targets)
        return graph.summed(edges, related[pairs])

    steps = np.flatnonzero(both > _LEAST_STEP)
    edges, links, far = graph.detours(graph.ends[steps], graph.others[steps])
    near, middles = steps[links] % size, batch.label_of[graph.others[steps[links]]]
    paths = related[near] * related[far]
    one, other = _listed_together(batch)
    company = np.bincount(one, minlength=len(batch.concepts))
    listed, links, siblings = graph.detours(one, other)
    shares = related[siblings] / company[one[links]]
    degree = np.bincount(graph.ends, both)[graph.ends].reshape(2, -1)
    owners = batch.pair_of[inputs.mention_pairs]
    best = greatest(owners, base.mention_pairs[:, 1] - base.mention_pairs[:, 0], size, -20)
    totals = np.array(rivals.totals(related))
    strongest = greatest(edges % size * len(batch.labels) + middles, paths, size * len(batch.labels))
    for_related = [
        base.related[:, 1] - base.related[:, 0],
        related,
        *rivals.shortfalls(related),
        *np.log1p(totals),
        *np.log1p(degree - related),
        np.log1p(graph.summed(edges, paths).mean(axis=0)),
        *beside(*inputs.narrower),
        *beside(*inputs.narrower[::-1]),
        *graph.summed(listed, shares),
        *(company[graph.ends] > 0).reshape(2, -1),
        best,
        *rivals.shortfalls(best),
        np.log1p(np.bincount(owners, softmax(base.mention_pairs)[:, 1])),
        measures["measures"],
        inputs.stacked,
        strongest.reshape(size, -1),
        measures["statements"],
        measures["wording"],
    ]
    # A concept's relations tend to be of one type.
    alike = [(np.array(rivals.totals(related * own)) / (totals + 0.5)).T for own in classes.T]
    return _table(for_related, size), _table([np.log(classes + 1e-6), related, *alike], size)


def _table(parts: Sequence[np.ndarray], size: int) -> Floats:
    return np.concatenate([part.reshape(size, part.size // size).T for part in parts], dtype=np.float32).T


def _listed_together(batch: PairBatch) -> tuple[Ints, Ints]:
    """The concepts of one label that stand side by side, as in "nausea and vomiting", in both orders."""
    concepts, size = batch.concept_of, len(batch.concepts)
    is_near = (np.diff(batch.place) <= 3) & (np.diff(batch.sentence_of) == 0)
    at = np.flatnonzero(is_near & (np.diff(batch.label_of[concepts]) == 0) & (np.diff(concepts) != 0))
    one, other = concepts[at], concepts[at + 1]
    return np.divmod(np.unique(np.concatenate([one * size + other, other * size + one])), size)
