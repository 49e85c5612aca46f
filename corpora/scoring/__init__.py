"""Scoring predicted spans and relations against gold ones."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from corpora.concepts import concept_set
from corpora.document import Document, Span
from corpora.scoring.intervals import f1_interval
from corpora.scoring.mistakes import commonest_mistakes
from corpora.scoring.overlap import match_overlapping
from corpora.scoring.pairing import PairedSpans, identity, pair_documents
from corpora.scoring.relations import relation_scores
from corpora.scoring.results import ConceptScores, Counts, LabelScores, Scores

__all__ = ["Counts", "LabelScores", "Scores", "score"]

_NEGATION_LABELS = {"Disability", "Negation", "Scope"}


def score(
    gold: Iterable[Document],
    predicted: Iterable[Document],
    *,
    labels: Iterable[str] | None = None,
    relation_types: Iterable[str] | None = None,
    bootstrap: int = 0,
    seed: int = 0,
    errors: int = 0,
    tags: bool = False,
) -> Scores:
    """Score spans exactly and by overlap, pairing documents by id.

    Only `labels` are scored, if given, and in each gold document only those it is annotated for. On request,
    `bootstrap` resamples of the documents give an interval for F1, the `errors` commonest mistakes of each kind
    are listed, and `tags` adds seqeval's scores. Relations are scored likewise, for `relation_types` or for all.
    """
    asked = None if labels is None else tuple(dict.fromkeys(labels))
    pairs, pairing = pair_documents(gold, predicted, asked)
    names = asked or sorted({span.label for pair in pairs for span in (*pair.gold, *pair.predicted)})
    types = None if relation_types is None else tuple(relation_types)
    negation = _NEGATION_LABELS.issubset(names)

    def scores(
        count: Callable[[Sequence[Span], Sequence[Span]], Counts], negated: Callable[[PairedSpans], Counts]
    ) -> LabelScores:
        table = [
            [count(_only(pair.gold, name), _only(pair.predicted, name)) for name in names] for pair in pairs
        ]
        return LabelScores(
            {name: sum((row[column] for row in table), Counts()) for column, name in enumerate(names)},
            interval=f1_interval([sum(row, Counts()) for row in table], bootstrap, seed),
            negated=sum(map(negated, pairs), Counts()) if negation else None,
        )

    tagged = None
    if tags:
        from corpora.scoring.tags import tag_scores

        tagged = tag_scores(pairs, names)
    return Scores(
        exact=scores(_exact, _negated_exact),
        partial=scores(_partial, _negated_partial),
        documents=pairing,
        concepts=_concept_scores(pairs),
        errors=commonest_mistakes(pairs, errors) if errors else None,
        tags=tagged,
        relations=relation_scores((pair.documents for pair in pairs), types, bootstrap=bootstrap, seed=seed),
    )


def _only(spans: Sequence[Span], label: str) -> list[Span]:
    return [span for span in spans if span.label == label]


def _agreement(gold: set[Hashable], predicted: set[Hashable]) -> Counts:
    return Counts(len(gold & predicted), len(predicted - gold), len(gold - predicted))


def _exact(gold: Sequence[Span], predicted: Sequence[Span]) -> Counts:
    return _agreement(set(map(identity, gold)), set(map(identity, predicted)))


def _partial(gold: Sequence[Span], predicted: Sequence[Span]) -> Counts:
    tp = len(match_overlapping(gold, predicted))
    return Counts(tp, len(predicted) - tp, len(gold) - tp)


def _negated(spans: Sequence[Span]) -> dict[Span, Hashable]:
    """Each disability in a scope that has a negation, with the places of all three."""
    found: dict[Span, Hashable] = {}
    for scope in _only(spans, "Scope"):
        inside = [span for span in spans if scope.start <= span.start and span.end <= scope.end]
        if negations := frozenset(span.extents for span in _only(inside, "Negation")):
            for span in _only(inside, "Disability"):
                found[span] = (span.extents, scope.extents, negations)
    return found


def _negated_exact(pair: PairedSpans) -> Counts:
    return _agreement(set(_negated(pair.gold).values()), set(_negated(pair.predicted).values()))


def _negated_partial(pair: PairedSpans) -> Counts:
    return _partial(list(_negated(pair.gold)), list(_negated(pair.predicted)))


def _concept_scores(pairs: Sequence[PairedSpans]) -> ConceptScores | None:
    if not any(span.concepts for pair in pairs for span in pair.predicted):
        return None
    correct = total = 0
    for pair in pairs:
        found = {identity(span): span for span in pair.predicted}
        for span in pair.gold:
            if span.concepts and (other := found.get(identity(span))):
                total += 1
                correct += concept_set(span) == concept_set(other)
    return ConceptScores(correct, total) if total else None
