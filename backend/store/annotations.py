"""Queries over where each annotation stands."""

from collections.abc import Collection
from typing import cast

from sqlalchemy import ColumnElement, or_, select, union_all, update
from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.revisions import AnnotationState, Kind, Loss
from backend.store import mention_index
from backend.store.tables import Base
from backend.store.tables.corrections import AnnotationRow, RevisionRow
from backend.store.tables.projects import DocumentRow, TaskRow

# These describe whichever task has the id now, not the work that was done on it.
_OF_THE_PRESENT_TASK = ("tasks", "documents", "suggestions", "sketches")
# The tables of the index of mentions are written anew for both ids.
_INDEX = "gold_"


def get(session: Session, project_id: int, annotation_id: int) -> AnnotationState:
    found = _states(session, project_id, AnnotationRow.annotation_id == annotation_id)
    return found[0] if found else AnnotationState(annotation_id)


def every(session: Session, project_id: int) -> list[AnnotationState]:
    return _states(session, project_id)


def of_tasks(session: Session, project_id: int, task_ids: Collection[int]) -> list[AnnotationState]:
    return _states(session, project_id, AnnotationRow.task_id.in_(task_ids))


def lost(session: Session, project_id: int) -> list[AnnotationState]:
    return _states(session, project_id, AnnotationRow.lost.is_not(None))


def from_ids(session: Session, project_id: int, *, annotation_id: int, task_id: int) -> list[AnnotationState]:
    """Those that have at least this id, or whose task has."""
    later = or_(AnnotationRow.annotation_id >= annotation_id, AnnotationRow.task_id >= task_id)
    return _states(session, project_id, later)


def are_unheard_of(
    session: Session, project_id: int, annotation_ids: Collection[int], task_ids: Collection[int]
) -> bool:
    """Whether no work and no deletion has ever been stored under any of these ids."""
    traces = (
        select(table.project_id).where(table.project_id == project_id, column.in_(ids), *more)
        for table, column, ids, *more in (
            (AnnotationRow, AnnotationRow.annotation_id, annotation_ids),
            (AnnotationRow, AnnotationRow.task_id, task_ids),
            (RevisionRow, RevisionRow.task_id, task_ids),
            (TaskRow, TaskRow.task_id, task_ids, TaskRow.deleted_at.is_not(None)),
        )
    )
    return session.execute(union_all(*traces).limit(1)).first() is None


def add(session: Session, project_id: int, state: AnnotationState, *, clock: int | None) -> None:
    """As `save`, for an annotation that is known to be new."""
    _fill(session, AnnotationRow(project_id=project_id, annotation_id=state.id), state, clock)


def save(session: Session, project_id: int, state: AnnotationState, *, clock: int | None) -> None:
    """`clock` is given if the change is one to the gold."""
    row = session.get(AnnotationRow, (project_id, state.id)) or AnnotationRow(
        project_id=project_id, annotation_id=state.id
    )
    _fill(session, row, state, clock)


def note_on_page(session: Session, project_id: int, annotation_id: int, *, clock: int) -> None:
    own = update(AnnotationRow).filter_by(project_id=project_id, annotation_id=annotation_id)
    session.execute(own.values(on_page=True))
    session.execute(own.filter_by(kind="reviewed").values(changed=clock))


def _fill(session: Session, row: AnnotationRow, state: AnnotationState, clock: int | None) -> None:
    for task_id in (row.task_id, state.task_id):
        mention_index.outdate(session, row.project_id, task_id)
    row.task_id, row.revision_id, row.kind = state.task_id, state.revision_id, state.kind
    row.deleted_at, row.missed_at, row.lost = state.deleted_at, state.missed_at, state.lost
    if clock is not None:
        row.changed, row.changed_at = clock, now()
    session.add(row)


def move(session: Session, project_id: int, annotation_id: int, to: int) -> None:
    """Give an annotation another id, in every table."""
    mention_index.outdate(session, project_id, get(session, project_id, annotation_id).task_id)
    _renumber(session, project_id, "annotation_id", annotation_id, to)


def move_task(session: Session, project_id: int, task_id: int, to: int) -> None:
    """Put all the work on a task, with the texts that it was done on, under another id."""
    annotated = select(RevisionRow.document_id).filter_by(project_id=project_id, task_id=task_id)
    session.execute(update(DocumentRow).where(DocumentRow.id.in_(annotated)).values(task_id=to))
    _renumber(session, project_id, "task_id", task_id, to)
    for moved in (task_id, to):
        mention_index.outdate(session, project_id, moved)


def _renumber(session: Session, project_id: int, column: str, old: int, new: int) -> None:
    session.flush()
    for table in Base.metadata.sorted_tables:
        if column in table.c and table.name not in _OF_THE_PRESENT_TASK and not table.name.startswith(_INDEX):
            owned = update(table).where(table.c.project_id == project_id, table.c[column] == old)
            session.execute(owned.values({column: new}))
    session.expunge_all()


def _states(session: Session, project_id: int, *conditions: ColumnElement[bool]) -> list[AnnotationState]:
    times = (
        RevisionRow.made_at,
        RevisionRow.stored_at,
        RevisionRow.task_created_at,
        RevisionRow.task_updated_at,
    )
    query = (
        select(AnnotationRow, *times)
        .outerjoin(RevisionRow, AnnotationRow.revision_id == RevisionRow.id)
        .where(AnnotationRow.project_id == project_id, *conditions)
    )
    return [
        AnnotationState(
            id=row.annotation_id,
            task_id=row.task_id,
            revision_id=row.revision_id,
            kind=cast(Kind | None, row.kind),
            deleted_at=row.deleted_at,
            missed_at=row.missed_at,
            lost=cast(Loss | None, row.lost),
            made_at=made_at,
            stored_at=stored_at,
            task_created_at=task_created_at,
            task_updated_at=task_updated_at,
        )
        for row, made_at, stored_at, task_created_at, task_updated_at in session.execute(query)
    ]
