"""What curators submitted."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from corpora import Document

Kind = Literal["reviewed", "skipped", "unreviewed", "unreadable"]


@dataclass(frozen=True, slots=True)
class Revision:
    """One state of an annotation: the document with its spans and the labels that the config then had."""

    annotation_id: int
    task_id: int
    kind: Kind
    made_at: datetime
    document: Document | None
    author: str | None = None
    seconds: float | None = None
    ground_truth: bool = False
    suggestion_id: str | None = None
    id: int = 0
    deleted: bool = False
