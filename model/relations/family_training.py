"""Learning one family's weights, or an adjustment to them, from documents that annotate its types."""

from collections.abc import Callable, Sequence

import numpy as np

from corpora.document import Document
from corpora.relations import TypedPair, annotated_types, typed_pairs, undecided_pairs
from model.relations.family import IMPOSSIBLE, Family, RelationClass, logarithm, possible_classes
from model.relations.features.inputs import Examples, PairInputs
from model.relations.features.pairs import Flags, Floats, Ints, PairBatch
from model.relations.fitting import LinearFit, refit, with_networks
from model.relations.stacking import BaseLogits, class_inputs, related_inputs
from model.relations.weights import Linear, softmax

_FOLDS = 4
# With fewer relations than this, the stacked model is linear.
_LARGE = 400

# How much each part of the inputs counts: the spread of the prior on its weights.
_USUAL = {"words": 0.8, "join": 1.0, "pair": 0.8, "measures": 0.11, "polarity": 0.02, "stacked": 0.15}
# Some types depend far more than others on which concepts a pair has. The best of these is taken.
RELATED = tuple(_USUAL | {"concepts": scale, "concepts in join": scale} for scale in (0.3, 0.6))
# A narrow type, such as Treats, is told mostly by its wording. Few examples do not show that by themselves.
_WORDING = RELATED[1] | {"words": 2.0, "measures": 0.08, "polarity": 0.1, "stacked": 0.3}
_MENTION_PAIRS = {"words": 0.8}
WHICH = {
    "words": 1.9,
    "concepts": 0.9,
    "concepts in join": 0.9,
    "join": 2.0,
    "pair": 0.5,
    "topic": 1.3,
    "measures": 0.03,
    "polarity": 0.1,
    "stacked": 0.15,
}
_ADJUSTMENT = {"words": 0.8, "concepts": 0.4, "join": 0.7, "pair": 1.0, "measures": 0.03, "polarity": 0.03}
_STACKED = 0.1


def right_classes(classes: Sequence[RelationClass], batch: PairBatch, documents: Sequence[Document]) -> Flags:
    """(pairs, 1 + classes): what each pair may be, where the first is no relation.

    A pair with no relation may still be of any type that its document does not annotate.
    """
    stated = [(typed_pairs(d), annotated_types(d), undecided_pairs(d)) for d in documents]
    related = [{pair.ends for pair in pairs} for pairs, _, _ in stated]
    unknown = np.array([[True, *(own.type not in types for own in classes)] for _, types, _ in stated])
    right: Flags = unknown[batch.document_of[batch.first]]
    possible = possible_classes(classes, batch)
    for row, (first, second) in enumerate(zip(batch.first.tolist(), batch.second.tolist(), strict=True)):
        number, ids = batch.concepts[first].document, (batch.concepts[first].id, batch.concepts[second].id)
        if (ends := (min(ids), max(ids))) in related[number]:
            pairs, types, undecided = stated[number]
            rules = documents[number].relation_rules
            forward, backward = ids, (ids[1], ids[0])
            drawn = [TypedPair.of(c.type, *(backward if c.is_backward else forward), rules) for c in classes]
            held = possible[row] & [pair in pairs and pair.type in types for pair in drawn]
            if held.any() or ends in undecided:
                right[row] = [False, *held] if held.any() else True
    return right


def train_family(
    classes: tuple[RelationClass, ...], inputs: PairInputs, right: Flags, seed: int, tick: Callable[[], None]
) -> Family:
    """The stacked models learn from base models that had not seen the pair's document, and so are calibrated."""
    batch, pairs = inputs.batch, inputs.of_pairs
    is_related = ~right[:, 0]
    decided = is_related | ~right.all(axis=1)
    related_or_not = np.column_stack([~is_related, is_related])
    barred = np.where(possible_classes(classes, batch), 0, IMPOSSIBLE)
    # Documents with relations come first, so that each fold has its share of them.
    documents = batch.document_of[batch.first]
    folds = ((np.bincount(documents, is_related) == 0).argsort(kind="stable").argsort() % _FOLDS)[documents]

    def unseen(fit: LinearFit, examples: Examples, folds: Ints, usable: Flags) -> Floats:
        tick()
        models = (fit.on(np.flatnonzero(usable & (folds != fold))) for fold in range(_FOLDS))
        logits: Floats = np.choose(folds[:, None], [model.logits(examples) for model in models])
        return logits

    is_large = min(is_related.sum(), (decided & ~is_related).sum()) >= _LARGE
    fits = [
        LinearFit(pairs, scales, related_or_not) for scales in (RELATED if is_large else (*RELATED, _WORDING))
    ]
    related, related_logits = max(
        ((fit, unseen(fit, pairs, folds, decided)) for fit in fits),
        key=lambda tried: float(logarithm(softmax(tried[1])[decided][related_or_not[decided]]).sum()),
    )
    owners = batch.pair_of[inputs.mention_pairs]
    mention_pairs = LinearFit(inputs.of_mention_pairs, _MENTION_PAIRS, related_or_not[owners])
    which = LinearFit(pairs, WHICH if len(classes) > 1 else {}, right[:, 1:], barred)
    base = BaseLogits(
        related_logits,
        unseen(mention_pairs, inputs.of_mention_pairs, folds[owners], decided[owners]),
        unseen(which, pairs, folds, is_related) + barred,
    )
    tick()
    given = related_inputs(inputs, base)[decided]
    base_logit = np.eye(given.shape[1], 2, 1, np.float32)
    related_stacked = refit(given, base_logit, related_or_not[decided], _STACKED)
    if is_large:
        related_stacked = with_networks(related_stacked, given, is_related[decided], seed)
    given = class_inputs(inputs, base)[is_related]
    base_logits = np.eye(given.shape[1], len(classes), dtype=np.float32)
    return Family(
        classes,
        related.on(np.flatnonzero(decided)),
        mention_pairs.on(np.flatnonzero(decided[owners])),
        which.on(np.flatnonzero(is_related)),
        related_stacked,
        refit(given, base_logits, right[is_related, 1:], _STACKED, barred[is_related]),
    )


def train_adjustment(inputs: PairInputs, right: Flags, so_far: Floats) -> Linear:
    """`so_far` are the family's probabilities, from which it departs only as far as the documents show cause."""
    return LinearFit(inputs.of_pairs, _ADJUSTMENT, right, logarithm(so_far)).on(np.arange(len(right)))
