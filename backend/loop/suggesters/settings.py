"""A project's settings, worked out for one model version."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from backend.domain.schema import Schema
from corpora.document import RelationRules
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
    priority: tuple[str, ...]
    language: str
    species: str
    threshold: float
    strategy: str
    blind: float
    favoured: tuple[str, ...]
    # Each type of relation that is to be suggested, with the model's name for it.
    relation_types: Mapping[str, str]
    relation_rules: RelationRules

    @classmethod
    def from_schema(cls, schema: Schema, version: str, known: Iterable[str]) -> Self:
        """`known` are the labels that the model has."""
        settings, known = schema.settings, tuple(known)
        mapped = schema.heads((*known, DISABILITY, *DEPENDENT_LABELS))
        asked = tuple(head for head in known if head in mapped.values())
        dependent = tuple(label for label, head in mapped.items() if head in DEPENDENT_LABELS)
        off = schema.among((*settings.no_memory, *dependent))
        return cls(
            version=version,
            heads=mapped,
            asked=asked,
            dependent=dependent,
            remembered=tuple(label for label in mapped if label not in off),
            priority=schema.priority,
            language=settings.language,
            species=settings.species or "",
            threshold=settings.threshold,
            # With no model for any label, every document is equally unknown.
            strategy=settings.strategy if asked or schema.only_screens else "random",
            blind=settings.blind,
            relation_types=schema.relation_heads,
            relation_rules=schema.relation_rules,
            favoured=schema.among(settings.favour),
        )
