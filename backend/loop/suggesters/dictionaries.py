"""The step that suggests a vocabulary's names, for labels that the network has yet to learn."""

from collections.abc import Collection, Iterator, Mapping, Sequence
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
    """A name takes the place of the spans whose labels come after its own in `priority`, and otherwise fills in.

    Among names of equal priority, the longest wins. `lists` are the vocabularies of all the labels.
    """

    lists: Mapping[str, LabelConcepts]
    labels: Collection[str]  # Those whose names are looked for.
    priority: Sequence[str] = ()

    def apply(self, document: Document) -> Document:
        layer, text = Layer(document.spans), document.text
        for span in sorted(self._names_in(text), key=lambda span: (self._rank(span), span.start - span.end)):
            rivals = layer.touching(span.start, span.end)
            if all(self._rank(span) < self._rank(rival) for rival in rivals):
                for rival in rivals:
                    if not self._holds(rival, span, text):
                        layer.remove(rival)
                # With no candidates, the linker offers others beside the one whose name was found.
                layer.add(replace(span, candidates=()) if span.concepts else span)
        return replace(document, spans=layer.spans())

    def _rank(self, span: Span) -> int:
        return self.priority.index(span.label) if span.label in self.priority else len(self.priority)

    def _holds(self, outer: Span, inner: Span, text: str) -> bool:
        """Whether a span is a longer name in its own vocabulary, as "cystic fibrosis" is beside "fibrosis"."""
        is_longer = (
            outer.start <= inner.start
            and inner.end <= outer.end
            and outer.end - outer.start > inner.end - inner.start
        )
        own = self.lists.get(outer.label)
        return bool(is_longer and own and own.named(text[outer.start : outer.end]))

    def _names_in(self, text: str) -> Iterator[Span]:
        for label in filter(self.lists.__contains__, self.labels):
            for listed in self.lists[label].vocabularies:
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
