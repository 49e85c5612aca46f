"""Queries over a project's tasks and their documents."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, TypeAlias

from sqlalchemy import Select, exists, func, select, update
from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.digests import digest
from backend.domain.tasks import CachedPrediction, Task
from backend.store.tables.corrections import AnnotationRow
from backend.store.tables.projects import DocumentRow, SketchRow, TaskRow
from corpora.document import text_hash
from corpora.formats.jsonl.records import from_json, to_json

_TaskQuery: TypeAlias = "Select[int, dict[str, Any], Any, Any, str | None]"


def keep(
    session: Session, project_id: int, tasks: Collection[Task], *, current: bool = True
) -> dict[int, int]:
    """Store the tasks and give each one's document row. Only `current` data replaces what a task has."""
    rows = _rows(session, project_id, [task.id for task in tasks])
    known = select(DocumentRow.task_id, DocumentRow.digest, DocumentRow.id).filter_by(project_id=project_id)
    stored = {
        (task_id, content): row_id
        for task_id, content, row_id in session.execute(known.where(DocumentRow.task_id.in_(list(rows))))
    }
    documents = {}
    for task in tasks:
        body = to_json(task.document)
        place = task.id, digest(body)
        if place not in stored:
            new = DocumentRow(project_id=project_id, task_id=task.id, digest=place[1], body=body)
            new.text_hash = text_hash(task.document.text)
            session.add(new)
            session.flush()
            stored[place] = new.id
        documents[task.id] = stored[place]
        row = rows[task.id]
        if current or row.document_id is None:
            if row.document_id != stored[place]:
                row.document_id, row.prediction = stored[place], None
            row.source = task.source
            if task.prediction:
                row.prediction = task.prediction.to_json()
    session.add_all(rows.values())
    return documents


def find(session: Session, project_id: int, task_ids: Collection[int]) -> dict[int, Task]:
    return {
        task.id: task for task in _tasks(session, _readable(project_id).where(TaskRow.task_id.in_(task_ids)))
    }


def pool(session: Session, project_id: int, *, with_any: Collection[str] = ()) -> Iterator[Task]:
    """The tasks that nobody has annotated, in the order in which curators will get them.

    `with_any` keeps those whose casefolded text has one of these strings.
    """
    annotated = exists().where(
        AnnotationRow.project_id == project_id,
        AnnotationRow.task_id == TaskRow.task_id,
        AnnotationRow.deleted_at.is_(None),
        AnnotationRow.kind != "skipped",
    )
    query = _readable(project_id).where(TaskRow.deleted_at.is_(None), ~annotated)
    return _tasks(session, query.order_by(TaskRow.rank.nulls_last(), TaskRow.task_id), with_any)


def live_ids(session: Session, project_id: int, *, stored_before: datetime) -> set[int]:
    query = select(TaskRow.task_id).filter_by(project_id=project_id, deleted_at=None)
    return set(session.scalars(query.where(TaskRow.created_at < stored_before)))


def count(session: Session, project_id: int) -> int:
    live = select(func.count()).select_from(TaskRow).filter_by(project_id=project_id, deleted_at=None)
    return session.scalars(live).one()


def text_hashes(session: Session, project_id: int) -> list[tuple[int, str]]:
    """Each task with the hash of each text that it has had."""
    query = select(DocumentRow.task_id, DocumentRow.text_hash).filter_by(project_id=project_id)
    return [(task_id, text) for task_id, text in session.execute(query)]


def deleted_at(session: Session, project_id: int, task_id: int) -> datetime | None:
    return session.scalar(select(TaskRow.deleted_at).filter_by(project_id=project_id, task_id=task_id))


def mark_live(session: Session, project_id: int, task_ids: Container[int], *, as_of: datetime) -> None:
    """These tasks were there at that time, whatever deletion was noted before it."""
    query = select(TaskRow).filter_by(project_id=project_id).where(TaskRow.deleted_at <= as_of)
    for row in session.scalars(query):
        if row.task_id in task_ids:
            row.deleted_at = None


def mark_deleted(session: Session, project_id: int, task_ids: Collection[int]) -> None:
    for row in _rows(session, project_id, task_ids).values():
        row.deleted_at = row.deleted_at or now()
        session.add(row)


def mark_shown(
    session: Session, project_id: int, shown: Mapping[int, tuple[str | None, float | None]]
) -> None:
    """Note, by task, the id and rank of the suggestion that curators now get."""
    rows = [
        {"project_id": project_id, "task_id": task_id, "suggestion_id": suggestion_id, "rank": rank}
        for task_id, (suggestion_id, rank) in shown.items()
    ]
    if rows:
        session.execute(update(TaskRow), rows)


def count_near_duplicates(
    session: Session, project_id: int, bands: Mapping[int, Iterable[int]]
) -> dict[int, int]:
    """Record each task's bands, and count the earlier tasks that share one with it."""
    query = select(SketchRow.band, SketchRow.task_id).filter_by(project_id=project_id)
    holders: dict[int, set[int]] = {band: set() for own in bands.values() for band in own}
    for band, task_id in session.execute(query.where(SketchRow.band.in_(list(holders)))):
        holders[band].add(task_id)
    for task_id, own in bands.items():
        for band in own:
            if task_id not in holders[band]:
                holders[band].add(task_id)
                session.add(SketchRow(project_id=project_id, band=band, task_id=task_id))
    return {
        task_id: len({other for band in own for other in holders[band] if other < task_id})
        for task_id, own in bands.items()
    }


def _rows(session: Session, project_id: int, task_ids: Collection[int]) -> dict[int, TaskRow]:
    """A row for each id; those that are new are not yet in the session."""
    query = select(TaskRow).filter_by(project_id=project_id).where(TaskRow.task_id.in_(task_ids))
    rows = {row.task_id: row for row in session.scalars(query)}
    return {id: rows.get(id) or TaskRow(project_id=project_id, task_id=id) for id in task_ids}


def _readable(project_id: int) -> _TaskQuery:
    columns = TaskRow.task_id, DocumentRow.body, TaskRow.source, TaskRow.prediction, TaskRow.suggestion_id
    query = select(*columns).join(DocumentRow, TaskRow.document_id == DocumentRow.id)
    return query.where(TaskRow.project_id == project_id)


def _tasks(session: Session, query: _TaskQuery, with_any: Collection[str] = ()) -> Iterator[Task]:
    # A caller may stop early, and PostgreSQL's cursor must then be closed.
    with session.execute(query.execution_options(yield_per=200)) as rows:
        for task_id, body, source, cached, suggestion_id in rows:
            if not with_any or any(map(body["text"].casefold().__contains__, with_any)):
                yield Task(
                    task_id,
                    from_json(body),
                    source,
                    cached and CachedPrediction.from_json(cached),
                    suggestion_id,
                    stored=True,
                )
