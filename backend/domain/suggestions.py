"""What curators are shown for a task."""

from dataclasses import dataclass
from datetime import datetime

from corpora import Span


@dataclass(frozen=True, slots=True)
class Suggestion:
    """Spans in the project's labels. The task with the lowest `rank` is served first."""

    id: str
    task_id: int
    text_digest: str
    model_version: str
    spans: tuple[Span, ...]
    rank: float
    sent_at: datetime | None = None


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
