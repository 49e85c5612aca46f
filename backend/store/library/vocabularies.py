"""Queries over the vocabulary indexes in the model store: which there are, and what uses them."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import CompoundSelect, delete, select, union
from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.store.tables.base import insert_into
from backend.store.tables.library import DictionaryRow, ModelVocabularyRow, VocabularyRow
from backend.store.tables.training import ModelRow

FOLDER = "vocabularies"


def file_key(hash: str) -> str:
    from model.vocabularies import vocabulary_file

    return f"{FOLDER}/{vocabulary_file(hash)}"


def claim(session: Session, hashes: Collection[str], *, version: str | None = None) -> None:
    """Note that these are about to be written, or needed again, and by which model version if by any."""
    for hash in sorted(hashes):
        row = insert_into(session, VocabularyRow).values(hash=hash, claimed_at=now())
        session.execute(row.on_conflict_do_update(index_elements=["hash"], set_={"claimed_at": now()}))
        if version:
            session.add(ModelVocabularyRow(version=version, hash=hash))


def stored(session: Session) -> list[str]:
    return list(session.scalars(select(VocabularyRow.hash)))


def in_use(session: Session) -> list[str]:
    return sorted(session.scalars(_in_use()))


def delete_unused(session: Session, *, claimed_before: datetime) -> list[str]:
    unused = VocabularyRow.hash.not_in(_in_use()), VocabularyRow.claimed_at < claimed_before
    hashes = list(session.scalars(delete(VocabularyRow).where(*unused).returning(VocabularyRow.hash)))
    session.execute(delete(ModelVocabularyRow).where(ModelVocabularyRow.hash.in_(hashes)))
    return hashes


def _in_use() -> CompoundSelect[tuple[str]]:
    kept = select(ModelRow.version).where(ModelRow.pruned_at.is_(None))
    return union(
        select(ModelVocabularyRow.hash).where(ModelVocabularyRow.version.in_(kept)),
        select(DictionaryRow.vocabulary).where(DictionaryRow.vocabulary.is_not(None)),
    )
