"""The step that gives a term the concept that curators chose for it."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from backend.loop.memory.term_memory import TermMemory
from corpora import Document, Span
from corpora.text.terms import term_key
from model.pipeline import DocumentStep


@dataclass(frozen=True)
class ChosenConceptStep(DocumentStep):
    memory: TermMemory
    labels: Collection[str]

    def apply(self, document: Document) -> Document:
        return replace(document, spans=tuple(self._follow(document.text, span) for span in document.spans))

    def _follow(self, text: str, span: Span) -> Span:
        concepts = self.memory.treatment(term_key(text[span.start : span.end]), span.label).concepts
        return span if concepts is None or span.label not in self.labels else replace(span, concepts=concepts)
