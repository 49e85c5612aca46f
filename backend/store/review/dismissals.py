"""Queries over dismissed audit findings."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from backend.store.tables.dismissals import DismissalRow


def every(session: Session, project_id: int) -> set[tuple[int, str]]:
    """Each as its task and place."""
    query = select(DismissalRow.task_id, DismissalRow.place).filter_by(project_id=project_id)
    return {(task_id, place) for task_id, place in session.execute(query)}


def add(session: Session, project_id: int, task_id: int, place: str) -> None:
    session.merge(DismissalRow(project_id=project_id, task_id=task_id, place=place))


def remove(session: Session, project_id: int, task_id: int, place: str) -> None:
    session.execute(delete(DismissalRow).filter_by(project_id=project_id, task_id=task_id, place=place))
