"""Stacking (Wolpert 1992): what the base models' judgements of a document's pairs say about each pair."""

from dataclasses import dataclass

import numpy as np

from model.relations.features.inputs import PairInputs
from model.relations.features.measures import greatest
from model.relations.features.pairs import Floats, Ints, PairBatch, spread
from model.relations.weights import softmax

# A pair that is less likely than this is no step on a path between two concepts.
_LEAST_STEP = 0.1
_MOST_STEPS = 20


@dataclass(frozen=True, slots=True)
class BaseLogits:
    """Whether each pair of concepts is related, whether each mention pair shows it, and each pair's class."""

    related: Floats
    mention_pairs: Floats
    classes: Floats


class _Graph:
    """The probability that two concepts are related."""

    def __init__(self, batch: PairBatch, related: Floats) -> None:
        self._size = len(batch.concepts)
        self.ends = np.concatenate([batch.first, batch.second])
        self.others = np.concatenate([batch.second, batch.first])
        self.related = np.tile(related, 2)
        keys = self.ends * self._size + self.others
        order = keys.argsort()
        self._keys, self._values = keys[order], self.related[order]

    def through(self, sources: Ints, targets: Ints, weights: np.ndarray | None = None) -> np.ndarray:
        """(2, pairs): for each end of a pair, how related its `targets` are to the other end."""
        order, counts = sources.argsort(kind="stable"), np.bincount(sources, minlength=self._size)
        runs, links = spread(
            (counts.cumsum() - counts)[self.ends], np.minimum(counts, _MOST_STEPS)[self.ends]
        )
        wanted = targets[order[links]] * self._size + self.others[runs]
        places = self._keys.searchsorted(wanted) % len(self._keys)
        values = self._values[places] * (self._keys[places] == wanted)
        values = values if weights is None else values * weights[order[links]]
        return np.bincount(runs, values, len(self.ends)).reshape(2, -1)


def related_inputs(inputs: PairInputs, base: BaseLogits) -> Floats:
    """(pairs, inputs), with the pair's own base logit in front."""
    batch, rivals, related = inputs.batch, inputs.rivals, softmax(base.related)[:, 1]
    graph, (broader, narrower) = _Graph(batch, related), inputs.narrower
    steps = np.flatnonzero(graph.related > _LEAST_STEP)
    one, other = _listed_together(batch)
    company = np.bincount(one, minlength=len(batch.concepts))
    degree = np.bincount(graph.ends, graph.related)[graph.ends].reshape(2, -1)
    pairs = batch.pair_of[inputs.mention_pairs]
    best = greatest(pairs, base.mention_pairs[:, 1] - base.mention_pairs[:, 0], len(batch), -20)
    columns = [
        base.related[:, 1] - base.related[:, 0],
        related,
        *rivals.shortfalls(related),
        *np.log1p(rivals.totals(related)),
        *np.log1p(degree - related),
        np.log1p(graph.through(graph.ends[steps], graph.others[steps], graph.related[steps]).mean(axis=0)),
        *graph.through(broader, narrower),
        *graph.through(narrower, broader),
        *graph.through(one, other, 1 / company[one]),
        *(company[graph.ends] > 0).reshape(2, -1),
        best,
        *rivals.shortfalls(best),
        np.log1p(np.bincount(pairs, softmax(base.mention_pairs)[:, 1])),
        inputs.of_pairs.measures["measures"],
        inputs.stacked,
    ]
    return np.column_stack(columns).astype(np.float32)


def class_inputs(inputs: PairInputs, base: BaseLogits) -> Floats:
    """(pairs, inputs), with the pair's own base logits in front. A concept's relations tend to be of one type."""
    related, classes = softmax(base.related)[:, 1], softmax(base.classes)
    weight = np.array(inputs.rivals.totals(related)) + 0.5
    shares = [(np.array(inputs.rivals.totals(related * own)) / weight).T for own in classes.T]
    return np.column_stack([np.log(classes + 1e-6), related, *shares]).astype(np.float32)


def _listed_together(batch: PairBatch) -> tuple[Ints, Ints]:
    """The concepts of one label that stand side by side, as in "nausea and vomiting", in both orders."""
    concepts, size = batch.concept_of, len(batch.concepts)
    is_near = (np.diff(batch.place) <= 3) & (np.diff(batch.sentence_of) == 0)
    at = np.flatnonzero(is_near & (np.diff(batch.label_of[concepts]) == 0) & (np.diff(concepts) != 0))
    one, other = concepts[at], concepts[at + 1]
    return np.divmod(np.unique(np.concatenate([one * size + other, other * size + one])), size)
