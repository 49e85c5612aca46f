"""The step that hides unsure spans."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from corpora import Document, Span
from model.pipeline import DocumentStep


@dataclass(frozen=True)
class ThresholdStep(DocumentStep):
    lowest: float
    labels: Collection[str]

    def apply(self, document: Document) -> Document:
        return replace(document, spans=tuple(filter(self._stays, document.spans)))

    def _stays(self, span: Span) -> bool:
        return span.label not in self.labels or span.score is None or span.score >= self.lowest
