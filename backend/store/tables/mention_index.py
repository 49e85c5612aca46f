"""Tables of the index of mentions, which says what each task's gold holds. All of it follows from the revisions."""

from typing import Annotated, Any

from sqlalchemy import BigInteger, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from backend.store.tables.base import Base

# A row is little more than its key, so SQLite is told to store nothing beside the key's tree.
_KEYED: dict[str, Any] = {"sqlite_with_rowid": False}
_Project = Annotated[int, mapped_column(ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True)]
_Task = Annotated[int, mapped_column(BigInteger, primary_key=True)]
_Key = Annotated[str, mapped_column(primary_key=True)]


class MentionRow(Base):
    """How many of a task's mentions have one term, label and concept. One with two ids counts under each."""

    __tablename__ = "gold_mentions"
    __table_args__ = (
        Index(None, "project_id", "term", "label", "concept", "task_id"),
        Index(None, "project_id", "concept", "task_id"),
        Index(None, "project_id", "label", "task_id"),
        _KEYED,
    )

    project_id: Mapped[_Project]
    task_id: Mapped[_Task]
    term: Mapped[_Key]
    label: Mapped[_Key]
    concept: Mapped[_Key]
    mentions: Mapped[int]


class TreatmentRow(Base):
    """The sums of `gold_mentions` over a project's tasks."""

    __tablename__ = "gold_treatments"
    __table_args__ = (
        Index(None, "project_id", "concept"),
        Index(None, "project_id", "label", "mentions"),
        _KEYED,
    )

    project_id: Mapped[_Project]
    term: Mapped[_Key]
    label: Mapped[_Key]
    concept: Mapped[_Key]
    mentions: Mapped[int]
    tasks: Mapped[int]


class WordRow(Base):
    """The checksum of a word of a task's text. It is `unmarked` if it stands somewhere outside every mention."""

    __tablename__ = "gold_words"
    __table_args__ = (Index(None, "project_id", "word", "task_id", "unmarked"), _KEYED)

    project_id: Mapped[_Project]
    task_id: Mapped[_Task]
    word: Mapped[int] = mapped_column(primary_key=True)
    unmarked: Mapped[bool]


class CuratorRow(Base):
    """Somebody whose annotation of a task counts."""

    __tablename__ = "gold_curators"
    __table_args__ = (Index(None, "project_id", "curator", "task_id"), _KEYED)

    project_id: Mapped[_Project]
    task_id: Mapped[_Task]
    curator: Mapped[_Key]


class OutdatedRow(Base):
    """A task whose gold may have changed since its rows were written."""

    __tablename__ = "gold_outdated"
    __table_args__ = (_KEYED,)

    project_id: Mapped[_Project]
    task_id: Mapped[_Task]
