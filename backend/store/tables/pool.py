"""Tables of a project's pool. A document is known by its number, which is never given out again."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index, LargeBinary
from sqlalchemy.orm import Mapped, mapped_column

from backend.store.tables.base import Base, Big, Key, Owner


class PoolRow(Base):
    """It keeps the counts, so that nothing has to count a million rows."""

    __tablename__ = "pools"

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    next_number: Mapped[int] = mapped_column(default=0)
    documents: Mapped[int] = mapped_column(default=0)
    scored: Mapped[int] = mapped_column(default=0)
    shards_scored: Mapped[int] = mapped_column(default=0)
    growing_until: Mapped[datetime | None]
    stopped: Mapped[bool] = mapped_column(default=False)
    listed_through: Mapped[Big | None]
    draw: Mapped[dict[str, Any] | None]
    tagging: Mapped[dict[str, Any] | None]
    wanted: Mapped[list[Any] | None]


class PoolDocumentRow(Base):
    __tablename__ = "pool_documents"

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    number: Mapped[Key]
    body: Mapped[dict[str, Any]]


class PoolShardRow(Base):
    """Documents that were stored together, and are scored and tagged together."""

    __tablename__ = "pool_shards"
    __table_args__ = (Index(None, "project_id", "tagged", "start", "size"),)

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    start: Mapped[Key]
    size: Mapped[int]
    scored: Mapped[bool] = mapped_column(default=False)
    # The file or search that they came from.
    source: Mapped[str | None]
    # Packed numbers: the keys of its texts and ids, and the words of each text.
    hashes: Mapped[bytes] = mapped_column(LargeBinary)
    words: Mapped[bytes] = mapped_column(LargeBinary)
    # The last round of tagging that has done it.
    tagged: Mapped[int] = mapped_column(default=0, server_default="0")


class PoolScoreRow(Base):
    __tablename__ = "pool_scores"

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    number: Mapped[Key]
    rank: Mapped[float]
    # A digest of the model and the settings that gave the rank.
    scorer: Mapped[str]


class ShortlistRow(Base):
    __tablename__ = "pool_shortlist"

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    number: Mapped[Key]
    place: Mapped[int]
    relevant: Mapped[bool]


class PoolTaskRow(Base):
    """One task of a document. The row is written before the task is sent, and gets its id afterwards."""

    __tablename__ = "pool_tasks"

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    number: Mapped[Key]
    part: Mapped[Key]
    text_hash: Mapped[str]
    sent_at: Mapped[datetime]
    task_id: Mapped[Big | None] = mapped_column(index=True)


class SearchRow(Base):
    __tablename__ = "pool_searches"
    # A fetch that is under way must not take a new search for its own.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Key]
    project_id: Mapped[Owner]
    # The query and the PMIDs.
    asked: Mapped[dict[str, Any]]
    full_text: Mapped[bool]
    saved: Mapped[bool]
    fetched_at: Mapped[datetime | None]
    failed_at: Mapped[datetime | None]
    # The last fetch's count, notes and problem.
    outcome: Mapped[dict[str, Any]] = mapped_column(default=dict)
