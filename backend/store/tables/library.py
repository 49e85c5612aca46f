"""Tables of imported corpora, dictionaries, vocabularies and vectors."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from backend.store.tables.base import Base, Created


class CorpusRow(Base):
    __tablename__ = "corpora"

    name: Mapped[str] = mapped_column(primary_key=True)
    language: Mapped[str]
    labels: Mapped[list[Any]]
    public: Mapped[bool]
    credit: Mapped[str]
    digest: Mapped[str]
    # Documents by split, and spans by split and label.
    counts: Mapped[dict[str, Any]]
    edition: Mapped[str]
    created_at: Mapped[Created]


class CorpusDocumentRow(Base):
    """An import writes a new edition in short transactions. It counts only once a corpus names it."""

    __tablename__ = "corpus_documents"

    edition: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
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
    # Release 0.1.0 kept the concepts here. The upgrade gives such a dictionary its index.
    concepts: Mapped[list[Any]] = mapped_column(deferred=True)
    vocabulary: Mapped[str | None]
    created_at: Mapped[Created]


class VocabularyRow(Base):
    """An index in the model store."""

    __tablename__ = "vocabularies"

    hash: Mapped[str] = mapped_column(primary_key=True)
    claimed_at: Mapped[datetime]


class ModelVocabularyRow(Base):
    """What a version's card says, so that pruning need not download the cards."""

    __tablename__ = "model_vocabularies"

    version: Mapped[str] = mapped_column(primary_key=True)
    hash: Mapped[str] = mapped_column(primary_key=True)


class VectorSetRow(Base):
    __tablename__ = "vector_sets"

    name: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    size: Mapped[int]
    count: Mapped[int]
    folder: Mapped[str]
    created_at: Mapped[Created]
