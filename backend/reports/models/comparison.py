"""What a model version gets right and wrong that another did not, on documents that neither trained on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from backend.domain.sections import article_hash
from backend.loop.gold.held_out import is_held_out
from backend.loop.training.effort import effort
from backend.loop.training.gate import unseen
from backend.loop.training.training_set import with_usable_ids
from backend.loop.versions.models import Models
from backend.loop.vocabularies import project_vocabularies
from backend.reports.excerpts import Excerpt, excerpt
from backend.reports.models.trials import as_served
from backend.reports.snapshot import GoldSnapshot
from corpora import Document, Span, score
from corpora.document import text_hash
from corpora.scoring import LabelScores

MOST_COMPARED = 200


@dataclass(frozen=True, slots=True)
class SpanDifference:
    """A gold span that is now `found` or `missed`, or a wrong one that is now `dropped` or `invented`."""

    kind: Literal["found", "dropped", "missed", "invented"]
    task_id: int
    start: int
    end: int
    label: str
    excerpt: Excerpt


@dataclass(frozen=True, slots=True)
class VersionComparison:
    version: str
    against: str
    documents: int
    scores: LabelScores
    scores_against: LabelScores
    concepts: Mapping[str, int]
    concepts_against: Mapping[str, int]
    now_right: tuple[SpanDifference, ...]
    now_wrong: tuple[SpanDifference, ...]


def compare_versions(
    models: Models, snapshot: GoldSnapshot, version: str, against: str, *, most: int | None = MOST_COMPARED
) -> VersionComparison:
    """The two models alone, without term memory, on the last `most` held-out documents."""
    project = snapshot.project
    new, old = as_served(models, project, version), as_served(models, project, against)
    distinct = {text_hash(w.document.text): (w.task_id, w.document) for w in snapshot.works if w.document}
    vocabularies = project_vocabularies(models.store, project)
    held_out = [
        _under(with_usable_ids(document, vocabularies), project.label_names, task_id)
        for task_id, document in distinct.values()
        if is_held_out(article_hash(document))
    ]
    gold = unseen(held_out, new, old)[-(most or 0) :]
    after, before = (
        [
            replace(right, spans=tuple(span for span in shown.spans if span.label in (right.labels or ())))
            for right, shown in zip(gold, pipeline.suggest(Document(d.text) for d in gold), strict=True)
        ]
        for pipeline in (new, old)
    )
    concepts, concepts_against = (effort(gold, side).figures["concepts"] for side in (after, before))
    changes = [change for three in zip(gold, before, after, strict=True) for change in _changes(*three)]
    return VersionComparison(
        version=version,
        against=against,
        documents=len(gold),
        scores=score(gold, after).exact,
        scores_against=score(gold, before).exact,
        concepts=concepts,
        concepts_against=concepts_against,
        now_right=tuple(change for change in changes if change.kind in ("found", "dropped")),
        now_wrong=tuple(change for change in changes if change.kind in ("missed", "invented")),
    )


def _under(document: Document, labels: Sequence[str], task_id: int) -> Document:
    kept = tuple(label for label in document.labels or () if label in labels)
    spans = tuple(span for span in document.spans if span.label in kept)
    return Document(document.text, id=str(task_id), spans=spans, labels=kept)


def _changes(gold: Document, before: Document, after: Document) -> Iterator[SpanDifference]:
    right, old, new = (_places(document.spans) for document in (gold, before, after))
    for place in sorted(old ^ new):
        start, end, label = place
        kind: Literal["found", "dropped", "missed", "invented"] = "invented" if place in new else "dropped"
        if place in right:
            kind = "found" if place in new else "missed"
        yield SpanDifference(kind, int(gold.id or 0), start, end, label, excerpt(gold.text, start, end))


def _places(spans: Sequence[Span]) -> set[tuple[int, int, str]]:
    return {(span.start, span.end, span.label) for span in spans}
