"""Putting documents into a pool, and clearing it. Each shard is one short transaction."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from sqlalchemy.orm import Session

from backend.domain.batches import batches
from backend.domain.clock import now
from backend.domain.projects import Project
from backend.loop.pool.known import KnownKeys, key, pack_keys
from backend.loop.pool.words import pack
from backend.store import Store
from backend.store.pool import documents, pools, project_tasks, queued
from backend.store.pool.documents import NewShard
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


@dataclass(frozen=True, slots=True)
class _Keyed:
    document: Document
    text_key: int
    id_key: int | None

    @property
    def keys(self) -> tuple[int, ...]:
        return (self.text_key,) if self.id_key is None else (self.text_key, self.id_key)


class Addition:
    """One run of adding. It passes over what the pool or the project's tasks have, so it can be repeated."""

    def __init__(self, store: Store, project: Project, *, allow_same_id: bool = False) -> None:
        self._store, self._project, self._allow_same_id = store, project, allow_same_id
        self.counts = Added()
        # The keys of the tasks, and of the pool's documents below this number.
        self._known, self._known_below = KnownKeys(), 0
        with store.read() as session:
            tasks = (
                self._keyed(document, text) for text, document in project_tasks.texts(session, project.id)
            )
            self._known.add(_keys(tasks))
            self._catch_up(session, pools.get(session, project.id).next_number)

    def held(self, ids: Sequence[str]) -> set[str]:
        """Those of the ids that need not be fetched."""
        keys = {} if self._allow_same_id else {key("id", id): id for id in ids}
        return {keys[known] for known in self._known.among(list(keys))}

    def add(self, incoming: Iterable[Document], *, progress: Progress = silent) -> Added:
        with self._store.write() as session:
            pools.create(session, self._project.id)
        read = 0
        try:
            for shard in _shards(incoming):
                self._add_shard(shard)
                progress("Adding to the pool", read := read + len(shard), None)
        finally:
            with self._store.write() as session:
                pools.change(session, self._project.id, growing_until=None)
        return self.counts

    def _add_shard(self, shard: list[Document]) -> None:
        keyed = [self._keyed(d, text) for d in shard if (text := text_hash(d.text)) != _BLANK]
        self.counts.blank += len(shard) - len(keyed)
        self.counts.spans_left_out += sum(len(document.spans) for document in shard)
        new = self._without_duplicates(keyed)
        if not new:
            return
        stored = _stored(new)
        with self._store.write() as session:
            start = pools.get(session, self._project.id, lock=True).next_number
            if start != self._known_below:  # Another addition is under way.
                self._catch_up(session, start)
                new = self._without_duplicates(new)
                stored = _stored(new)
            if new:
                documents.add_shard(session, self._project.id, start, stored)
                pools.change(session, self._project.id, growing_until=now() + _SILENCE)
        self._known.add(stored.keys)
        self._known_below += len(new)
        self.counts.added += len(new)

    def _catch_up(self, session: Session, below: int) -> None:
        self._known.add(documents.keys(session, self._project.id, range(self._known_below, below)))
        self._known_below = below

    def _without_duplicates(self, keyed: Sequence[_Keyed]) -> list[_Keyed]:
        known, new = self._known.among([own for each in keyed for own in each.keys]), []
        for each in keyed:
            if each.text_key in known:
                self.counts.already_there += 1
            elif each.id_key in known and not self._allow_same_id:
                self.counts.same_id += 1
            else:
                new.append(each)
                known.update(each.keys)
        return new

    def _keyed(self, document: Document, text: str) -> _Keyed:
        """By the hash of its text, and by the id that it has, or will have, as a task."""
        field, id = self._project.settings.id_field, document.id
        if document.meta:
            data = document.meta if id is None else {**document.meta, field or "id": id}
            id = identify(replace(document, meta=data), id_field=field, fallback=None).id
        return _Keyed(document, key("text", text), key("id", id) if id else None)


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


def _keys(keyed: Iterable[_Keyed]) -> bytes:
    return pack_keys(own for each in keyed for own in each.keys)


def _stored(new: Sequence[_Keyed]) -> NewShard:
    return NewShard(
        [_body(each.document) for each in new], _keys(new), pack(each.document.text for each in new)
    )


def _body(document: Document) -> dict[str, Any]:
    body = to_json(Document(document.text, id=document.id, passages=document.passages, meta=document.meta))
    # pandas writes an empty cell as NaN, which neither PostgreSQL nor Label Studio takes.
    return body | {
        part: json.loads(json.dumps(body[part]), parse_constant=lambda _: None)
        for part in ("passages", "meta")
        if part in body
    }
