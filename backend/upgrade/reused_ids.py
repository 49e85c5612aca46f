"""Release 0.1.0 did not notice when a restored Label Studio gave out an id again."""

from dataclasses import replace
from functools import partial

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from backend.domain.revisions import AnnotationState
from backend.loop.intake import standing
from backend.store import annotations, revisions
from backend.store.tables.corrections import RevisionRow
from backend.studio.sync.restores import aside_id


def untangle(session: Session, project_id: int) -> list[int]:
    """Part the work that was stored under a reused id from the older work, and give the tasks."""
    history, task_ids = partial(revisions.history, session, project_id), []
    by_id = (
        select(RevisionRow.annotation_id).filter_by(project_id=project_id).group_by(RevisionRow.annotation_id)
    )
    for annotation_id in session.scalars(by_id.having(func.count(RevisionRow.task_id.distinct()) > 1)).all():
        state = annotations.get(session, project_id, annotation_id)
        deleted_first = bool(state.deleted_at and state.stored_at and state.deleted_at < state.stored_at)
        for task_id in {revision.task_id for revision in history(annotation_id)} - {state.task_id}:
            older = [revision for revision in history(annotation_id) if revision.task_id == task_id]
            aside = AnnotationState(aside_id(annotation_id, history), task_id, older[-1].id, older[-1].kind)
            moving = update(RevisionRow).where(RevisionRow.id.in_([revision.id for revision in older]))
            session.execute(moving.values(annotation_id=aside.id))
            fate = (
                replace(aside, deleted_at=state.deleted_at)
                if deleted_first
                else replace(aside, lost="annotation")
            )
            standing.count_anew(session, project_id, fate)
            task_ids.append(task_id)
        if deleted_first:
            standing.keep(session, project_id, state, lost=None)
        task_ids.append(state.task_id or 0)
    for state in annotations.every(session, project_id):
        if state.gone_since and state.made_at and state.gone_since < state.made_at:
            standing.keep(session, project_id, state, lost=None)
            task_ids.append(state.task_id or 0)
    return task_ids
