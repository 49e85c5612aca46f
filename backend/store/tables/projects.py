"""Tables of projects, their documents and what was suggested for them."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from backend.store.tables.base import Base, Big, Created, Key, Owner


class ProjectRow(Base):
    __tablename__ = "projects"
    # A purged project's id must not pass to another: servers cache term memory under it.
    __table_args__ = (UniqueConstraint("studio_id", "studio_created"), {"sqlite_autoincrement": True})

    id: Mapped[Key]
    studio_id: Mapped[Big]
    studio_created: Mapped[Big]
    title: Mapped[str] = mapped_column(default="")
    label_config: Mapped[str] = mapped_column(default="")
    config_at: Mapped[datetime | None]
    labels: Mapped[list[Any]] = mapped_column(default=list)
    relation_types: Mapped[list[Any] | None]
    settings: Mapped[dict[str, Any]] = mapped_column(default=dict)
    hand_settings: Mapped[dict[str, Any]] = mapped_column(default=dict)
    connection: Mapped[dict[str, Any] | None]
    problems: Mapped[dict[str, Any]] = mapped_column(default=dict)
    reported_tasks: Mapped[int | None]
    reported_annotations: Mapped[int | None]
    # Counts every change to the gold or to term memory; rows are stamped with it.
    clock: Mapped[int] = mapped_column(default=0)
    patched_through: Mapped[int] = mapped_column(default=0)
    trained_inputs: Mapped[str] = mapped_column(default="")
    training_requested_at: Mapped[datetime | None]
    sync_due_at: Mapped[Created]
    synced_at: Mapped[datetime | None]
    created_at: Mapped[Created]
    required_overlap: Mapped[int] = mapped_column(default=1, server_default="1")
    curator_names: Mapped[dict[str, Any] | None]
    listened_at: Mapped[datetime | None]
    gap_since: Mapped[datetime | None]
    gap_until: Mapped[datetime | None]
    refusal: Mapped[str | None]
    mended: Mapped[dict[str, Any] | None]


class DocumentRow(Base):
    """A task's text and data at one time. An edited task gets a new row, so old offsets stay true."""

    __tablename__ = "documents"
    __table_args__ = (UniqueConstraint("project_id", "task_id", "digest"),)

    id: Mapped[Key]
    project_id: Mapped[Owner]
    task_id: Mapped[Big]
    digest: Mapped[str]
    text_hash: Mapped[str]
    body: Mapped[dict[str, Any]]


class TaskRow(Base):
    __tablename__ = "tasks"
    __table_args__ = (Index(None, "project_id", "rank"),)

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    task_id: Mapped[Big] = mapped_column(primary_key=True)
    document_id: Mapped[int | None] = mapped_column(
        ForeignKey("documents.id", ondelete="CASCADE"), index=True
    )
    # A digest of the data that the document was read from, which spares reading it again.
    source: Mapped[str | None]
    # The network's last output, from which a suggestion is revised without running it again.
    prediction: Mapped[dict[str, Any] | None] = mapped_column("reading")
    suggestion_id: Mapped[str | None]
    # The score that Label Studio orders the task by, and a later model's rank for it that has not been sent.
    rank: Mapped[float | None]
    unsent_rank: Mapped[float | None]
    ahead: Mapped[bool] = mapped_column(default=False, server_default=false())
    created_at: Mapped[Created]
    deleted_at: Mapped[datetime | None]


class SuggestionRow(Base):
    __tablename__ = "suggestions"
    __table_args__ = (Index(None, "project_id", "task_id"),)

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    task_id: Mapped[Big]
    text_digest: Mapped[str]
    model_version: Mapped[str]
    spans: Mapped[list[Any]]
    relations: Mapped[list[Any] | None]
    answers: Mapped[dict[str, Any] | None]
    blind: Mapped[bool] = mapped_column(default=False, server_default=false())
    rank: Mapped[float]
    sent_at: Mapped[Created]
    # When a sync first found that Label Studio did not hold it.
    unused_since: Mapped[datetime | None]


class SketchRow(Base):
    """Tasks that share a band are near-duplicates."""

    __tablename__ = "sketches"

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    band: Mapped[Big] = mapped_column(primary_key=True)
    task_id: Mapped[Big] = mapped_column(primary_key=True)
