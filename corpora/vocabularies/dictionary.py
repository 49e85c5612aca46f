"""Dictionaries: the names under which the concepts of one label appear in text."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Concept:
    """A preferred name and its synonyms. A plain term list has no ids."""

    name: str
    id: str | None = None
    synonyms: tuple[str, ...] = ()
    other_ids: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Dictionary:
    name: str
    label: str
    concepts: tuple[Concept, ...]
