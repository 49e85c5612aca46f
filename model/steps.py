"""The model's steps that follow the network. They need no torch, and work on spans from any source."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from types import MappingProxyType

from corpora.concepts import EXPRESSION
from corpora.document import Document, Span
from corpora.labels import standard_label
from model.linking import Linker
from model.linking.label_linker import is_parsed
from model.linking.linker import VocabulariesByLabel
from model.pipeline import DocumentStep, Prediction, Step
from model.relations import RelationModel
from model.rules.negation import DISABILITY, NEGATION, SCOPE, NegationStep

# The labels that are only made around other spans, and all that these steps know by name.
DEPENDENT_LABELS = (NEGATION, SCOPE)
STEP_LABELS = (DISABILITY, *DEPENDENT_LABELS)
_RELATED_AT_ONCE = 64  # documents


def steps_after_network(
    heads: Mapping[str, str],
    *,
    language: str,
    linker: Linker | None = None,
    vocabularies: VocabulariesByLabel = MappingProxyType({}),
    species: str = "",
) -> list[Step]:
    """`heads` gives, for each label that the spans carry, the model's label that it stands for."""
    steps: list[Step] = []
    if DISABILITY in heads.values() and any(head in DEPENDENT_LABELS for head in heads.values()):
        steps.append(NegationStep(language, heads))
    if linker or any(vocabularies.values()) or any(map(is_parsed, heads.values())):
        steps.append(LinkStep(linker or Linker(), heads, vocabularies, species=species))
    return steps


@dataclass(frozen=True)
class LinkStep(DocumentStep):
    """Links the spans that have no candidates yet. It is cacheable where all the steps before it are."""

    linker: Linker
    heads: Mapping[str, str]
    vocabularies: VocabulariesByLabel = field(default_factory=dict)
    cacheable: bool = False
    species: str = ""  # Whose genes are meant in a text that names no species.

    def apply(self, document: Document) -> Document:
        spans = self.linker.link(
            document.text,
            document.spans,
            heads=self.heads,
            vocabularies=self.vocabularies,
            species=self.species,
        )
        return replace(document, spans=spans)


@dataclass(frozen=True)
class RelinkStep(DocumentStep):
    """Gives the spans of these labels new concepts in place of any that they had, and leaves the others."""

    linker: Linker
    labels: Collection[str]
    species: str = ""

    def apply(self, document: Document) -> Document:
        heads = {label.casefold(): label for label in self.labels}
        own = {
            span.label: head
            for span in document.spans
            if (head := heads.get(span.label.casefold()) or heads.get(standard_label(span.label).casefold()))
        }
        bare = [without_concepts(span) for span in document.spans if span.label in own]
        linked = iter(self.linker.link(document.text, bare, heads=own, species=self.species))
        return replace(document, spans=tuple(next(linked) if s.label in own else s for s in document.spans))


def without_concepts(span: Span) -> Span:
    attributes = {key: value for key, value in span.attributes.items() if key != EXPRESSION}
    return replace(span, concepts=(), candidates=(), attributes=attributes)


@dataclass(frozen=True)
class KeepLabels(DocumentStep):
    """Drops the spans that were found only because another step needed them."""

    labels: Collection[str]

    def apply(self, document: Document) -> Document:
        return replace(document, spans=tuple(span for span in document.spans if span.label in self.labels))


class NoRelations(DocumentStep):
    """Drops the relations that a document came with, which are no prediction."""

    def apply(self, document: Document) -> Document:
        if not document.relations and document.relation_types is None:
            return document
        return replace(document, relations=(), relation_types=None)


@dataclass(frozen=True)
class RelationStep:
    """Gives each document relations of these types in place of its own, from its spans with these `labels`."""

    model: RelationModel
    types: Collection[str]
    labels: Collection[str] | None = None
    cacheable = False

    def __call__(self, predictions: Iterable[Prediction], /) -> Iterator[Prediction]:
        stream = iter(predictions)
        while batch := list(islice(stream, _RELATED_AT_ONCE)):
            found = self.model.suggest([self._seen(so_far.document) for so_far in batch], self.types)
            for so_far, relations in zip(batch, found, strict=True):
                document = replace(so_far.document, relations=relations, relation_types=None)
                yield replace(so_far, document=document)

    def _seen(self, document: Document) -> Document:
        if self.labels is None:
            return document
        wanted = set(map(standard_label, self.labels))
        return replace(document, spans=tuple(s for s in document.spans if standard_label(s.label) in wanted))
