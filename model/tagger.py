"""A trained model: documents in, scored spans, concepts and relations out."""

import os
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, cast

from corpora.document import Document
from corpora.errors import UserError
from model.card import FORMAT, STARTER, Card, holds_only_a_model
from model.choices import ChoiceModel
from model.component import Component, Request
from model.linking import Linker, blank_linker
from model.pipeline import Prediction
from model.relations import RelationModel
from model.spans.finder import SpanFinder

# The components that may follow the span finder, in the order in which they are fitted and run.
KINDS: dict[str, type[Component]] = {kind.kind: kind for kind in (Linker, ChoiceModel, RelationModel)}


class Tagger:
    """Made by `train` or `Tagger.load`. It never changes, and threads may share it."""

    def __init__(self, spans: SpanFinder, *others: Component | None) -> None:
        """Of two components of one kind, the later is taken."""
        given = {other.kind: other for other in others if other}
        self.spans, self.recipe, self.labels = spans, spans.recipe, spans.card.labels
        self.components = {kind: given[kind] for kind in KINDS if kind in given}
        self.card = replace(spans.card, format=FORMAT, vocabularies={}, relation_types=())
        for component in self.components.values():
            self.card = replace(self.card, **component.describe())
        self.card = replace(self.card, components=(spans.kind, *self.components))
        self.branches, self.network = spans.branches, spans.network

    @property
    def linker(self) -> Linker | None:
        return cast(Linker | None, self.components.get(Linker.kind))

    @property
    def choices(self) -> ChoiceModel:
        return cast(ChoiceModel, self.components.get(ChoiceModel.kind) or ChoiceModel())

    @property
    def relations(self) -> RelationModel | None:
        return cast(RelationModel | None, self.components.get(RelationModel.kind))

    def with_linker(self, linker: Linker | None) -> "Tagger":
        return Tagger(self.spans, *(self.components | {Linker.kind: linker}).values())

    def with_relations(self, relations: RelationModel | None) -> "Tagger":
        return Tagger(self.spans, *(self.components | {RelationModel.kind: relations}).values())

    def with_spans(self, **changes: Any) -> "Tagger":
        """This model with other fields of its span finder, such as its card."""
        return Tagger(replace(self.spans, **changes), *self.components.values())

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], *, device: str | None = None, shared: Path | None = None
    ) -> "Tagger":
        """Open a model folder, on a GPU where torch finds one unless `device` says otherwise.

        `shared` is the folder that it was saved with, if any.
        """
        folder = Path(folder)
        card = Card.read(folder, verify=True)
        if unknown := set(card.components) - {SpanFinder.kind, *KINDS}:
            raise UserError(f"The model in {folder} has the component {min(unknown)!r} of a newer Curaloop.")
        others = (KINDS[kind].load(folder, shared=shared, device=device) for kind in card.components[1:])
        tagger = cls(SpanFinder.load(folder, device=device), *others)
        # Automata and tuned weights are derived on first use, which should not be a curator's request.
        next(tagger.predict([Document("Aspirin-induced asthma.")]))
        return tagger

    @classmethod
    def starter(cls, *, device: str | None = None) -> "Tagger":
        """The English model that comes with Curaloop."""
        return cls.load(STARTER, device=device)

    def save(self, folder: str | os.PathLike[str], *, shared: Path | None = None) -> None:
        """Write the model to a new or empty folder, or over another model. It appears whole or not at all.

        The folder is complete on its own, unless its vocabularies are to go into a `shared` one.
        """
        folder = Path(folder).resolve()
        check_destination(folder)
        draft = folder.with_name(f".{folder.name}.{uuid.uuid4().hex}")
        old = draft.with_name(f"{draft.name}.old")
        try:
            draft.mkdir(parents=True)
            for component in (self.spans, *self.components.values()):
                component.save(draft, shared=shared)
            self.card.write(draft)
            if folder.exists():
                folder.rename(old)
            draft.rename(folder)
        except OSError as error:
            raise UserError(f"Cannot write the model to {folder}: {error.strerror}.") from error
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
            for leftover in (draft, old):
                shutil.rmtree(leftover, ignore_errors=True)

    def predict(
        self,
        documents: Iterable[Document],
        *,
        labels: Collection[str] | None = None,
        tuned: bool = True,
        relations: Collection[str] = (),
        choices: Collection[str] = (),
        keep: Literal["spans", "concepts"] | None = None,
        species: str = "",
    ) -> Iterator[Prediction]:
        """Lazily tag each document for these labels, or all. `tuned=False` takes the plain torch path.

        With `keep="spans"` the documents keep their spans, and those of these labels, or of all, are only linked.
        With `keep="concepts"` they keep their concepts too.
        `relations` are the types to give, and `choices` those to answer, or "all".
        The relations that a document came with are never kept.
        `species`, such as "NCBITaxon:10090", is the one whose genes are meant in a text that names none.
        """
        if keep not in (None, "spans", "concepts"):
            raise UserError(f"Cannot keep {keep!r}. Only 'spans' or 'concepts' can be kept.")
        if keep == "concepts" and not (relations or choices):
            raise UserError("With the concepts kept, only relations are left to give, or choices. Say which.")
        if relations and not self.relations:
            raise UserError("This model knows no relations. Train it on documents that have some.")
        request = Request(
            card=self.card,
            labels=[labels] if isinstance(labels, str) else labels,
            relations=[relations] if isinstance(relations, str) else relations,
            choices=[choices] if isinstance(choices, str) else choices,
            keep=keep,
            species=species,
            tuned=tuned,
        )
        found: Iterator[Prediction] = (
            Prediction(replace(document, relations=(), relation_types=None)) for document in documents
        )
        # Variants get their ids and mentions their assertions by rule, even from a model that has learned neither.
        following = {Linker.kind: blank_linker(), ChoiceModel.kind: self.choices} | self.components
        for component in (self.spans, *following.values()):
            found = component.predict(found, request)
        return found


def check_destination(folder: Path) -> None:
    """Refuse a place where saving a model would destroy something other than a model."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Give a new or empty folder for the model.")
    if folder.is_dir() and not holds_only_a_model(folder):
        raise UserError(f"{folder} holds other files. Give a new or empty folder for the model.")
