"""Queries over the order of the tasks that nobody has annotated or skipped."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Select, exists, func, select, update
from sqlalchemy.orm import Session

from backend.store.tables.corrections import AnnotationRow
from backend.store.tables.projects import TaskRow


def exceeds(session: Session, project_id: int, count: int) -> bool:
    return session.scalar(_waiting(project_id).offset(count).limit(1)) is not None


def first_by_id(session: Session, project_id: int, count: int) -> list[int]:
    return list(session.scalars(_waiting(project_id).order_by(TaskRow.task_id).limit(count)))


def first_by_score(session: Session, project_id: int, count: int) -> list[int]:
    return list(session.scalars(_scored(project_id).order_by(TaskRow.rank, TaskRow.task_id).limit(count)))


def ahead(session: Session, project_id: int) -> list[int]:
    return list(session.scalars(_waiting(project_id).where(TaskRow.ahead)))


def best_candidates(session: Session, project_id: int, count: int) -> dict[int, float]:
    """The tasks that are not ahead and were last ranked best, each with the score that Label Studio holds."""
    query = _scored(project_id).add_columns(TaskRow.rank).where(~TaskRow.ahead)
    query = query.order_by(func.coalesce(TaskRow.unsent_rank, TaskRow.rank), TaskRow.task_id).limit(count)
    return dict(session.execute(query).all())


def has_unsent(session: Session, project_id: int) -> bool:
    return session.scalar(_waiting(project_id).where(TaskRow.unsent_rank.is_not(None)).limit(1)) is not None


def note_unsent(session: Session, project_id: int, ranks: Mapping[int, float]) -> None:
    rows = [{"project_id": project_id, "task_id": id, "unsent_rank": rank} for id, rank in ranks.items()]
    if rows:
        session.execute(update(TaskRow), rows)


def move_ahead(session: Session, project_id: int, task_ids: Collection[int]) -> None:
    chosen = update(TaskRow).filter_by(project_id=project_id).where(TaskRow.task_id.in_(task_ids))
    session.execute(chosen.values(ahead=True))


def _scored(project_id: int) -> Select[Any]:
    return _waiting(project_id).where(TaskRow.rank.is_not(None))


def _waiting(project_id: int) -> Select[Any]:
    done = exists().where(
        AnnotationRow.project_id == project_id,
        AnnotationRow.task_id == TaskRow.task_id,
        AnnotationRow.deleted_at.is_(None),
    )
    return select(TaskRow.task_id).filter_by(project_id=project_id, deleted_at=None).where(~done)
