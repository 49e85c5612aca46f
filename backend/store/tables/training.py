"""Tables of models, the decisions about them, training runs and leases."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from backend.store.tables.base import Base, Created, Key, Owner


class ModelRow(Base):
    """A model in the model store. A base model belongs to no project."""

    __tablename__ = "models"

    version: Mapped[str] = mapped_column(primary_key=True)
    project_id: Mapped[Owner | None] = mapped_column(index=True)
    parent: Mapped[str | None]
    language: Mapped[str]
    recipe: Mapped[str]
    labels: Mapped[list[Any]]
    damage: Mapped[str | None]
    created_at: Mapped[Created]
    pruned_at: Mapped[datetime | None]
    # The terms and settings that an imported model brought to its project.
    brought: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)


class DecisionRow(Base):
    """The history of what a project is served or, without a project, of the base models."""

    __tablename__ = "decisions"

    id: Mapped[Key]
    project_id: Mapped[Owner | None] = mapped_column(index=True)
    action: Mapped[str]
    version: Mapped[str]
    previous: Mapped[str | None]
    reason: Mapped[str]
    figures: Mapped[dict[str, Any]]
    made_at: Mapped[Created]


class RunRow(Base):
    __tablename__ = "runs"

    id: Mapped[Key]
    project_id: Mapped[Owner] = mapped_column(index=True)
    kind: Mapped[str]
    cause: Mapped[str]
    clock: Mapped[int]
    outcome: Mapped[str | None]
    version: Mapped[str | None]
    detail: Mapped[str] = mapped_column(default="")
    started_at: Mapped[Created]
    finished_at: Mapped[datetime | None]
    learned: Mapped[str | None]


class LeaseRow(Base):
    __tablename__ = "leases"

    name: Mapped[str] = mapped_column(primary_key=True)
    token: Mapped[str]
    host: Mapped[str]
    pid: Mapped[int]
    expires_at: Mapped[datetime]
