"""The step that suggests a vocabulary's names, for labels that the network has yet to learn."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from sqlalchemy.orm import Session

from backend.loop.versions.lineage import find_model
from backend.loop.vocabularies import LabelConcepts
from corpora import Document, Span
from corpora.text.layer import Layer
from model.card import Card
from model.pipeline import DocumentStep
from model.vocabularies.finder import ConceptFinder

# Once a network has trained on this many mentions, a name that it passes over is seldom meant.
ENOUGH_MENTIONS = 1000


@dataclass(frozen=True)
class DictionaryStep(DocumentStep):
    """Dictionaries fill in only where the network has no span. Among their own matches, the longest wins."""

    vocabularies: Mapping[str, LabelConcepts]

    def apply(self, document: Document) -> Document:
        layer = Layer(document.spans)
        for span in sorted(self._names_in(document.text), key=lambda span: span.start - span.end):
            if not layer.touching(span.start, span.end):
                # With no candidates, the linker offers others beside the one whose name was found.
                layer.add(replace(span, candidates=()) if span.concepts else span)
        return replace(document, spans=layer.spans())

    def _names_in(self, text: str) -> Iterator[Span]:
        for label, own in self.vocabularies.items():
            for listed in own.vocabularies:
                if listed.suggests:
                    yield from ConceptFinder(listed.index, branch=listed.branch).find(text, label)


def learned_heads(session: Session, version: str, card: Card) -> frozenset[str]:
    """The model's labels that need no dictionary's help."""
    sources = card.data.get("sources", {}).values()
    learned = {
        head for head in card.labels if sum(s["spans"].get(head, 0) for s in sources) >= ENOUGH_MENTIONS
    }
    # An update's card counts only its own training, and not that of the starter or base model behind it.
    model = find_model(session, version)
    while model and model.project_id is not None:
        model = find_model(session, model.parent) if model.parent else None
    return frozenset(learned).union(model.labels if model else ())
