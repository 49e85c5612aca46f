"""What curators submitted."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from corpora import Document

Kind = Literal["reviewed", "skipped", "unreviewed", "unreadable"]
# What Label Studio no longer has since it was restored from a backup: the annotation, or its last edit.
Loss = Literal["annotation", "edit"]

# Work whose id a restored Label Studio has given out again is kept under that id plus a multiple of this.
SET_ASIDE = 10**12


@dataclass(frozen=True, slots=True)
class Revision:
    """One state of an annotation: the document with its spans and the labels that the config then had.

    `author` made the annotation at `created_at`, and `updated_by` saved this state of it at `made_at`.
    Release 0.1.0 stored neither `created_at` nor `updated_by`.
    """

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
    updated_by: str | None = None
    created_at: datetime | None = None
    lost: Loss | None = None


def studio_id(stored_id: int) -> int:
    """The id that Label Studio gave to an annotation or a task, even if it has since been set aside."""
    return stored_id % SET_ASIDE
