"""Tables of the lead's guidelines, and of the mends of finished work."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from backend.store.tables.base import Base, Big, Created, Key, Owner


class GuidelineRow(Base):
    """A pin or a block has the `key` and the label of its term. One that is lifted stays, with the time."""

    __tablename__ = "guidelines"
    __table_args__ = (Index(None, "project_id", "key"),)

    id: Mapped[Key]
    project_id: Mapped[Owner]
    key: Mapped[str | None]
    rule: Mapped[dict[str, Any]]
    note: Mapped[str]
    made_at: Mapped[datetime | None]
    lifted_at: Mapped[datetime | None]
    # The numbers of the mends that made it and that replaced it.
    mend: Mapped[int | None]
    lifted_by: Mapped[int | None]


class MendRow(Base):
    __tablename__ = "mends"
    __table_args__ = (UniqueConstraint("project_id", "number"), Index(None, "state"))

    id: Mapped[Key]
    project_id: Mapped[Owner]
    number: Mapped[int | None]
    rule: Mapped[dict[str, Any]]
    whole: Mapped[bool]
    note: Mapped[str]
    state: Mapped[str]
    made_at: Mapped[Created]
    # When it was last confirmed or undone. Mends run in this order.
    asked_at: Mapped[datetime | None]
    problem: Mapped[str]
    figures: Mapped[dict[str, Any]]


class StepRow(Base):
    __tablename__ = "mend_steps"
    __table_args__ = (Index(None, "project_id", "annotation_id"),)

    mend_id: Mapped[int] = mapped_column(ForeignKey("mends.id", ondelete="CASCADE"), primary_key=True)
    annotation_id: Mapped[Big] = mapped_column(primary_key=True)
    project_id: Mapped[Owner]
    task_id: Mapped[Big]
    base: Mapped[int]
    patches: Mapped[list[Any]]
    state: Mapped[str]
    reason: Mapped[str]
    writing: Mapped[str | None]
    written: Mapped[str | None]
