"""Putting documents into a pool, and clearing it. Each shard is one short transaction."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy.orm import Session

from backend.domain.batches import batches
from backend.domain.clock import now
from backend.domain.projects import Project
from backend.loop.pool.words import pack
from backend.store import Store
from backend.store.pool import documents, pools, project_tasks, queued
from backend.store.pool.documents import NewDocument
from corpora import Document
from corpora.document import text_hash
from corpora.formats.jsonl.records import to_json
from corpora.formats.label_studio.tasks import identify
from corpora.progress import Progress, silent

SHARD = 200  # documents
_SHARD_CHARACTERS = 500_000
# An addition that stores nothing for this long is taken to have been killed.
_SILENCE = timedelta(seconds=15)
_BLANK = text_hash("")


@dataclass(slots=True)
class Added:
    """`same_id` documents were left out because another text has their id."""

    added: int = 0
    already_there: int = 0
    same_id: int = 0
    blank: int = 0
    spans_left_out: int = 0


class Addition:
    """One run of adding. It passes over what the pool or the project's tasks have, so it can be repeated."""

    def __init__(self, store: Store, project: Project, *, allow_same_id: bool = False) -> None:
        self._store, self._project, self._allow_same_id = store, project, allow_same_id
        self.counts = Added()
        self._task_texts: set[int] = set()
        self._task_ids: set[int | None] = set()
        with store.read() as session:
            for text, document in project_tasks.texts(session, project.id):
                self._task_texts.add(self._key(text))
                self._task_ids.add(self._id_key(document))

    def held(self, ids: Sequence[str]) -> set[str]:
        """Those of the ids that need not be fetched."""
        if self._allow_same_id:
            return set()
        keys = {id: self._key(id) for id in ids}
        with self._store.read() as session:
            known = documents.known_keys(session, "id_key", list(keys.values()))
        return {id for id, key in keys.items() if key in known or key in self._task_ids}

    def add(self, incoming: Iterable[Document], *, progress: Progress = silent) -> Added:
        with self._store.write() as session:
            pools.create(session, self._project.id)
        try:
            for shard in _shards(incoming):
                self._add_shard(shard)
                progress("Adding to the pool", self.counts.added, None)
        finally:
            with self._store.write() as session:
                pools.change(session, self._project.id, growing_until=None)
        return self.counts

    def _add_shard(self, shard: list[Document]) -> None:
        hashed = [(document, text) for document in shard if (text := text_hash(document.text)) != _BLANK]
        self.counts.blank += len(shard) - len(hashed)
        self.counts.spans_left_out += sum(len(document.spans) for document in shard)
        prepared = [NewDocument(self._key(text), self._id_key(d), _body(d)) for d, text in hashed]
        with self._store.read() as session:
            seen = pools.get(session, self._project.id).next_number
            new = self._without_duplicates(session, prepared)
        if not new:
            return
        words = pack(document.body["text"] for document in new)
        with self._store.write() as session:
            start = pools.get(session, self._project.id, lock=True).next_number
            if start != seen:  # Another addition is under way.
                new = self._without_duplicates(session, new)
                words = pack(document.body["text"] for document in new)
            if new:
                documents.add_shard(session, self._project.id, start, new, words)
                pools.change(session, self._project.id, growing_until=now() + _SILENCE)
        self.counts.added += len(new)

    def _without_duplicates(self, session: Session, prepared: Sequence[NewDocument]) -> list[NewDocument]:
        texts = documents.known_keys(session, "text_key", [d.text_key for d in prepared])
        ids = documents.known_keys(session, "id_key", [d.id_key for d in prepared if d.id_key is not None])
        new = []
        for document in prepared:
            id = None if self._allow_same_id else document.id_key
            if document.text_key in texts or document.text_key in self._task_texts:
                self.counts.already_there += 1
            elif id is not None and (id in ids or id in self._task_ids):
                self.counts.same_id += 1
            else:
                new.append(document)
                texts.add(document.text_key)
                ids |= set() if id is None else {id}
        return new

    def _id_key(self, document: Document) -> int | None:
        """By the id that the document has, or will have, as a task."""
        field, id = self._project.settings.id_field, document.id
        if document.meta:
            data = document.meta if id is None else {**document.meta, field or "id": id}
            id = identify(replace(document, meta=data), id_field=field, fallback=None).id
        return self._key(id) if id else None

    def _key(self, name: str) -> int:
        return documents.key(self._project.id, name)


def clear(store: Store, project: Project, *, progress: Progress = silent) -> int:
    """Remove the documents that are not tasks in Label Studio, and count them."""
    with store.read() as session:
        shards = documents.shards(session, project.id)
        deleted = queued.deleted(session, project.id)
    removed = 0
    for done, shard in enumerate(shards):
        progress("Clearing the pool", done, len(shards))
        with store.write() as session:
            pools.get(session, project.id, lock=True)
            documents.remove_shard(session, project.id, shard)
            waiting = set(shard) - queued.taken(session, project.id, among=shard)
            removed += documents.remove(session, project.id, waiting)
    for numbers in batches(deleted, SHARD):
        with store.write() as session:
            pools.get(session, project.id, lock=True)
            removed += documents.remove(session, project.id, numbers)
    return removed


def _shards(incoming: Iterable[Document]) -> Iterator[list[Document]]:
    shard, characters = [], 0
    for document in incoming:
        shard.append(document)
        characters += len(document.text)
        if len(shard) == SHARD or characters >= _SHARD_CHARACTERS:
            yield shard
            shard, characters = [], 0
    if shard:
        yield shard


def _body(document: Document) -> dict[str, object]:
    return to_json(Document(document.text, id=document.id, passages=document.passages, meta=document.meta))
