"""Documents and what is marked in them. Offsets are code points, end exclusive."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from corpora.errors import UserError

_NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())
_ANSWER = "_answer"
SPLITS = ("train", "dev", "test")
_SPLIT_NAMES = {"training": "train", "testing": "test"} | dict.fromkeys(
    ("devel", "develop", "development", "val", "valid", "validation"), "dev"
)


@dataclass(frozen=True, slots=True)
class Candidate:
    """A concept that a span may stand for."""

    id: str
    name: str = ""
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Span:
    """A labelled stretch of text. When it is discontinuous, `start` and `end` enclose its `fragments`."""

    start: int
    end: int
    label: str
    _: KW_ONLY
    id: str | None = None
    fragments: tuple[tuple[int, int], ...] = ()
    concepts: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    score: float | None = None
    attributes: Mapping[str, Any] = field(default_factory=dict, hash=False)
    provenance: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def extents(self) -> tuple[tuple[int, int], ...]:
        """The stretches that the span covers: its fragments, or else the whole of it."""
        return self.fragments or ((self.start, self.end),)

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Passage:
    """A part of a document's text, such as its title."""

    start: int
    end: int
    type: str = ""
    _: KW_ONLY
    attributes: Mapping[str, Any] = field(default_factory=dict, hash=False)
    # The keys of its JSON form that Curaloop does not know, which are written back as they came.
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Relation:
    """A typed link of the whole document, whose arguments are entities: concept ids, or terms that have none.

    The arguments of one that is `drawn` are the ids of spans, or of other relations, and never entities.
    """

    type: str
    arguments: tuple[str, ...]
    _: KW_ONLY
    drawn: bool = False
    id: str | None = None
    attributes: Mapping[str, Any] = field(default_factory=dict, hash=False)
    # The keys of its JSON form that Curaloop does not know, which are written back as they came.
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class RelationRule:
    """Whether a type of relation has a direction, and the labels that it joins, in order. With none, it joins any."""

    directed: bool = True
    joins: tuple[tuple[str, str], ...] = ()

    def way(self, first: str, second: str) -> int:
        """1 if it joins these labels, -1 if it does so the other way round, and otherwise 0."""
        return 1 if not self.joins or (first, second) in self.joins else -((second, first) in self.joins)


# By the type's `standard_type`.
RelationRules = Mapping[str, RelationRule]


@dataclass(frozen=True, slots=True)
class Document:
    """A text, never normalised, with its spans. `labels` are those it is fully annotated for, if known.

    So are `relation_types`: a document that lists a type and has no such relation says that there is none.
    `meta` came with the text, and `answers` are what was said about it as a whole. `choices` names the answers and
    the spans' attributes that were chosen from a list, if that is known. The others are notes.
    `relation_rules` are those that its project states. No file holds them.
    """

    text: str
    _: KW_ONLY
    id: str | None = None
    spans: tuple[Span, ...] = ()
    labels: tuple[str, ...] | None = None
    split: str | None = None
    passages: tuple[Passage, ...] = ()
    relations: tuple[Relation, ...] = ()
    relation_types: tuple[str, ...] | None = None
    meta: Mapping[str, Any] = field(default_factory=dict, hash=False)
    answers: Mapping[str, Any] = field(default_factory=dict, hash=False)
    choices: tuple[str, ...] | None = field(default=None, compare=False)
    relation_rules: RelationRules = field(default_factory=dict, compare=False)


def answers_in_meta(document: Document) -> Document:
    """As files have it. An answer whose name the `meta` has gains `_answer`."""
    if not document.answers:
        return document
    named = {name + _ANSWER * (name in document.meta): answer for name, answer in document.answers.items()}
    return replace(document, meta={**document.meta, **named}, answers={})


def answers_from_meta(document: Document, given: Mapping[str, Any]) -> Document:
    """Undo `answers_in_meta`, given the `meta` that the document had before."""
    names = {name + _ANSWER: name for name in given}
    answers = {names.get(key, key): value for key, value in document.meta.items() if key not in given}
    return replace(document, meta=given, answers=answers) if answers else document


def text_hash(text: str) -> str:
    """Identify a text by its letters and digits, so that copies spaced or punctuated otherwise agree."""
    # Dropping ASCII's other characters as bytes is many times quicker than the pattern.
    letters = text.casefold().encode(errors="ignore").translate(None, _NOT_ALPHANUMERIC)
    if not letters.isascii():
        letters = re.sub(r"[\W_]+", "", letters.decode()).encode()
    return hashlib.sha256(letters).hexdigest()[:20]


def split_name(name: str) -> str:
    """One of `SPLITS`, from any usual name for it."""
    split = _SPLIT_NAMES.get(name.strip().lower(), name.strip().lower())
    if split not in SPLITS:
        raise UserError(f"There is no split called {name!r}. The splits are train, dev and test.")
    return split
