"""How much work a model's suggestions leave to a curator, measured on documents whose gold is known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from backend.loop.labels import relabelled
from backend.loop.layers import LAYERS
from backend.loop.suggesters.pipeline import Pipeline
from corpora import Document


@dataclass(frozen=True, slots=True)
class Effort:
    """The errors under each layer, and all the layers' figures, of which `f1` is the first layer's."""

    errors: tuple[int, ...]
    figures: dict[str, Any]

    @property
    def f1(self) -> float:
        return float(self.figures["f1"])

    @property
    def total(self) -> int:
        return sum(self.errors)


def measure(documents: Sequence[Document], pipeline: Pipeline) -> Effort:
    return effort(*attempt(documents, pipeline))


def attempt(documents: Sequence[Document], pipeline: Pipeline) -> tuple[list[Document], list[Document]]:
    """The gold in the project's present labels and types of relation, and the suggestions for it."""
    names = {label: label for label in pipeline.settings.heads}
    types = {name: name for name in pipeline.settings.relation_types}
    gold = [relabelled(document, names, types) for document in documents]
    return gold, list(pipeline.suggest(replace(document, spans=(), answers={}) for document in gold))


def effort(gold: Sequence[Document], suggested: Sequence[Document]) -> Effort:
    """Of suggestions that are already made, one for each gold document."""
    errors, figures = zip(*(x.work(list(zip(gold, suggested, strict=True))) for x in LAYERS), strict=True)
    return Effort(errors, {name: value for own in figures for name, value in own.items()})
