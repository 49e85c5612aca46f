"""Queries over a project's tasks and their documents."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from datetime import datetime
from types import MappingProxyType
from typing import Any, TypeAlias

from sqlalchemy import Executable, Select, bindparam, exists, func, insert, null, select, union_all, update
from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.digests import digest
from backend.domain.tasks import CachedPrediction, Task
from backend.store.tables.corrections import AnnotationRow
from backend.store.tables.projects import DocumentRow, SketchRow, TaskRow
from corpora.document import text_hash
from corpora.formats.jsonl.records import from_json, to_json

_TaskQuery: TypeAlias = "Select[int, dict[str, Any], Any, Any, str | None, bool]"
# By task, the id and rank of the suggestion that curators now get.
Shown = Mapping[int, tuple[str | None, float | None]]

_PROJECT = bindparam("project", type_=DocumentRow.id.type)
_TASKS = bindparam("tasks", type_=DocumentRow.task_id.type, expanding=True)
# Each document of some tasks with its digest, and then each task's present document without one.
_HELD: Executable = union_all(
    select(DocumentRow.task_id, DocumentRow.id, DocumentRow.digest).where(
        DocumentRow.project_id == _PROJECT, DocumentRow.task_id.in_(_TASKS)
    ),
    select(TaskRow.task_id, TaskRow.document_id, null()).where(
        TaskRow.project_id == _PROJECT, TaskRow.task_id.in_(_TASKS)
    ),
)
_ADD_DOCUMENTS = insert(DocumentRow).returning(DocumentRow.task_id, DocumentRow.digest, DocumentRow.id)


def keep(
    session: Session,
    project_id: int,
    tasks: Collection[Task],
    *,
    current: bool = True,
    shown: Shown = MappingProxyType({}),
) -> dict[int, int]:
    """Store the tasks and give each one's document row. Only `current` data replaces what a task has.

    `shown` is noted as by `mark_shown`, for the tasks that are among these.
    """
    bodies = {task.id: to_json(task.document) for task in tasks}
    places = {task.id: (task.id, digest(bodies[task.id])) for task in tasks}
    known = session.execute(_HELD, {"project": project_id, "tasks": list(places)}).all()
    held = {task_id: document_id for task_id, document_id, content in known if content is None}
    stored = {(task_id, content): row_id for task_id, row_id, content in known if content is not None}
    by_id = {task.id: task for task in tasks}
    if new := [
        {"project_id": project_id, "task_id": id, "digest": content, "body": bodies[id]}
        | {"text_hash": text_hash(by_id[id].document.text)}
        for id, content in places.values()
        if (id, content) not in stored
    ]:
        stored |= {(id, content): row_id for id, content, row_id in session.execute(_ADD_DOCUMENTS, new)}
    added: list[dict[str, Any]] = []
    changed: list[dict[str, Any]] = []
    for task in by_id.values():
        if current or held.get(task.id) is None:
            row = {"project_id": project_id, "task_id": task.id, "source": task.source}
            if task.prediction or held.get(task.id) != stored[places[task.id]]:
                row["document_id"] = stored[places[task.id]]
                row["prediction"] = task.prediction and task.prediction.to_json()
            row |= _as_shown(*shown[task.id]) if task.id in shown else {}
            (changed if task.id in held else added).append(row)
    if added:
        session.execute(insert(TaskRow), added)
    if changed:
        session.execute(update(TaskRow), changed)
    return {id: stored[place] for id, place in places.items()}


def find(session: Session, project_id: int, task_ids: Collection[int]) -> dict[int, Task]:
    return {
        task.id: task for task in _tasks(session, _readable(project_id).where(TaskRow.task_id.in_(task_ids)))
    }


def shown(session: Session, project_id: int, task_ids: Collection[int]) -> dict[int, str | None]:
    """The suggestion that curators now get, for each of these tasks that has not been deleted."""
    query = select(TaskRow.task_id, TaskRow.suggestion_id).filter_by(project_id=project_id, deleted_at=None)
    return dict(session.execute(query.where(TaskRow.task_id.in_(task_ids))).all())


def pool(
    session: Session, project_id: int, *, among: Collection[int] | None = None, with_any: Collection[str] = ()
) -> Iterator[Task]:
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
    if among is not None:
        query = query.where(TaskRow.task_id.in_(among))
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
    query = select(TaskRow).filter_by(project_id=project_id).where(TaskRow.task_id.in_(task_ids))
    rows = {row.task_id: row for row in session.scalars(query)}
    for task_id in set(task_ids):
        row = rows.get(task_id) or TaskRow(project_id=project_id, task_id=task_id)
        row.deleted_at = row.deleted_at or now()
        session.add(row)


def mark_shown(session: Session, project_id: int, shown: Shown) -> None:
    if rows := [{"project_id": project_id, "task_id": id} | _as_shown(*one) for id, one in shown.items()]:
        session.execute(update(TaskRow), rows)


def keep_sketches(session: Session, project_id: int, bands: Mapping[int, Iterable[int]]) -> None:
    """By task. The pool tells near-copies of tasks by them."""
    wanted = {(band, task_id) for task_id, own in bands.items() for band in own}
    query = select(SketchRow.band, SketchRow.task_id).filter_by(project_id=project_id)
    held = session.execute(query.where(SketchRow.band.in_({band for band, _ in wanted})))
    if new := sorted(wanted.difference(map(tuple, held))):
        rows = [{"project_id": project_id, "band": band, "task_id": task_id} for band, task_id in new]
        session.execute(insert(SketchRow), rows)


def _as_shown(suggestion_id: str | None, rank: float | None) -> dict[str, Any]:
    return {"suggestion_id": suggestion_id, "rank": rank, "unsent_rank": None}


def _readable(project_id: int) -> _TaskQuery:
    columns = TaskRow.task_id, DocumentRow.body, TaskRow.source, TaskRow.prediction, TaskRow.suggestion_id
    query = select(*columns, TaskRow.ahead).join(DocumentRow, TaskRow.document_id == DocumentRow.id)
    return query.where(TaskRow.project_id == project_id)


def _tasks(session: Session, query: _TaskQuery, with_any: Collection[str] = ()) -> Iterator[Task]:
    # A caller may stop early, and PostgreSQL's cursor must then be closed.
    with session.execute(query.execution_options(yield_per=200)) as rows:
        for task_id, body, source, cached, suggestion_id, ahead in rows:
            if not with_any or any(map(body["text"].casefold().__contains__, with_any)):
                yield Task(
                    task_id,
                    from_json(body),
                    source,
                    cached and CachedPrediction.from_json(cached),
                    suggestion_id,
                    stored=True,
                    ahead=ahead,
                )
