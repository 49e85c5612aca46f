"""Queries that prune suggestions which no curator has worked from."""

from collections.abc import Collection, Mapping
from datetime import datetime

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.store.tables.corrections import RevisionRow
from backend.store.tables.projects import SuggestionRow, TaskRow


def on_untouched_tasks(
    session: Session, project_id: int, task_ids: Collection[int]
) -> Mapping[str, tuple[bool, datetime | None]]:
    """For each suggestion on a task with no revision, whether it is the task's latest, and since when it is unused."""
    touched = exists().where(RevisionRow.project_id == project_id, RevisionRow.task_id == TaskRow.task_id)
    own = (TaskRow.project_id == project_id) & (TaskRow.task_id == SuggestionRow.task_id)
    query = select(SuggestionRow.id, TaskRow.suggestion_id, SuggestionRow.unused_since).join(TaskRow, own)
    query = query.where(SuggestionRow.project_id == project_id, SuggestionRow.task_id.in_(task_ids), ~touched)
    return {id: (id == latest, since) for id, latest, since in session.execute(query)}


def mark(session: Session, project_id: int, ids: Collection[str], *, unused: bool) -> None:
    chosen = update(SuggestionRow).filter_by(project_id=project_id).where(SuggestionRow.id.in_(ids))
    session.execute(chosen.values(unused_since=now() if unused else None))


def remove(session: Session, project_id: int, ids: Collection[str]) -> None:
    session.execute(delete(SuggestionRow).filter_by(project_id=project_id).where(SuggestionRow.id.in_(ids)))
