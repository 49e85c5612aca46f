"""What a project's lead decided where curators differ."""

from dataclasses import dataclass
from datetime import datetime

from corpora import Span


@dataclass(frozen=True, slots=True)
class Adjudication:
    task_id: int
    author: str
    settles: tuple[int, ...]
    spans: tuple[Span, ...]
    made_at: datetime
