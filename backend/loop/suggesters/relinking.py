"""The steps that link a span again, when the model has given it an id that the project does not stand by."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace

from backend.loop.memory.term_memory import TermMemory
from backend.loop.vocabularies import LabelConcepts
from corpora import Document, Span
from model.pipeline import DocumentStep
from model.steps import LinkStep, without_concepts


@dataclass(frozen=True)
class SecondLinkStep(DocumentStep):
    """Takes the doubted spans to another linker."""

    link: LinkStep

    @abstractmethod
    def _is_doubted(self, span: Span) -> bool: ...

    def apply(self, document: Document) -> Document:
        if not any(map(self._is_doubted, document.spans)):
            return document
        spans = tuple(without_concepts(span) if self._is_doubted(span) else span for span in document.spans)
        return self.link.apply(replace(document, spans=spans))


@dataclass(frozen=True)
class WithdrawnLinkStep(SecondLinkStep):
    """The model may have been trained on an annotation that has since been edited or deleted.

    `link` therefore knows no corrections. Term memory has those that still stand, and comes later.
    """

    memory: TermMemory

    def _is_doubted(self, span: Span) -> bool:
        return not self.memory.withdrawn(span.label).isdisjoint(span.concepts)


@dataclass(frozen=True)
class ForeignIdStep(SecondLinkStep):
    """The model links diseases to MeSH, where a project may want MONDO. `link` knows only the project's."""

    vocabularies: Mapping[str, LabelConcepts]
    cacheable: bool = False

    def apply(self, document: Document) -> Document:
        document = super().apply(document)
        return replace(document, spans=tuple(map(self._with_own_candidates, document.spans)))

    def _is_doubted(self, span: Span) -> bool:
        best = (*span.concepts, *(candidate.id for candidate in span.candidates[:1]))
        return not all(self._is_own(span, id) for id in best)

    def _with_own_candidates(self, span: Span) -> Span:
        return replace(span, candidates=tuple(c for c in span.candidates if self._is_own(span, c.id)))

    def _is_own(self, span: Span, id: str) -> bool:
        return span.label not in self.vocabularies or self.vocabularies[span.label].accepts(id)
