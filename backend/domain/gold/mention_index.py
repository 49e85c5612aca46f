"""What the index of mentions holds, and the keys under which it is kept."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from backend.domain.digests import digest
from corpora.text.term_keys import term_key

# Three keys must fit in one entry of a PostgreSQL index.
_LONGEST_KEY = 600  # bytes


class Treatment(NamedTuple):
    """How some words were marked. `concept` is one normalised id, the verdict that none fits, or empty."""

    term: str
    label: str
    concept: str


@dataclass(frozen=True, slots=True)
class IndexedTask:
    """What one task's gold holds. `words` says of each `word_code` whether it stands outside every mention too."""

    mentions: Mapping[Treatment, int]
    words: Mapping[int, bool]
    curators: frozenset[str]


@dataclass(frozen=True, slots=True)
class TreatmentCount:
    treatment: Treatment
    mentions: int
    tasks: int


@dataclass(frozen=True, slots=True)
class TaskFilter:
    """What a task must hold. `term`, `label` and `concept` describe one mention, and None stands for any."""

    term: str | None = None
    label: str | None = None
    concept: str | None = None
    words: frozenset[int] = frozenset()
    unmarked: bool = False
    curator: str | None = None


def index_key(text: str) -> str:
    """The text itself, unless a database could not index it."""
    return text if text.isprintable() and len(text.encode()) <= _LONGEST_KEY else f"#{digest(text)}"


def index_term(mention: str) -> str:
    """Its term in any letter case. It is empty for a stretch that is no term."""
    return index_key((term_key(mention) or "").casefold())


def word_code(word: str) -> int:
    """Two words may share a code, so a task that is found by its words must still be read."""
    return zlib.crc32(word.casefold().encode(errors="surrogatepass")) >> 1
