"""Tables of curators' annotations."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column

from backend.store.tables.base import Base, Big, Created, Key, Owner


class RevisionRow(Base):
    """One state of one annotation. Rows are never removed, and `original` never changes."""

    __tablename__ = "revisions"
    __table_args__ = (
        Index(None, "project_id", "annotation_id"),
        Index(None, "project_id", "task_id"),
        Index(None, "concepts_editable", "project_id"),
    )

    id: Mapped[Key]
    project_id: Mapped[Owner]
    annotation_id: Mapped[Big]
    task_id: Mapped[Big]
    document_id: Mapped[int | None] = mapped_column(
        ForeignKey("documents.id", ondelete="CASCADE"), index=True
    )
    kind: Mapped[str]
    author: Mapped[str | None]
    made_at: Mapped[datetime]
    seconds: Mapped[float | None]
    ground_truth: Mapped[bool]
    # What the annotation adds to its document: spans, relations, answers, and the labels that the config had.
    marks: Mapped[dict[str, Any]]
    suggestion_id: Mapped[str | None]
    # Label Studio's own result, so that nothing is lost where it could not be read.
    original: Mapped[list[Any]] = mapped_column(deferred=True)
    stored_at: Mapped[Created]
    updated_by: Mapped[str | None]
    created_at: Mapped[datetime | None]
    task_created_at: Mapped[datetime | None]
    task_updated_at: Mapped[datetime | None]
    # Null in the rows of release 0.1.0, until they have been read again.
    concepts_editable: Mapped[bool | None]
    # Each as its type and its two concepts.
    lost_relations: Mapped[list[Any] | None]
    # The number and the patches of the mend that made it, if no curator did.
    mend: Mapped[dict[str, Any] | None]


class AnnotationRow(Base):
    """Which revision of an annotation stands. A deletion may arrive before any revision."""

    __tablename__ = "annotations"
    __table_args__ = (Index(None, "project_id", "task_id"), Index(None, "project_id", "changed"))

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    annotation_id: Mapped[Big] = mapped_column(primary_key=True)
    task_id: Mapped[Big | None]
    revision_id: Mapped[int | None] = mapped_column(
        ForeignKey("revisions.id", ondelete="CASCADE"), index=True
    )
    kind: Mapped[str | None]
    # The project's clock, and the time, when this annotation last changed the gold.
    changed: Mapped[int] = mapped_column(default=0)
    changed_at: Mapped[datetime | None]
    created_at: Mapped[Created]
    deleted_at: Mapped[datetime | None]
    missed_at: Mapped[datetime | None]
    lost: Mapped[str | None]
    # Whether it was first submitted on the curator's page, and not in Label Studio's own screen.
    on_page: Mapped[bool] = mapped_column(default=False, server_default=false())
