"""Tables of the index of facts. The curated ones follow from the revisions, and the predicted ones from the pool."""

from typing import Annotated, Any

from sqlalchemy import BigInteger, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from backend.domain.gold.fact_index import FLOORS
from backend.store.tables.base import Base, Big, Key, Owner

_KEYED: dict[str, Any] = {"sqlite_with_rowid": False}
_Text = Annotated[str, mapped_column(primary_key=True)]


def _where_set(column: str, *columns: str) -> Index:
    is_set = text(f"{column} IS NOT NULL")
    return Index(None, "project_id", *columns, sqlite_where=is_set, postgresql_where=is_set)


class FactRow(Base):
    """It has a `pair` only while it stands. A prediction that a curator's work replaces is kept, for a deletion."""

    __tablename__ = "facts"
    __table_args__ = (
        Index(None, "project_id", "paper"),
        _where_set("pair", "pair", "supports", "level"),
        _where_set("pair", "level", "lot"),
    )

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    predicted: Mapped[bool] = mapped_column(primary_key=True)
    origin: Mapped[Big] = mapped_column(primary_key=True)
    place: Mapped[Key]
    paper: Mapped[Big]
    at: Mapped[int]
    pair: Mapped[int | None]
    supports: Mapped[bool]
    level: Mapped[int]
    lot: Mapped[Big]
    body: Mapped[list[Any]]


class PairRow(Base):
    """The sums of the standing facts. It has a weight for each of the `FLOORS` that a fact of it reaches."""

    __tablename__ = "fact_pairs"
    __table_args__ = (
        Index(None, "project_id", "key", unique=True),
        *(Index(None, "project_id", column) for column in ("kind", "first", "second")),
        *(_where_set(f"weight_{floor}", f"weight_{floor}", "number") for floor in FLOORS),
        _KEYED,
    )

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    number: Mapped[Key]
    key: Mapped[Big]
    kind: Mapped[str]
    first: Mapped[str]
    second: Mapped[str]
    weight_0: Mapped[int | None]
    weight_70: Mapped[int | None]
    weight_90: Mapped[int | None]
    weight_101: Mapped[int | None]
    tally: Mapped[list[Any]]


class EndRow(Base):
    """A concept or term that some pair has, with the words by which it is searched."""

    __tablename__ = "fact_ends"
    __table_args__ = (_KEYED,)

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    key: Mapped[_Text]
    words: Mapped[str]


class TotalRow(Base):
    __tablename__ = "fact_totals"
    __table_args__ = (_KEYED,)

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    kind: Mapped[_Text]
    level: Mapped[Key]
    facts: Mapped[int]


class PartRow(Base):
    """A task that has been worked on. If it has gold, this is the part of a paper that the gold covers."""

    __tablename__ = "fact_parts"
    __table_args__ = (Index(None, "project_id", "basis"), Index(None, "project_id", "paper"), _KEYED)

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    task_id: Mapped[Big] = mapped_column(primary_key=True)
    # A digest of the vocabularies and settings with which its facts were read. It is emptied when its gold changes.
    basis: Mapped[str]
    paper: Mapped[int | None] = mapped_column(BigInteger)
    document: Mapped[str | None]
    start: Mapped[int | None]
    stop: Mapped[int | None]
