"""Queries over a pool's documents and their shards."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from backend.store.pool import pools
from backend.store.tables.pool import PoolDocumentRow, PoolScoreRow, PoolShardRow, PoolTaskRow, ShortlistRow
from corpora import Document
from corpora.formats.jsonl.records import from_json

_SOURCE = func.coalesce(PoolShardRow.source, "")


@dataclass(frozen=True, slots=True)
class NewShard:
    bodies: Sequence[dict[str, Any]]
    keys: bytes
    words: bytes


@dataclass(frozen=True, slots=True)
class ShardState:
    """Its `keys` grow whenever one of its documents is replaced."""

    round: int
    keys: int


def add_shard(session: Session, project_id: int, start: int, new: NewShard, source: str) -> None:
    rows = [{"project_id": project_id, "number": n, "body": body} for n, body in enumerate(new.bodies, start)]
    session.connection().execute(insert(PoolDocumentRow), rows)
    session.add(
        PoolShardRow(
            project_id=project_id,
            start=start,
            size=len(rows),
            hashes=new.keys,
            words=new.words,
            source=source,
        )
    )
    pools.count_up(session, project_id, next_number=len(rows), documents=len(rows))


def keys(session: Session, project_id: int, numbers: range) -> bytes:
    """Those of the shards that start among these numbers."""
    query = select(PoolShardRow.hashes).filter_by(project_id=project_id)
    return b"".join(session.scalars(query.where(PoolShardRow.start.between(numbers.start, numbers.stop - 1))))


def keys_by_shard(session: Session, project_id: int) -> Iterator[tuple[range, bytes]]:
    query = select(PoolShardRow.start, PoolShardRow.size, PoolShardRow.hashes).filter_by(
        project_id=project_id
    )
    return ((range(start, start + size), packed) for start, size, packed in session.execute(query))


def replace(session: Session, project_id: int, number: int, body: dict[str, Any], keys: bytes) -> bool:
    """Give a document another body, and its shard these keys too. False if it has been removed."""
    within = PoolShardRow.start <= number, number < PoolShardRow.start + PoolShardRow.size
    if shard := session.scalar(select(PoolShardRow).filter_by(project_id=project_id).where(*within)):
        shard.hashes += keys
        shard.tagged = 0
        session.execute(
            update(PoolDocumentRow).filter_by(project_id=project_id, number=number).values(body=body)
        )
    return shard is not None


def sources(session: Session, project_id: int) -> dict[str, int]:
    """How many documents came from each, the latest first."""
    query = select(_SOURCE, func.sum(PoolShardRow.size)).where(PoolShardRow.project_id == project_id)
    query = query.group_by(PoolShardRow.source).order_by(func.max(PoolShardRow.start).desc())
    counts: Counter[str] = Counter()
    for source, count in session.execute(query):
        counts[source] += count
    return dict(counts)


def find(session: Session, project_id: int, numbers: Collection[int]) -> dict[int, Document]:
    query = select(PoolDocumentRow.number, PoolDocumentRow.body).filter_by(project_id=project_id)
    rows = session.execute(query.where(PoolDocumentRow.number.in_(numbers)))
    return {number: from_json(body) for number, body in rows}


def shards(
    session: Session,
    project_id: int,
    *,
    unscored: bool = False,
    source: str | None = None,
    limit: int | None = None,
) -> list[range]:
    """Each as its documents' numbers, in the order in which they were added."""
    query = select(PoolShardRow.start, PoolShardRow.size).filter_by(project_id=project_id)
    query = query.filter_by(scored=False) if unscored else query
    query = query if source is None else query.where(_SOURCE.in_([source]))
    rows = session.execute(query.order_by(PoolShardRow.start).limit(limit))
    return [range(start, start + size) for start, size in rows]


def words(session: Session, project_id: int, starts: Collection[int]) -> Iterator[tuple[int, bytes]]:
    """These shards, each as its first number and its packed words."""
    query = select(PoolShardRow.start, PoolShardRow.words).filter_by(project_id=project_id)
    yield from session.execute(query.where(PoolShardRow.start.in_(starts)))


def mark_scored(session: Session, project_id: int, shard: range) -> None:
    mark = update(PoolShardRow).filter_by(project_id=project_id, start=shard.start, scored=False)
    if session.scalar(mark.values(scored=True).returning(PoolShardRow.start)) is not None:
        pools.count_up(session, project_id, shards_scored=1)


def untagged(session: Session, project_id: int, round: int, *, limit: int) -> list[range]:
    """Shards that this round has not tagged. Those that have no facts at all come first."""
    query = select(PoolShardRow.start, PoolShardRow.size).filter_by(project_id=project_id)
    query = query.where(PoolShardRow.tagged < round).order_by(PoolShardRow.tagged, PoolShardRow.start)
    return [range(start, start + size) for start, size in session.execute(query.limit(limit))]


def count_by_round(session: Session, project_id: int) -> dict[int, int]:
    """How many documents each round was the last to tag."""
    query = select(PoolShardRow.tagged, func.sum(PoolShardRow.size)).filter_by(project_id=project_id)
    return dict(session.execute(query.group_by(PoolShardRow.tagged)).all())


def state(session: Session, project_id: int, shard: range) -> ShardState | None:
    query = select(PoolShardRow.tagged, func.length(PoolShardRow.hashes))
    row = session.execute(query.filter_by(project_id=project_id, start=shard.start)).first()
    return ShardState(*row) if row else None


def mark_tagged(session: Session, project_id: int, shard: range, round: int) -> None:
    session.execute(
        update(PoolShardRow).filter_by(project_id=project_id, start=shard.start).values(tagged=round)
    )


def remove(session: Session, project_id: int, numbers: Collection[int]) -> int:
    """Remove these documents with all that is known of them, and count them."""
    documents, scored, *_ = [
        session.scalars(
            delete(table)
            .filter_by(project_id=project_id)
            .where(table.number.in_(numbers))
            .returning(table.number)
        ).all()
        for table in (PoolDocumentRow, PoolScoreRow, ShortlistRow, PoolTaskRow)
    ]
    pools.count_up(session, project_id, documents=-len(documents), scored=-len(scored))
    return len(documents)


def remove_shard(session: Session, project_id: int, shard: range) -> None:
    """Any of its documents that are left can no longer be chosen."""
    session.execute(delete(PoolShardRow).filter_by(project_id=project_id, start=shard.start))
