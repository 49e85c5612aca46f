"""Tables of what curators' work teaches about terms, and of which suggestions have followed it."""

from typing import Any

from sqlalchemy import Index, false
from sqlalchemy.orm import Mapped, mapped_column

from backend.store.tables.base import Base, Big, Created, Owner


class LessonRow(Base):
    """What the standing revision of an annotation says about one term, kept so that it can be taken back."""

    __tablename__ = "lessons"
    __table_args__ = (Index(None, "project_id", "key"),)

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    annotation_id: Mapped[Big] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[str] = mapped_column(primary_key=True)
    task_id: Mapped[Big]
    evidence: Mapped[dict[str, Any]]
    forgotten: Mapped[bool] = mapped_column(server_default=false())


class TermRow(Base):
    """The sum of a term's lessons, but for the forgotten ones. Its pins and blocks are among the guidelines."""

    __tablename__ = "terms"
    __table_args__ = (Index(None, "project_id", "changed"),)

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[str]
    evidence: Mapped[dict[str, Any]]
    forgotten: Mapped[bool] = mapped_column(server_default=false())
    # The project's clock when the evidence last changed, and when that last altered what is suggested.
    changed: Mapped[int]
    swayed: Mapped[int]


class RejectedPhraseRow(Base):
    """A phrase that the lead does not want offered as a term. `key` is in small letters."""

    __tablename__ = "rejected_phrases"

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    label: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[str]
    made_at: Mapped[Created]


class EditionRow(Base):
    """The latest edition of a model version's suggestions for a project."""

    __tablename__ = "editions"

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    model_version: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int]
    settings: Mapped[str]
    clock: Mapped[int]
