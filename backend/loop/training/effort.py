"""How much work a model's suggestions leave to a curator, measured on documents whose gold is known."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from backend.loop.corrections.concept_edits import CONCEPT_KINDS, ConceptKind, concept_edits
from backend.loop.corrections.edits import compare
from backend.loop.labels import relabelled
from backend.loop.suggesters.pipeline import Pipeline
from corpora import Document, score
from corpora.scoring import Counts
from corpora.scoring.relations import relation_scores

# In span errors: choosing among candidates is about as quick as mending a span, and a search is slower.
_COSTS: dict[ConceptKind, int] = {"accepted": 0, "chosen": 1, "searched": 3}


@dataclass(frozen=True, slots=True)
class Effort:
    """Counts of exact spans and of typed relations, and what had to be done for each concept of each document."""

    spans: Counts
    concepts: Counter[ConceptKind]
    # None where the gold says nothing about relations.
    relations: Counts | None = None

    @property
    def on_spans(self) -> int:
        return self.spans.fp + self.spans.fn

    @property
    def on_ids(self) -> int:
        return sum(_COSTS[kind] * count for kind, count in self.concepts.items())

    @property
    def on_relations(self) -> int:
        return self.relations.fp + self.relations.fn if self.relations else 0

    @property
    def total(self) -> int:
        return self.on_spans + self.on_ids + self.on_relations

    def to_json(self) -> dict[str, Any]:
        figures = _figures(self.spans) | {"concepts": {kind: self.concepts[kind] for kind in CONCEPT_KINDS}}
        return figures | {"relations": _figures(self.relations)} if self.relations else figures


def measure(documents: Sequence[Document], pipeline: Pipeline) -> Effort:
    """Only the project's present labels and types of relation count."""
    names = {label: label for label in pipeline.settings.heads}
    types = {name: name for name in pipeline.settings.relation_types}
    gold = [relabelled(document, names, types) for document in documents]
    return effort(gold, list(pipeline.suggest(replace(document, spans=()) for document in gold)))


def effort(gold: Sequence[Document], suggested: Sequence[Document]) -> Effort:
    """Of suggestions that are already made, one for each gold document."""
    concepts = Counter(
        edit.kind
        for right, shown in zip(gold, suggested, strict=True)
        for edit in concept_edits(compare(shown.spans, right.spans))
    )
    numbered = ([replace(d, id=str(number)) for number, d in enumerate(side)] for side in (gold, suggested))
    related = relation_scores(pair for pair in zip(gold, suggested, strict=True) if pair[0].relation_types)
    return Effort(
        score(*numbered).exact.micro if gold else Counts(), concepts, related.typed.micro if related else None
    )


def _figures(counts: Counts) -> dict[str, Any]:
    return {name: getattr(counts, name) for name in ("precision", "recall", "f1", "tp", "fp", "fn")}
