"""Learning one family's weights, or an adjustment to them, from documents that annotate its types."""

from collections.abc import Callable, Sequence

import numpy as np

from corpora.document import Document
from corpora.entities import is_term
from corpora.relations import UNTYPED, TypedPair, annotated_types, entity_relations
from model.relations.family import IMPOSSIBLE, Family, RelationClass, logarithm, possible_classes
from model.relations.features.inputs import Examples, PairInputs
from model.relations.features.pairs import Flags, Floats, Ints, PairBatch
from model.relations.fitting import LinearFit, refit, with_networks
from model.relations.stacking import OF_RIVALS, BaseLogits, stacked_inputs
from model.relations.weights import Linear, softmax

_FOLDS = 4
# With fewer relations than this, the stacked model is linear.
_LARGE = 400

# How much each part of the inputs counts: the spread of the prior on its weights.
_USUAL = {
    "words": 0.8,
    "clauses": 0.8,
    "join": 1.0,
    "pair": 0.8,
    "measures": 0.07,
    "polarity": 0.02,
    "statements": 0.04,
    "wording": 0.11,
    "stacked": 0.15,
}
# Some types depend far more than others on which concepts a pair has. The best of these is taken.
RELATED = tuple(_USUAL | {"concepts": scale, "concepts in join": scale} for scale in (0.3, 0.6))
# A narrow type, such as Treats, is told mostly by its wording. Few examples do not show that by themselves.
_NARROW = RELATED[1] | {"words": 2.0, "clauses": 2.0, "measures": 0.08, "polarity": 0.1}
_NARROW |= {"statements": 0.12, "wording": 0.4, "stacked": 0.3}
_MENTION_PAIRS = {"words": 0.7, "clauses": 0.7}
WHICH = {
    "words": 1.3,
    "clauses": 1.2,
    "concepts in join": 0.9,
    "join": 2.0,
    "pair": 0.5,
    "topic": 1.3,
    "measures": 0.015,
    "polarity": 0.03,
    "statements": 0.05,
    "wording": 0.1,
    "stacked": 0.15,
}
_EFFECTS = {"words": 1.0, "clauses": 1.0, "join": 1.0, "statements": 0.06, "polarity": 0.04}
_ADJUSTMENT = {"words": 0.8, "concepts": 0.4, "join": 0.7, "pair": 1.0, "measures": 0.03, "polarity": 0.03}
_ADJUSTMENT |= {"clauses": 0.6, "statements": 0.03}
_STACKED = 0.04


def right_classes(
    classes: Sequence[RelationClass], batch: PairBatch, documents: Sequence[Document], *, terms: bool = False
) -> Flags:
    """(pairs, 1 + classes): what each pair may be, where the first is no relation.

    A pair with no relation may still be of any type that its document does not annotate. So may one with an end that
    has no id, unless the documents relate `terms`: most corpora cannot.
    """
    stated = [(entity_relations(d).pairs, annotated_types(d)) for d in documents]
    terms = terms or any(is_term(end) for pairs, _ in stated for pair in pairs for end in pair.ends)
    related = [{pair.ends for pair in pairs} for pairs, _ in stated]
    unknown = np.array([[True, *(own.type not in types for own in classes)] for _, types in stated])
    right: Flags = unknown[batch.document_of[batch.first]]
    lacks_id = np.array([is_term(concept.id) and not terms for concept in batch.concepts])
    right[lacks_id[batch.first] | lacks_id[batch.second]] = True
    possible, taken = possible_classes(classes, batch), set()
    # Of a long text's stretches, only the one where a pair is closest is known to state its relation.
    for row in np.lexsort((batch.gap[batch.nearest], batch.apart[batch.nearest])).tolist():
        first, second = batch.concepts[batch.first[row]], batch.concepts[batch.second[row]]
        number, ids = first.document, (first.id, second.id)
        if (ends := (min(ids), max(ids))) in related[number]:
            (pairs, types), rules = stated[number], documents[number].relation_rules
            backward = second.id, first.id
            drawn = [TypedPair.of(c.type, *(backward if c.is_backward else ids), rules) for c in classes]
            held = possible[row] & [pair in pairs and pair.type in types for pair in drawn]
            if held.any() and (number, ends) not in taken:
                right[row] = [False, *held]
                taken.add((number, ends))
            elif held.any() or (UNTYPED not in types and TypedPair(UNTYPED, *ends) in pairs):
                right[row] = True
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
        LinearFit(pairs, scales, related_or_not) for scales in (RELATED if is_large else (*RELATED, _NARROW))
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
    examples = right[is_related, 1:]
    signs = tuple(
        (inputs.statements.signs[is_related] @ examples / (examples.sum(axis=0) + 1)).round(3).tolist()
    )
    for_related, for_class = stacked_inputs(inputs, base)
    given = for_related[decided]
    base_logit = np.eye(OF_RIVALS, 2, 1, np.float32)
    related_stacked = refit(given[:, :OF_RIVALS], base_logit, related_or_not[decided], _STACKED)
    if is_large:
        related_stacked = with_networks(related_stacked, given, is_related[decided], seed)
    given = for_class[is_related]
    base_logits = np.eye(given.shape[1], len(classes), dtype=np.float32)
    which_stacked = refit(given, base_logits, examples, _STACKED, barred[is_related])
    return Family(
        classes,
        related.on(np.flatnonzero(decided)),
        mention_pairs.on(np.flatnonzero(decided[owners])),
        which.on(np.flatnonzero(is_related)),
        related_stacked,
        which_stacked,
        wording=inputs.wording,
        signs=signs,
    )


def train_wording(inputs: PairInputs, right: Flags) -> Linear:
    """It reads no concept's id or name, and so holds nothing of which pairs are related."""
    batch = inputs.batch
    usable = (batch.apart[batch.nearest] == 0) & ~right.all(axis=1)
    return LinearFit(inputs.of_pairs, _EFFECTS, right).on(np.flatnonzero(usable))


def train_adjustment(inputs: PairInputs, right: Flags, so_far: Floats) -> Linear:
    """`so_far` are the family's probabilities, from which it departs only as far as the documents show cause."""
    return LinearFit(inputs.of_pairs, _ADJUSTMENT, right, logarithm(so_far)).on(np.arange(len(right)))
