"""A family: the types that were annotated together, and the weights that choose among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from model.relations.features.inputs import PairInputs
from model.relations.features.pairs import Flags, Floats, Join, PairBatch
from model.relations.stacking import BaseLogits, stacked_inputs
from model.relations.weights import Dense, Linear, softmax

IMPOSSIBLE = -30.0  # As a logit.


@dataclass(frozen=True, slots=True, order=True)
class RelationClass:
    """A type, whether it points from a pair's second concept to its first, and the labels that it joins."""

    type: str
    is_backward: bool
    joins: tuple[Join, ...]


def joins_of(classes: Sequence[RelationClass]) -> frozenset[Join]:
    return frozenset(join for own in classes for join in own.joins)


def possible_classes(classes: Sequence[RelationClass], batch: PairBatch) -> Flags:
    """(pairs, classes)"""
    table = np.array([[[(a, b) in own.joins for own in classes] for b in batch.labels] for a in batch.labels])
    possible: Flags = table[batch.label_of[batch.first], batch.label_of[batch.second]]
    return possible


@dataclass(frozen=True, eq=False)
class Adjustment:
    """What documents that came later change in a family's logits. `types` are those that they annotated."""

    types: tuple[str, ...]
    weights: Linear
    from_corrections: bool


@dataclass(frozen=True, eq=False)
class Family:
    """Three linear base models, and two that are stacked on them. `seen` hashes its corpora's texts.

    It also reads the probabilities of the model's first `stacked_on` families, and the effects that the `wording`
    tells of. `signs` has, for each class, how far its examples' sentences told of a rise (1) or a fall (-1).
    """

    classes: tuple[RelationClass, ...]
    related: Linear
    mention_pairs: Linear
    which: Linear
    related_stacked: Dense
    which_stacked: Dense
    stacked_on: int = 0
    from_corrections: bool = False
    seen: frozenset[str] = frozenset()
    adjustments: tuple[Adjustment, ...] = ()
    wording: Linear | None = None
    signs: tuple[float, ...] = ()

    @cached_property
    def types(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(own.type for own in self.classes))

    @cached_property
    def joins(self) -> frozenset[Join]:
        return joins_of(self.classes)

    def judge(self, inputs: PairInputs) -> Floats:
        """(pairs, 1 + classes): the probability of no relation and of each class, before any adjustment."""
        barred = np.where(possible_classes(self.classes, inputs.batch), 0, IMPOSSIBLE)
        base = BaseLogits(
            self.related.logits(inputs.of_pairs),
            self.mention_pairs.logits(inputs.of_mention_pairs),
            self.which.logits(inputs.of_pairs) + barred,
        )
        for_related, for_class = stacked_inputs(inputs, base)
        related = softmax(self.related_stacked.logits(for_related))
        which = softmax(self.which_stacked.logits(for_class) + barred)
        return np.hstack([related[:, :1], related[:, 1:] * which], dtype=np.float32)

    def adjusted(self, inputs: PairInputs, judged: Floats) -> Floats:
        if not self.adjustments:
            return judged
        changes = (adjustment.weights.logits(inputs.of_pairs) for adjustment in self.adjustments)
        return softmax(sum(changes, logarithm(judged)))


def logarithm(probabilities: Floats) -> Floats:
    logits: Floats = np.log(probabilities + np.float32(np.exp(IMPOSSIBLE)))
    return logits
