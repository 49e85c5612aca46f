"""Telling new work from old when a Label Studio that was restored from a backup gives out its ids again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import count
from typing import Literal

from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.projects import Project
from backend.domain.revisions import SET_ASIDE, Revision
from backend.loop.intake import standing
from backend.loop.mention_index import changing_gold
from backend.store import Store, annotations, projects, revisions, tasks

# How an annotation came: in a webhook that called it new or edited, or in a listing of its task.
Arrival = Literal["created", "updated", "listed"]
_NO_ID = 2**63 - 1


def place(session: Session, project_id: int, new: Revision, arrival: Arrival) -> Revision:
    """The revision with the ids to store it under. Older work that had those ids is set aside."""
    new = replace(new, task_id=_place_task(session, project_id, new))
    history = partial(revisions.history, session, project_id)
    held = history(new.annotation_id)
    if not held or _same_annotation(held, new, arrival):
        return new
    if new.made_at < held[0].made_at:
        aside = aside_id(new.annotation_id, history, lambda kept: _same_annotation(kept, new, arrival))
        return replace(new, annotation_id=aside)
    _lose(session, project_id, new.created_at or new.made_at, annotation_id=new.annotation_id)
    annotations.move(session, project_id, new.annotation_id, aside_id(new.annotation_id, history))
    tasks.mark_live(session, project_id, [new.task_id], as_of=now())
    return new


def make_room_for_tasks(store: Store, project: Project, listed: Mapping[int, tuple[str, datetime]]) -> None:
    """Given each task's text and creation time, set aside the work on earlier tasks that had their ids."""
    with store.read() as session:
        states = annotations.of_tasks(session, project.id, listed.keys())
    for task_id in {
        s.task_id for s in states if s.task_id and s.made_at and s.made_at < listed[s.task_id][1]
    }:
        with changing_gold(store, project) as session:
            _make_room(session, project.id, task_id, *listed[task_id])


def note_restore(session: Session, project_id: int) -> None:
    """The project's own time has gone back too, so what it says next must not be taken for stale."""
    projects.change(session, project_id, config_at=None)


def drop_lost(store: Store, project: Project) -> int:
    """Delete what a restore lost or may have lost, for a lead who wants it gone, and count the annotations."""
    with changing_gold(store, project) as session:
        lost = [state for state in annotations.lost(session, project.id) if state.lost != "edit"]
        for state in lost:
            standing.delete(session, project.id, state)
    return len(lost)


def keep_lost(store: Store, project: Project) -> int:
    """Bring back the annotations that a restore may have lost, for a lead who knows of one, and count them."""
    with changing_gold(store, project) as session:
        doubted = [state for state in annotations.lost(session, project.id) if state.lost == "possible"]
        for state in doubted:
            standing.keep(session, project.id, state, lost="annotation")
    return len(doubted)


def _place_task(session: Session, project_id: int, new: Revision) -> int:
    history = partial(_task_history, session, project_id)
    text = new.document.text if new.document else None
    if new.task_created_at and new.task_created_at <= new.made_at:
        _make_room(session, project_id, new.task_id, text, new.task_created_at)
    held = history(new.task_id)
    is_older = any(r.task_created_at and new.made_at < r.task_created_at for r in held)
    if is_older and not _on_text(held, text):
        return aside_id(new.task_id, history, lambda kept: _on_text(kept, text))
    return new.task_id


def _make_room(
    session: Session, project_id: int, task_id: int, text: str | None, created_at: datetime
) -> None:
    """Set aside the work under this task's id if it was done on another text before the task was created."""
    history = partial(_task_history, session, project_id)
    held = history(task_id)
    if held and held[-1].made_at < created_at and not _on_text(held, text):
        _lose(session, project_id, created_at, task_id=task_id)
        annotations.move_task(session, project_id, task_id, aside_id(task_id, history))
        tasks.mark_live(session, project_id, [task_id], as_of=now())


def _task_history(session: Session, project_id: int, task_id: int) -> list[Revision]:
    return list(revisions.every(session, project_id, task_id=task_id))


def _on_text(held: Sequence[Revision], text: str | None) -> bool:
    return any(revision.document and revision.document.text == text for revision in held)


def _same_annotation(held: Sequence[Revision], new: Revision, arrival: Arrival) -> bool:
    last = held[-1]
    if last.task_id != new.task_id:
        return False
    if arrival == "updated" or new.created_at is None or new.created_at <= last.made_at:
        return True
    # A curator's new annotation replaces their lost one just as an edit would.
    return arrival == "listed" and new.author == last.author and not last.deleted


def aside_id(
    studio_id: int,
    history: Callable[[int], list[Revision]],
    is_same: Callable[[list[Revision]], bool] = lambda _: False,
) -> int:
    """The id under which the same work has been set aside already, or else a free one."""
    ids = count(studio_id + SET_ASIDE, SET_ASIDE)
    return next(id for id in ids if not (kept := history(id)) or is_same(kept))


def _lose(
    session: Session,
    project_id: int,
    reused_at: datetime,
    *,
    annotation_id: int = _NO_ID,
    task_id: int = _NO_ID,
) -> None:
    """Ids only rise, so all earlier work from a reused id upwards was lost, whatever a sync took it for."""
    note_restore(session, project_id)
    projects.change(session, project_id, sync_due_at=now())
    for state in annotations.from_ids(session, project_id, annotation_id=annotation_id, task_id=task_id):
        is_earlier = state.made_at is not None and state.made_at < reused_at
        if is_earlier and state.lost != "annotation" and (state.deleted_at is None or state.missed_at):
            standing.keep(session, project_id, state, lost="annotation")
            standing.retire_redone(session, project_id, state.task_id or 0)
