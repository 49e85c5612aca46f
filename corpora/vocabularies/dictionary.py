"""Dictionaries: the names under which the concepts of one label appear in text."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from corpora.concepts import normalise


@dataclass(frozen=True, slots=True)
class Concept:
    """A preferred name and its synonyms. A plain term list has no ids."""

    name: str
    id: str | None = None
    synonyms: tuple[str, ...] = ()
    # Its ids in other vocabularies, and its alternative ids in this one.
    other_ids: tuple[str, ...] = ()
    _: KW_ONLY
    parents: tuple[str, ...] = ()
    # The ids that this one has replaced.
    retired_ids: tuple[str, ...] = ()
    # Its places in MeSH's trees. A supplementary record has those of its descriptors.
    tree_numbers: tuple[str, ...] = ()
    # A gene's `name` is its symbol. It also has a full name, a species' id, and a kind such as protein-coding.
    full_name: str = ""
    species: str | None = None
    kind: str = ""


@dataclass(frozen=True, slots=True)
class Dictionary:
    name: str
    label: str
    concepts: tuple[Concept, ...]
    # The publisher's name for this edition, where the file states one.
    release: str = ""


def tidy_concept(
    name: str, id: str | None, synonyms: Iterable[str], other_ids: Iterable[str] = (), **more: Any
) -> Concept:
    """A concept as a file gives it, with its ids normalised and without blank or repeated names."""
    id = normalise(id) if id else None
    names = tuple(s for s in dict.fromkeys(map(str.strip, synonyms)) if s and s != name)
    return Concept(name, id, names, distinct_ids(other_ids, besides=id), **more)


def distinct_ids(ids: Iterable[str], *, besides: str | None = None) -> tuple[str, ...]:
    return tuple(id for id in dict.fromkeys(map(normalise, filter(None, ids))) if id and id != besides)
