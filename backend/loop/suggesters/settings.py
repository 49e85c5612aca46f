"""A project's settings, worked out for one model version."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from backend.domain.project_settings import ProjectSettings
from backend.domain.projects import Label
from backend.loop.labels import heads, relation_heads
from model.rules.negation import DEPENDENT_LABELS, DISABILITY


@dataclass(frozen=True, slots=True)
class ServingSettings:
    """Every setting that shapes a suggestion. No model has to be loaded to know them."""

    version: str
    # Each of the project's labels with its head, and the heads among them that the model has.
    heads: Mapping[str, str]
    asked: tuple[str, ...]
    # The labels whose spans are made only around other spans, and those that have a term memory.
    dependent: tuple[str, ...]
    remembered: tuple[str, ...]
    language: str
    species: str
    threshold: float
    strategy: str
    blind: float
    favoured: tuple[str, ...]
    # Each type of relation that is to be suggested, with the model's name for it.
    relation_types: Mapping[str, str]

    @classmethod
    def of(
        cls,
        labels: Iterable[Label],
        settings: ProjectSettings,
        version: str,
        known: Iterable[str],
        relation_types: Iterable[Label] = (),
    ) -> Self:
        """`known` are the labels that the model has."""
        labels, known = tuple(labels), tuple(known)
        mapped = heads(labels, settings.label_map, (*known, DISABILITY, *DEPENDENT_LABELS))
        asked = tuple(head for head in known if head in mapped.values())
        dependent = tuple(label for label, head in mapped.items() if head in DEPENDENT_LABELS)
        off = {name.casefold() for name in (*settings.no_memory, *dependent)}
        wanted = {name.casefold() for name in settings.favour}
        return cls(
            version=version,
            heads=mapped,
            asked=asked,
            dependent=dependent,
            remembered=tuple(
                label.name for label in labels if off.isdisjoint(map(str.casefold, label.names))
            ),
            language=settings.language,
            species=settings.species or "",
            threshold=settings.threshold,
            # With no model for any label, every document is equally unknown.
            strategy=settings.strategy if asked else "random",
            blind=settings.blind,
            relation_types=relation_heads(relation_types, settings.label_map),
            favoured=tuple(label.name for label in labels if wanted & set(map(str.casefold, label.names))),
        )
