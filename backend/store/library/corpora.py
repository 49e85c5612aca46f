"""Queries over the imported corpora."""

import time
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from backend.store.store import Store
from backend.store.tables.library import CorpusDocumentRow, CorpusRow

_BATCH_ROWS = 200
_BATCH_CHARACTERS = 1_000_000
# SQLite does not queue the writers of other processes, so they get a gap after each batch.
_PAUSE_SECONDS = 0.02
_ABANDONED_SECONDS = 24 * 3600

_OF_CORPUS = CorpusRow.edition == CorpusDocumentRow.edition


def corpus_rows(store: Store) -> list[CorpusRow]:
    with store.read() as session:
        return list(session.scalars(select(CorpusRow).order_by(CorpusRow.name)))


def document_bodies(store: Store, corpus: str, split: str | None = None) -> Iterator[dict[str, Any]]:
    """Stream a corpus in one query, so that an import meanwhile cannot mix two editions."""
    query = select(CorpusDocumentRow.body).join(CorpusRow, _OF_CORPUS).where(CorpusRow.name == corpus)
    if split:
        query = query.where(CorpusDocumentRow.split == split)
    with store.read() as session:
        yield from session.scalars(
            query.order_by(CorpusDocumentRow.position).execution_options(yield_per=100)
        )


def text_hashes(store: Store, split: str) -> frozenset[str]:
    query = select(CorpusDocumentRow.text_hash).join(CorpusRow, _OF_CORPUS)
    with store.read() as session:
        return frozenset(session.scalars(query.where(CorpusDocumentRow.split == split)))


def new_edition() -> str:
    return f"{int(time.time()):012}-{uuid.uuid4().hex[:12]}"


def add_documents(store: Store, edition: str, documents: Iterable[tuple[str, dict[str, Any]]]) -> None:
    """Store documents, each a text hash and a body, where nothing sees them until `publish_corpus`."""
    batch: list[dict[str, Any]] = []
    characters = 0

    def flush() -> None:
        with store.write() as session:
            session.execute(insert(CorpusDocumentRow), batch)
        batch.clear()
        time.sleep(_PAUSE_SECONDS)

    for position, (text_hash, body) in enumerate(documents):
        batch.append(
            {
                "edition": edition,
                "position": position,
                "split": body["split"],
                "text_hash": text_hash,
                "body": body,
            }
        )
        characters += len(body["text"])
        if len(batch) == _BATCH_ROWS or characters > _BATCH_CHARACTERS:
            flush()
            characters = 0
    if batch:
        flush()


def publish_corpus(store: Store, name: str, *, replacing: str | None, **columns: Any) -> bool:
    """Create or change a corpus, unless its edition is no longer the one that the caller read."""
    try:
        with store.write() as session:
            if replacing is None:
                session.add(CorpusRow(name=name, **columns))
                return True
            change = update(CorpusRow).where(CorpusRow.name == name, CorpusRow.edition == replacing)
            return session.scalar(change.values(**columns).returning(CorpusRow.name)) is not None
    except IntegrityError:
        return False


def delete_corpus(store: Store, name: str) -> None:
    with store.write() as session:
        editions = list(
            session.scalars(delete(CorpusRow).where(CorpusRow.name == name).returning(CorpusRow.edition))
        )
    discard_editions(store, editions)


def discard_editions(store: Store, editions: Iterable[str]) -> None:
    """Delete these editions unless a corpus names them, and any that a killed import left long ago."""
    row = CorpusDocumentRow
    unused = row.edition.not_in(select(CorpusRow.edition))
    stale = row.edition < f"{int(time.time()) - _ABANDONED_SECONDS:012}"
    with store.read() as session:
        doomed = list(
            session.scalars(select(row.edition).where(unused, stale | row.edition.in_(editions)).distinct())
        )
    for edition in doomed:
        some = select(row.position).where(row.edition == edition).limit(_BATCH_ROWS)
        removal = delete(row).where(row.edition == edition, row.position.in_(some)).returning(row.position)
        while True:
            with store.write() as session:
                if len(session.scalars(removal).all()) < _BATCH_ROWS:
                    break
            time.sleep(_PAUSE_SECONDS)
