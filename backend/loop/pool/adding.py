"""Putting documents into a pool, and clearing it. Each shard is one short transaction."""

import json
import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy.orm import Session

from backend.domain.batches import batches
from backend.domain.clock import now
from backend.domain.projects import Project
from backend.loop.pool.known import KnownKeys, has_any, key, pack_keys
from backend.loop.pool.papers import PaperVersion, as_task
from backend.loop.pool.tagging import forget_shard
from backend.loop.pool.words import pack
from backend.store import Store
from backend.store.disk.scratch import scratch
from backend.store.pool import documents, pools, project_tasks, queued
from backend.store.pool.documents import NewShard
from corpora import Document
from corpora.document import text_hash
from corpora.formats.articles.meta import FULL_TEXT
from corpora.formats.jsonl.records import to_json
from corpora.formats.label_studio.tasks import identify
from corpora.progress import Progress, silent

SHARD = 200  # documents
_SHARD_CHARACTERS = 500_000
# An addition that stores nothing for this long is taken to have been killed.
_SILENCE = timedelta(seconds=15)
_BLANK = key("text", text_hash(""))
# The kinds of key for a PMID whose abstract, and whose full text, the project has.
_FETCHED = ("paper", "article")
_LONGEST_SOURCE = 200


@dataclass(slots=True)
class Added:
    """`same_id` documents were left out as another version of a paper that the project has.

    Of the full texts that were `added`, some `replaced` a waiting abstract, and some are `beside_tasks` for theirs.
    """

    added: int = 0
    already_there: int = 0
    same_id: int = 0
    blank: int = 0
    spans_left_out: int = 0
    replaced: int = 0
    beside_tasks: int = 0


@dataclass(frozen=True, slots=True)
class _Keyed:
    """`fetched` has the keys which say that PubMed need not be asked for it again."""

    document: Document
    text_key: int
    id_key: int | None
    fetched: tuple[int, ...] = ()

    @property
    def keys(self) -> tuple[int, ...]:
        return (self.text_key, *([] if self.id_key is None else [self.id_key]), *self.fetched)

    @property
    def is_paper(self) -> bool:
        return bool(self.fetched or self.document.meta.get(FULL_TEXT))


class Addition:
    """One run of adding. It passes over what the pool or the project's tasks have, so it can be repeated.

    `source` names the file or search, by which its documents can be removed again.
    """

    def __init__(
        self, store: Store, project: Project, source: str = "", *, allow_same_id: bool = False
    ) -> None:
        self._store, self._project, self._allow_same_id = store, project, allow_same_id
        self._source = source_name(source)
        self.counts = Added()
        # The keys of the tasks, and of the pool's documents below this number.
        self._known, self._known_below = KnownKeys(), 0
        self._tasks: dict[int | None, list[PaperVersion]] = defaultdict(list)
        self._fetching: set[str] = set()
        with store.read() as session:
            self._known.add(_keys(self._read_tasks(session)))
            self._catch_up(session, pools.get(session, project.id).next_number)

    def held(self, pmids: Sequence[str], *, full_text: bool = False) -> set[str]:
        """Those of the papers that need not be fetched. A table's row 12 is not PMID 12."""
        keys = {} if self._allow_same_id else {key(_FETCHED[full_text], pmid): pmid for pmid in pmids}
        held = {keys[known] for known in self._known.among(list(keys))}
        self._fetching.update(set(pmids) - held)
        return held

    def add(self, incoming: Iterable[Document], *, progress: Progress = silent) -> Added:
        with self._store.write() as session:
            pools.create(session, self._project.id)
        read = 0
        try:
            for shard in _shards(map(self._keyed, incoming)):
                self._add_shard(shard)
                progress("Adding to the pool", read := read + len(shard), None)
        finally:
            with self._store.write() as session:
                pools.change(session, self._project.id, growing_until=None)
        return self.counts

    def _add_shard(self, shard: list[_Keyed]) -> None:
        keyed = [each for each in shard if each.text_key != _BLANK]
        self.counts.blank += len(shard) - len(keyed)
        self.counts.spans_left_out += sum(len(each.document.spans) for each in shard)
        new = self._without_versions(self._without_duplicates(keyed))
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
                documents.add_shard(session, self._project.id, start, stored, self._source)
                pools.change(session, self._project.id, growing_until=now() + _SILENCE)
        self._known.add(stored.keys)
        self._known_below += len(new)
        self.counts.added += len(new)

    def _catch_up(self, session: Session, below: int) -> None:
        self._known.add(documents.keys(session, self._project.id, range(self._known_below, below)))
        self._known_below = below

    def _without_duplicates(self, keyed: Sequence[_Keyed]) -> list[_Keyed]:
        known, new = self._known.among([each.text_key for each in keyed]), []
        for each in keyed:
            if each.text_key not in known:
                new.append(each)
                known.add(each.text_key)
        self.counts.already_there += len(keyed) - len(new)
        return new

    def _without_versions(self, keyed: list[_Keyed]) -> list[_Keyed]:
        """A paper that the project has is not added again, unless as the full text of an abstract."""
        ids = self._known.among([each.id_key for each in keyed if each.is_paper and each.id_key is not None])
        if not ids or self._allow_same_id:
            return keyed
        namesakes, new = self._pooled(ids), []
        for each in keyed:
            known = (*namesakes[each.id_key], *self._tasks.get(each.id_key, ())) if each.is_paper else ()
            versions = [version for version in known if version.is_version_of(each.document)]
            if not versions:
                new.append(each)
            elif not each.document.meta.get(FULL_TEXT) or any(version.is_whole for version in versions):
                self.counts.same_id += 1
            elif not self._replace(versions[0], each):
                new.append(each)
                self.counts.beside_tasks += 1
        return new

    def _replace(self, abstract: PaperVersion, whole: _Keyed) -> bool:
        """It keeps the abstract's words and score, since an article is judged by its opening."""
        if (number := abstract.number) is None:
            return False
        keys = _keys([whole])
        with self._store.write() as session:
            pools.get(session, self._project.id, lock=True)
            if queued.taken(session, self._project.id, among=range(number, number + 1)):
                return False
            if not documents.replace(session, self._project.id, number, _body(whole.document), keys):
                return False
        self._known.add(keys)
        self.counts.added += 1
        self.counts.replaced += 1
        return True

    def _pooled(self, ids: set[int]) -> dict[int | None, list[PaperVersion]]:
        """The pool's documents, by the key of their id, from the shards that have any of these."""
        found: dict[int | None, list[PaperVersion]] = defaultdict(list)
        with self._store.read() as session:
            every = documents.keys_by_shard(session, self._project.id)
            for shard in [shard for shard, packed in every if has_any(packed, ids)]:
                for number, document in documents.find(session, self._project.id, shard).items():
                    if (id := self._id_key(document)) in ids:
                        found[id].append(PaperVersion.of(document, number))
        return found

    def _read_tasks(self, session: Session) -> Iterator[_Keyed]:
        for text, document in project_tasks.texts(session, self._project.id):
            pmid = identify(document, id_field="pmid", fallback=None).id
            each = _Keyed(document, key("text", text), self._id_key(document), _fetched_keys(document, pmid))
            if each.id_key is not None:
                self._tasks[each.id_key].append(PaperVersion.of(document))
            yield each

    def _keyed(self, document: Document) -> _Keyed:
        pmid = document.id if document.id in self._fetching else None
        return _Keyed(
            document,
            key("text", text_hash(document.text)),
            self._id_key(document),
            _fetched_keys(document, pmid),
        )

    def _id_key(self, document: Document) -> int | None:
        id = as_task(self._project, document).id
        return key("id", id) if id else None


def read_through(incoming: Iterable[Document], *, progress: Progress = silent) -> Iterator[Document]:
    """Give the documents once the last has been read, so that a file which is wrong anywhere adds nothing."""
    with scratch() as folder, (folder / "documents").open("w+b") as spool:
        count = 0
        for count, batch in enumerate(batches(incoming, SHARD), 1):
            pickle.dump(batch, spool)
            progress("Reading", count * SHARD, None)
        spool.seek(0)
        for _ in range(count):
            yield from pickle.load(spool)


def source_name(typed: str) -> str:
    return "".join(filter(str.isprintable, " ".join(typed.split())))[:_LONGEST_SOURCE].strip()


def clear(store: Store, project: Project, source: str | None = None, *, progress: Progress = silent) -> int:
    """Remove the documents that are not tasks in Label Studio, or those from one source, and count them."""
    with store.read() as session:
        shards = documents.shards(session, project.id, source=source)
        deleted = queued.deleted(session, project.id)
    removed = 0
    for done, shard in enumerate(shards):
        progress("Clearing the pool", done, len(shards))
        with store.write() as session:
            pools.get(session, project.id, lock=True)
            documents.remove_shard(session, project.id, shard)
            forget_shard(session, project.id, shard)
            waiting = set(shard) - (queued.taken(session, project.id, among=shard) - deleted)
            removed += documents.remove(session, project.id, waiting)
    for numbers in batches(deleted if source is None else (), SHARD):
        with store.write() as session:
            pools.get(session, project.id, lock=True)
            removed += documents.remove(session, project.id, numbers)
    return removed


def _fetched_keys(document: Document, pmid: str | None) -> tuple[int, ...]:
    kinds = _FETCHED if document.meta.get(FULL_TEXT) else _FETCHED[:1]
    return tuple(key(kind, pmid) for kind in kinds) if pmid else ()


def _shards(incoming: Iterable[_Keyed]) -> Iterator[list[_Keyed]]:
    shard, characters = [], 0
    for each in incoming:
        shard.append(each)
        characters += len(each.document.text)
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
