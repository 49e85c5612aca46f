"""The step that gives a term the concept that curators or their lead gave it."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from backend.loop.memory.short_forms import definitions
from backend.loop.memory.term_memory import TermMemory
from backend.loop.memory.weighing import TermTreatment
from corpora import Document, Span
from corpora.document import Candidate
from corpora.text.terms import term_key
from model.pipeline import DocumentStep


@dataclass(frozen=True)
class TaughtConceptStep(DocumentStep):
    """It follows the linker, whose candidates stay on offer behind the taught concept."""

    memory: TermMemory
    remembered: Collection[str]

    def apply(self, document: Document) -> Document:
        if not self.memory:
            return document
        spans = (self._linked(span, self._treatment(document.text, span)) for span in document.spans)
        return replace(document, spans=tuple(spans))

    def _treatment(self, text: str, span: Span) -> TermTreatment:
        """A short form that this text defines as something else follows its long form."""
        key, votes = term_key(text[span.start : span.end]), span.label in self.remembered
        own = self.memory.treatment(key, span.label, votes=votes)
        long = definitions(text).get(key or "")
        if long is None:
            return own
        spelled = self.memory.treatment(long.key, span.label, votes=votes)
        # What was chosen for the long form outranks what was merely kept for the short one.
        is_own = own.holds_for(long.key) and (own.chosen is not None or spelled.concepts is None)
        return replace(own if is_own else spelled, blocked=own.blocked + spelled.blocked)

    def _linked(self, span: Span, treatment: TermTreatment) -> Span:
        taught = treatment.concepts
        if taught is None and not treatment.blocked:
            return span
        concepts = tuple(
            id for id in (span.concepts if taught is None else taught) if id not in treatment.blocked
        )
        offered = {c.id: c for c in span.candidates if c.id not in treatment.blocked}
        first = [offered.pop(id, None) or Candidate(id) for id in concepts]
        # What the linker asserted has been turned down, so its other candidates are likelier.
        others = sorted(offered.values(), key=lambda candidate: candidate.id in span.concepts)
        return replace(span, concepts=concepts, candidates=(*first, *others))
