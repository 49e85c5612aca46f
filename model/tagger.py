"""A trained model: documents in, scored spans, concepts and relations out."""

import json
import os
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from corpora.document import Document
from corpora.errors import UserError
from model.card import CARD_FILE, STARTER, Card
from model.inputs.tokenized import TokenizedText
from model.linking import Linker
from model.linking.label_linker import is_parsed
from model.linking.vocabulary import SUFFIX
from model.network.branch import Branch
from model.network.runtime import choose_device
from model.network.step import NetworkStep
from model.pipeline import Prediction, Step, run
from model.recipes.recipe import Recipe
from model.relations import RelationModel, storage
from model.rules.negation import DISABILITY
from model.steps import (
    DEPENDENT_LABELS,
    KeepLabels,
    NoRelations,
    RelationStep,
    RelinkStep,
    steps_after_network,
)

_CONTENTS_FILE = "model.json"


class Tagger:
    """Made by `train` or `Tagger.load`. It never changes, and threads may share it."""

    def __init__(
        self,
        recipe: Recipe,
        card: Card,
        branches: Sequence[Branch],
        linker: Linker | None = None,
        relations: RelationModel | None = None,
    ) -> None:
        self.recipe = recipe
        held = linker.vocabularies.items() if linker else ()
        self.card = replace(
            card,
            vocabularies={label: tuple(v.hash for v in some) for label, some in held},
            relation_types=relations.types if relations else (),
        )
        self.branches = tuple(branches)
        self.linker = linker
        self.relations = relations

    @property
    def labels(self) -> tuple[str, ...]:
        return self.card.labels

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], *, device: str | None = None, shared: Path | None = None
    ) -> "Tagger":
        """Open a model folder, on a GPU where torch finds one unless `device` says otherwise.

        `shared` is the folder that it was saved with, if any.
        """
        folder = Path(folder)
        card = Card.read(folder, verify=True)
        contents = json.loads((folder / _CONTENTS_FILE).read_bytes())
        recipe, chosen = Recipe.from_json(contents["recipe"]), choose_device(device)
        branches = [Branch.load(folder, name, recipe, chosen) for name in contents["branches"]]
        linker = Linker.load(folder, shared=shared) if contents["linker"] else None
        tagger = cls(
            recipe, card, branches, linker, RelationModel.load(folder) if card.relation_types else None
        )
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
        names = [f"branch-{number}" for number in range(1, len(self.branches) + 1)]
        contents = {"recipe": self.recipe.to_json(), "branches": names, "linker": bool(self.linker)}
        try:
            draft.mkdir(parents=True)
            for branch, name in zip(self.branches, names, strict=True):
                branch.save(draft, name)
            if self.linker:
                self.linker.save(draft, shared=shared)
            if self.relations:
                self.relations.save(draft)
            (draft / _CONTENTS_FILE).write_text(json.dumps(contents, indent=1) + "\n", encoding="utf-8")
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

    def with_relations(self, relations: RelationModel | None) -> "Tagger":
        """This model with another's relation model, which depends on no network."""
        return Tagger(self.recipe, self.card, self.branches, self.linker, relations)

    def excludes(self, first: str, second: str) -> bool:
        """Whether spans of these labels cannot overlap: a source annotated both and never overlapped them."""
        return first == second or (min(first, second), max(first, second)) in self.card.exclusive

    def predict(
        self,
        documents: Iterable[Document],
        *,
        labels: Collection[str] | None = None,
        tuned: bool = True,
        relations: Collection[str] = (),
        keep: Literal["spans", "concepts"] | None = None,
        species: str = "",
    ) -> Iterator[Prediction]:
        """Lazily tag each document for these labels, or all. `tuned=False` takes the plain torch path.

        With `keep="spans"` the documents keep their spans, and those of these labels, or of all, are only linked.
        With `keep="concepts"` they keep their concepts too.
        `relations` are the types to give, or "all".
        The relations that a document came with are never kept.
        `species`, such as "NCBITaxon:10090", is the one whose genes are meant in a text that names none.
        """
        if keep not in (None, "spans", "concepts"):
            raise UserError(f"Cannot keep {keep!r}. Only 'spans' or 'concepts' can be kept.")
        if keep == "concepts" and not relations:
            raise UserError("With the concepts kept, only relations are left to give. Say which types.")
        labels = [labels] if isinstance(labels, str) else labels
        relating = self._relating(relations, labels) if relations else None
        if keep:
            first: list[Step] = [self._relinking(labels, species)] if keep == "spans" else []
        else:
            first = self.steps(labels, tuned=tuned, species=species)
        return run([*first, relating or NoRelations()], map(Prediction, documents))

    def tag(
        self,
        documents: Sequence[Document],
        texts: Sequence[TokenizedText],
        *,
        labels: Collection[str] | None = None,
        tuned: bool = True,
    ) -> Iterator[Prediction]:
        """Like `predict`, for documents that have been tokenized already."""
        return run(
            self.steps(labels, tuned=tuned)[1:], self.network(labels, tuned=tuned).tag(documents, texts)
        )

    def steps(
        self, labels: Collection[str] | None = None, *, tuned: bool = True, species: str = ""
    ) -> list[Step]:
        """The pipeline that `predict` runs, with the network first."""
        wanted, network = self._asked(labels), self.network(labels, tuned=tuned)
        # A network that has learned negations is not second-guessed by the rules.
        heads = {label: label for label in network.labels - (set(DEPENDENT_LABELS) - self._by_rule)}
        later = steps_after_network(heads, language=self.card.language, linker=self.linker, species=species)
        return [network, *later, *([KeepLabels(wanted)] if network.labels != wanted else [])]

    def network(self, labels: Collection[str] | None = None, *, tuned: bool = True) -> NetworkStep:
        """The first step alone. It also finds disabilities if the rules need them for the labels asked for."""
        wanted = self._asked(labels)
        return NetworkStep(
            branches=self.branches,
            recipe=self.recipe,
            language=self.card.language,
            labels=wanted | {DISABILITY} if wanted & self._by_rule else wanted,
            excludes=self.excludes,
            tuned=tuned,
        )

    @property
    def _by_rule(self) -> frozenset[str]:
        return frozenset(DEPENDENT_LABELS).difference(*(branch.labels for branch in self.branches))

    def _relinking(self, labels: Collection[str] | None, species: str) -> RelinkStep:
        if not (self.linker or any(map(is_parsed, self.card.labels))):
            raise UserError("This model knows no concepts, so it cannot link spans.")
        linker = self.linker or Linker()
        asked = self._asked(labels)
        return RelinkStep(
            linker, {label for label in asked if label in linker.labels or is_parsed(label)}, species
        )

    def _relating(self, names: Collection[str], labels: Collection[str] | None) -> RelationStep:
        if self.relations is None:
            raise UserError("This model knows no relations. Train it on documents that have some.")
        names = [names] if isinstance(names, str) else names
        return RelationStep(self.relations, self.relations.chosen_types(names, labels), labels)

    def _asked(self, labels: Collection[str] | None) -> frozenset[str]:
        wanted = frozenset(self.labels if labels is None else [labels] if isinstance(labels, str) else labels)
        if unknown := wanted.difference(known := self.card.labels):
            raise UserError(f"The model has no label {min(unknown)!r}. It has: {', '.join(known)}.")
        return wanted


def check_destination(folder: Path) -> None:
    """Refuse a place where saving a model would destroy something other than a model."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Give a new or empty folder for the model.")
    ours = (CARD_FILE, _CONTENTS_FILE, "branch-", "linker.", storage.PREFIX)
    if folder.is_dir() and not all(p.name.startswith(ours) or p.suffix == SUFFIX for p in folder.iterdir()):
        raise UserError(f"{folder} holds other files. Give a new or empty folder for the model.")
