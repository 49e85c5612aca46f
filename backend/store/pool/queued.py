"""Queries over the tasks that a pool has become."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import groupby

from sqlalchemy import ColumnElement, and_, case, delete, exists, func, select, update
from sqlalchemy.orm import Session

from backend.domain.learning.pools import Claim, TaskCounts
from backend.store.pool import pools
from backend.store.tables.corrections import AnnotationRow
from backend.store.tables.pool import PoolDocumentRow, PoolTaskRow
from backend.store.tables.projects import TaskRow


def claim(session: Session, project_id: int, claims: Sequence[Claim]) -> list[int]:
    """Give the numbers of those that are still in the pool. One that is claimed already fails the transaction."""
    present = select(PoolDocumentRow.number).filter_by(project_id=project_id)
    numbers = set(session.scalars(present.where(PoolDocumentRow.number.in_([c.number for c in claims]))))
    claims = [c for c in claims if c.number in numbers]
    session.add_all(
        PoolTaskRow(project_id=project_id, number=c.number, part=part, text_hash=text, sent_at=c.sent_at)
        for c in claims
        for part, text in enumerate(c.text_hashes)
    )
    return [c.number for c in claims]


def open_claims(session: Session, project_id: int) -> list[Claim]:
    query = select(PoolTaskRow).filter_by(project_id=project_id, task_id=None)
    rows = session.scalars(query.order_by(PoolTaskRow.number, PoolTaskRow.part))
    documents = (list(parts) for _, parts in groupby(rows, lambda row: row.number))
    return [
        Claim(parts[0].number, [part.text_hash for part in parts], parts[0].sent_at) for parts in documents
    ]


def settle(session: Session, project_id: int, number: int, task_ids: Sequence[int | None]) -> None:
    """Give each part of a claimed document its task. A part that has none is dropped."""
    for part, task_id in enumerate(task_ids):
        row = {"project_id": project_id, "number": number, "part": part}
        change = update(PoolTaskRow).values(task_id=task_id) if task_id else delete(PoolTaskRow)
        session.execute(change.filter_by(**row))


def release(session: Session, project_id: int, numbers: Collection[int]) -> None:
    session.execute(
        delete(PoolTaskRow).filter_by(project_id=project_id).where(PoolTaskRow.number.in_(numbers))
    )


def taken(session: Session, project_id: int, *, among: range | None = None) -> set[int]:
    """The numbers of the documents that have been claimed."""
    query = select(PoolTaskRow.number).filter_by(project_id=project_id)
    return set(session.scalars(query if among is None else query.where(PoolTaskRow.number.in_(among))))


def numbers_of(session: Session, project_id: int, task_ids: Collection[int]) -> dict[int, int]:
    """The last document that was sent as each of these tasks. A restored Label Studio gives ids out again."""
    query = select(PoolTaskRow.task_id, PoolTaskRow.number).filter_by(project_id=project_id)
    rows = session.execute(query.where(PoolTaskRow.task_id.in_(task_ids)).order_by(PoolTaskRow.sent_at))
    return {id: number for id, number in rows if id}


def tasks_of(session: Session, project_id: int, numbers: Collection[int]) -> dict[int, list[int]]:
    """The tasks that Label Studio has of each of these documents, if any."""
    query = select(PoolTaskRow.number, PoolTaskRow.task_id).filter_by(project_id=project_id)
    query = query.where(PoolTaskRow.number.in_(numbers), ~_is_deleted(project_id))
    found: dict[int, list[int]] = {}
    for number, task_id in session.execute(query.order_by(PoolTaskRow.number, PoolTaskRow.part)):
        if task_id is not None:
            found.setdefault(number, []).append(task_id)
    return found


def count_waiting(session: Session, project_id: int) -> int:
    """The documents that have not been claimed."""
    claimed = select(func.count(PoolTaskRow.number.distinct())).where(PoolTaskRow.project_id == project_id)
    return pools.get(session, project_id).documents - session.scalars(claimed).one()


def deleted(session: Session, project_id: int) -> set[int]:
    """The numbers of the documents of which Label Studio has no task left."""
    query = select(PoolTaskRow.number).filter_by(project_id=project_id).where(~_is_deleted(project_id))
    return taken(session, project_id) - set(session.scalars(query))


def counts(session: Session, project_id: int, *, sending_since: datetime) -> TaskCounts:
    """A claim counts as queued if it was made since that time."""
    annotation = and_(
        AnnotationRow.project_id == project_id,
        AnnotationRow.task_id == PoolTaskRow.task_id,
        AnnotationRow.deleted_at.is_(None),
    )
    state = case(
        (_is_deleted(project_id), "deleted"),
        (exists().where(annotation, AnnotationRow.kind != "skipped"), "annotated"),
        (exists().where(annotation), "skipped"),
        else_="queued",
    )
    query = select(PoolTaskRow.task_id, state).distinct().filter_by(project_id=project_id)
    found = Counter(name for _, name in session.execute(query.where(PoolTaskRow.task_id.is_not(None))))
    return TaskCounts(
        queued=found["queued"] + count_sending(session, project_id, since=sending_since),
        done=found["annotated"] + found["skipped"],
        skipped=found["skipped"],
        deleted=found["deleted"],
    )


def count_sending(session: Session, project_id: int, *, since: datetime) -> int:
    query = select(func.count()).select_from(PoolTaskRow).filter_by(project_id=project_id, task_id=None)
    return session.scalars(query.where(PoolTaskRow.sent_at >= since)).one()


def _is_deleted(project_id: int) -> ColumnElement[bool]:
    return exists().where(
        TaskRow.project_id == project_id,
        TaskRow.task_id == PoolTaskRow.task_id,
        TaskRow.deleted_at.is_not(None),
    )
