"""The table of the lead's decisions."""

from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped

from backend.store.tables.base import Base, Big, Created, Key, Owner


class AdjudicationRow(Base):
    __tablename__ = "adjudications"
    __table_args__ = (Index(None, "project_id", "task_id"),)

    id: Mapped[Key]
    project_id: Mapped[Owner]
    task_id: Mapped[Big]
    author: Mapped[str]
    settles: Mapped[list[Any]]
    marks: Mapped[dict[str, Any]]
    changed: Mapped[int]
    made_at: Mapped[Created]
