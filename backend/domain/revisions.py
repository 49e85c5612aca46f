"""What curators submitted."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from backend.domain.mends import Mending
from corpora import Document
from corpora.document import Relation

Kind = Literal["reviewed", "skipped", "unreviewed", "unreadable"]
# What Label Studio no longer has since it was restored from a backup: the annotation, or its last edit.
# A loss is "possible" if the annotation was taken for deleted, though a restore would explain it as well.
Loss = Literal["annotation", "edit", "possible"]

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
    # Whether the curator had a box for concepts. Only then does an empty one say anything.
    concepts_editable: bool = False
    # Whether the annotation was first submitted on the curator's page, and not in Label Studio's own screen.
    on_page: bool = False
    # Whether its lines are all the relations that there are, so that none can have gone with a span. Not stored.
    explicit: bool = False
    # Label Studio's times for the task, by which a restore from a backup is recognised.
    task_created_at: datetime | None = None
    task_updated_at: datetime | None = None
    # Relations between concept ids whose line went with a span, though both concepts remain. Nobody rejected them.
    lost_relations: tuple[Relation, ...] = ()
    # The document's relations before the project's rules were applied, if it states any.
    lines_as_drawn: tuple[Relation, ...] = ()
    mend: Mending | None = None


@dataclass(frozen=True, slots=True)
class AnnotationState:
    """Which revision of an annotation stands, and whether it still counts. A deletion may precede any revision.

    `missed_at` is set if it was only taken for deleted, and is the time of the listing that lacked it.
    """

    id: int
    task_id: int | None = None
    revision_id: int | None = None
    kind: Kind | None = None
    deleted_at: datetime | None = None
    missed_at: datetime | None = None
    lost: Loss | None = None
    # These four are the standing revision's.
    made_at: datetime | None = None
    stored_at: datetime | None = None
    task_created_at: datetime | None = None
    task_updated_at: datetime | None = None

    @property
    def gold_revision(self) -> int | None:
        return self.revision_id if self.kind == "reviewed" and self.deleted_at is None else None

    @property
    def gone_since(self) -> datetime | None:
        return self.missed_at or self.deleted_at


def studio_id(stored_id: int) -> int:
    """The id that Label Studio gave to an annotation or a task, even if it has since been set aside."""
    return stored_id % SET_ASIDE
