"""The step that holds suggestions to the guidelines on labels, concepts and choices."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from backend.loop.memory.term_memory import TermMemory
from backend.loop.mending.patching import patched
from backend.loop.suggesters.concepts import LinkStep
from corpora import Document, Span
from corpora.concepts import verdict_of
from corpora.document import Candidate
from model.pipeline import DocumentStep


@dataclass(frozen=True)
class GuidelineStep(DocumentStep):
    """It comes after linking, since a guideline may be about a concept. Pins have been placed by then."""

    memory: TermMemory
    linking: LinkStep
    labels: Collection[str]

    def apply(self, document: Document) -> Document:
        breaches = self.memory.guidelines.breaches(document, adding=False)
        patches = [b.patch for b in breaches if b.patch.new is None or b.patch.new.label in self.labels]
        if not patches:
            return document
        document = patched(document, patches)
        if bare := {
            new for old, new in patches if old and new and old.label != new.label and not verdict_of(new)
        }:
            linked = {(s.extents, s.label): s for s in self.relinked(self.linking.apply(document)).spans}
            spans = (linked.get((s.extents, s.label), s) if s in bare else s for s in document.spans)
            document = replace(document, spans=tuple(spans))
        return replace(document, spans=tuple(map(self._named, document.spans)))

    def relinked(self, document: Document) -> Document:
        """The document's own spans, with the concepts that the guidelines give them."""

        def guided(span: Span) -> Span:
            breach = self.memory.guidelines.breach(span, document.text, ["relink"])
            return self._named(breach.patch.new) if breach and breach.patch.new else span

        return replace(document, spans=tuple(map(guided, document.spans)))

    def _named(self, span: Span) -> Span:
        """A span's concepts come first among its candidates, with their names."""
        offered, known = {one.id: one for one in span.candidates}, self.linking.vocabularies.get(span.label)
        first = [offered.pop(id, Candidate(id, known.name(id) if known else "")) for id in span.concepts]
        return replace(span, candidates=(*first, *offered.values()))
