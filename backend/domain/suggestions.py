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
