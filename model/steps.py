"""The model's steps that follow the network. They need no torch, and work on spans from any source."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from types import MappingProxyType
from typing import Any

from corpora.concepts import EXPRESSION
from corpora.document import Document, Span
from corpora.errors import UserError
from corpora.labels import standard_label
from model.component import Component, Request, TrainingData
from model.linking import Linker, learn_links
from model.linking.label_linker import is_parsed
from model.linking.linker import VocabulariesByLabel
from model.pipeline import DocumentStep, Prediction, Step
from model.relations import RelationModel, learn_relations
from model.rules.negation import DISABILITY, NEGATION, SCOPE, NegationStep
from model.spans.training.sources import CORRECTIONS, collect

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


@dataclass(frozen=True)
class Linking(Component):
    kind = "linker"

    linker: Linker

    @classmethod
    def fit(cls, parent: "Linking | None", data: TrainingData) -> "Linking | None":
        if not (data.recipe.linking and data.spans):
            return None
        usable = collect({**data.sources, CORRECTIONS: data.corrections}, data.exclude)
        linker = learn_links(
            parent.linker if parent else None,
            labels=data.spans.card.labels,
            documents=[sourced.document for sourced in usable if sourced.source != CORRECTIONS],
            corrections=[sourced.document for sourced in usable if sourced.source == CORRECTIONS],
            dictionaries=data.dictionaries,
            vocabularies=data.vocabularies,
        )
        return cls(linker) if linker else None

    def predict(self, predictions: Iterable[Prediction], request: Request) -> Iterator[Prediction]:
        if request.keep == "concepts":
            return iter(predictions)
        if request.keep and not (self.linker or any(map(is_parsed, request.card.labels))):
            raise UserError("This model knows no concepts, so it cannot link spans.")
        asked = request.card.chosen_labels(request.labels)
        labels = {label for label in asked if label in self.linker.labels or is_parsed(label)}
        if request.keep:
            return RelinkStep(self.linker, labels, request.species)(predictions)
        return (
            LinkStep(self.linker, {}, species=request.species)(predictions) if labels else iter(predictions)
        )

    def save(self, folder: Path, *, shared: Path | None = None) -> None:
        self.linker.save(folder, shared=shared)

    @classmethod
    def load(cls, folder: Path, *, shared: Path | None = None, device: str | None = None) -> "Linking":
        return cls(Linker.load(folder, shared=shared))

    def describe(self) -> Mapping[str, Any]:
        held = self.linker.vocabularies.items()
        return {"vocabularies": {label: tuple(each.hash for each in some) for label, some in held}}


@dataclass(frozen=True)
class Relating(Component):
    kind = "relations"

    model: RelationModel

    @classmethod
    def fit(cls, parent: "Relating | None", data: TrainingData) -> "Relating | None":
        if not (data.relations and data.recipe.linking and data.spans):
            return parent
        model = learn_relations(
            parent.model if parent else None,
            sources=data.sources,
            corrections=data.corrections,
            exclude={*data.exclude, *data.spans.withheld},
            seed=data.seed,
            progress=data.progress,
        )
        return cls(model) if model else None

    def predict(self, predictions: Iterable[Prediction], request: Request) -> Iterator[Prediction]:
        if not request.relations:
            return iter(predictions)
        types = self.model.chosen_types(request.relations, request.labels)
        return RelationStep(self.model, types, request.labels)(predictions)

    def save(self, folder: Path, *, shared: Path | None = None) -> None:
        self.model.save(folder)

    @classmethod
    def load(cls, folder: Path, *, shared: Path | None = None, device: str | None = None) -> "Relating":
        return cls(RelationModel.load(folder))

    @property
    def digest(self) -> str:
        return self.model.digest

    def describe(self) -> Mapping[str, Any]:
        return {"relation_types": self.model.types}
