"""Tables of imported corpora, dictionaries and vectors."""

from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from backend.store.tables.base import Base, Created, Key


class CorpusRow(Base):
    __tablename__ = "corpora"

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(unique=True)
    language: Mapped[str]
    labels: Mapped[list[Any]]
    public: Mapped[bool]
    credit: Mapped[str]
    digest: Mapped[str]
    created_at: Mapped[Created]


class CorpusDocumentRow(Base):
    __tablename__ = "corpus_documents"
    __table_args__ = (UniqueConstraint("corpus_id", "name"),)

    id: Mapped[Key]
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"))
    name: Mapped[str]
    split: Mapped[str]
    text_hash: Mapped[str]
    body: Mapped[dict[str, Any]]


class DictionaryRow(Base):
    __tablename__ = "dictionaries"

    name: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[str]
    language: Mapped[str]
    public: Mapped[bool]
    credit: Mapped[str]
    digest: Mapped[str]
    concepts: Mapped[list[Any]] = mapped_column(deferred=True)
    created_at: Mapped[Created]


class VectorSetRow(Base):
    __tablename__ = "vector_sets"

    name: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    size: Mapped[int]
    count: Mapped[int]
    folder: Mapped[str]
    created_at: Mapped[Created]
