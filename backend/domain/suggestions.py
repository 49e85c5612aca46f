"""What curators are shown for a task."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from corpora import Document, Span
from corpora.document import Relation, RelationRules
from corpora.relations import CONCEPTS, rule_of

_REGION_ID = re.compile(r"cl([0-9a-f]{12})-\d+")


@dataclass(frozen=True, slots=True)
class Line:
    """A relation between two concepts, drawn between the suggestion's spans with the numbers in `ends`."""

    type: str
    concepts: tuple[str, str]
    ends: tuple[int, int]
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Suggestion:
    """Spans and relations in the project's names. The task with the lowest `rank` is served first."""

    id: str
    task_id: int
    text_digest: str
    model_version: str
    spans: tuple[Span, ...]
    rank: float
    sent_at: datetime | None = None
    relations: tuple[Line, ...] = ()
    # Whether the curator was shown nothing, on purpose.
    blind: bool = False
    # The project's present ones. They are not stored.
    relation_rules: RelationRules = field(default_factory=dict, compare=False)
    # About the whole document.
    answers: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def span_id(self, number: int) -> str:
        """The id under which one of the spans is sent, and comes back unless the curator removes it."""
        return f"cl{self.id}-{number}"

    def document(self, text: str) -> Document:
        """What the curator is shown: the spans under their ids, and the relations between those."""
        relations = (
            Relation(
                line.type,
                tuple(map(self.span_id, line.ends)),
                drawn=True,
                attributes={CONCEPTS: list(line.concepts)}
                | ({} if rule_of(line.type, self.relation_rules).directed else {"direction": "bi"}),
            )
            for line in self.relations
        )
        spans = (replace(span, id=self.span_id(number)) for number, span in enumerate(self.spans))
        return Document(
            text,
            spans=tuple(spans),
            relations=tuple(relations),
            answers=self.answers,
            relation_rules=self.relation_rules,
        )


def suggestion_of(span_id: object) -> str | None:
    """The id of the suggestion that a span came from, if it came from one."""
    found = _REGION_ID.fullmatch(str(span_id))
    return found[1] if found else None


@dataclass(frozen=True, slots=True)
class Edition:
    """A model version's suggestions under one state of a project's settings and terms.

    `settings` is a digest of the former, and `clock` the project's when the terms were last looked at.
    """

    model_version: str
    number: int
    settings: str
    clock: int

    @property
    def name(self) -> str:
        return f"{self.model_version}+{self.number}" if self.number else self.model_version


def version_of(edition: str) -> str:
    """The model version in an edition's name."""
    return edition.partition("+")[0]
