"""Which revision of an annotation counts. The gold's clock and term memory follow every change to that."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.revisions import AnnotationState, Loss, Revision
from backend.domain.schema.renames import renamed
from backend.domain.suggestions import Suggestion
from backend.loop.memory.teaching import learn, learn_first, unlearn
from backend.store import annotations, projects, revisions
from backend.store.serving import suggestions


def change(session: Session, project_id: int, before: AnnotationState, after: AnnotationState) -> None:
    if before.gold_revision != after.gold_revision:
        count_anew(session, project_id, after)
    elif before != after:
        annotations.save(session, project_id, after, clock=None)


def begin(session: Session, project_id: int, work: Sequence[tuple[Revision, Suggestion | None]]) -> None:
    """Let the first revisions of new annotations stand, each given with the suggestion that was seen."""
    clock, renames, taught = projects.tick(session, project_id), projects.renames(session, project_id), []
    for new, seen in work:
        state = AnnotationState(new.annotation_id, new.task_id, new.id, new.kind)
        annotations.add(session, project_id, state, clock=None if state.gold_revision is None else clock)
        if new.document:
            taught.append((replace(new, document=renamed(new.document, renames)), seen.spans if seen else ()))
    learn_first(session, project_id, taught, clock=clock)


def delete(
    session: Session,
    project_id: int,
    state: AnnotationState,
    *,
    missed_at: datetime | None = None,
    lost: Loss | None = None,
) -> None:
    """With `missed_at`, Label Studio has not said so: a listing of that time lacked the annotation."""
    deleted = replace(state, deleted_at=state.deleted_at or now(), missed_at=missed_at, lost=lost)
    change(session, project_id, state, deleted)


def keep(session: Session, project_id: int, state: AnnotationState, *, lost: Loss | None) -> None:
    """Let an annotation count, even if it was taken for deleted."""
    change(session, project_id, state, replace(state, deleted_at=None, missed_at=None, lost=lost))


def retire_redone(session: Session, project_id: int, task_id: int) -> None:
    """A lost annotation gives way once its curator has done the task again."""
    on_task = {state.id: state for state in annotations.of_tasks(session, project_id, [task_id])}
    if not any(state.lost for state in on_task.values()):
        return
    latest = {r.annotation_id: r for r in revisions.every(session, project_id, task_id=task_id)}
    live = [r for r in latest.values() if on_task[r.annotation_id].gold_revision and not r.lost]
    for old in latest.values():
        if old.lost == "annotation" and any(r.author == old.author and r.made_at > old.made_at for r in live):
            delete(session, project_id, on_task[old.annotation_id])


def count_anew(session: Session, project_id: int, state: AnnotationState) -> None:
    """Note that what the annotation adds to the gold has changed, and draw its lessons again."""
    clock = projects.tick(session, project_id)
    annotations.save(session, project_id, state, clock=clock)
    relearn(session, project_id, state, clock)


def relearn(session: Session, project_id: int, state: AnnotationState, clock: int) -> None:
    if state.gold_revision is None:
        unlearn(session, project_id, state.id, clock)
        return
    revision = revisions.get(session, project_id, state.gold_revision)
    seen = suggestions.find(session, project_id, [revision.suggestion_id or ""]).values()
    suggested = [span for suggestion in seen for span in suggestion.spans]
    learn(session, project_id, revision, suggested, concepts_editable=revision.concepts_editable, clock=clock)
