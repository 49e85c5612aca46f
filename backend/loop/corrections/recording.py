"""Storing curators' work. Webhooks and the periodic pull both come here, and repeating a call changes nothing."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy.orm import Session

from backend.domain.batches import batches
from backend.domain.digests import digest
from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.domain.tasks import Task
from backend.domain.terms import Lesson
from backend.loop.memory.lessons import draw_lessons
from backend.loop.memory.teaching import teach
from backend.store import Store, projects, revisions, suggestions, tasks

# Few enough that a transaction never keeps a webhook waiting for long.
_BATCH = 20
_CLOCK_SKEW = timedelta(seconds=30)


@dataclass(frozen=True, slots=True)
class Submission:
    """A revision as it arrives. `task` is None when its text could not be read.

    The revision's `suggestion_id` is the one that its regions carry. `prefilled_at` is the earliest time
    at which the curator can have opened the task, given only if a prediction of ours was then shown.
    """

    revision: Revision
    task: Task | None
    original: Sequence[Any]
    prefilled_at: datetime | None = None
    concepts_editable: bool = False


def record(store: Store, project: Project, submissions: Iterable[Submission]) -> int:
    """Store what is new, durably, and count it."""
    stored = 0
    for batch in batches(submissions, _BATCH):
        with store.read() as session:
            known = revisions.readable_times(session, project.id, [s.revision.annotation_id for s in batch])
        fresh = [s for s in batch if (s.revision.annotation_id, s.revision.made_at) not in known]
        if fresh:
            with store.write() as session:
                projects.lock(session, project.id)
                stored += sum(_record(session, project.id, submission) for submission in fresh)
    return stored


def delete_annotations(store: Store, project: Project, annotation_ids: Collection[int]) -> None:
    for batch in batches(annotation_ids, _BATCH):
        with store.write() as session:
            _delete(session, project.id, batch, projects.tick(session, project.id))


def delete_tasks(store: Store, project: Project, task_ids: Collection[int]) -> None:
    """A task's annotations go with it."""
    for batch in batches(task_ids, 5 * _BATCH):
        with store.write() as session:
            clock = projects.tick(session, project.id)
            tasks.mark_deleted(session, project.id, batch)
            _delete(session, project.id, revisions.live_ids(session, project.id, task_ids=batch), clock)


def _record(session: Session, project_id: int, submission: Submission) -> bool:
    new = submission.revision
    earlier = revisions.history(session, project_id, new.annotation_id)
    # The one state stored twice is an unreadable one that can now be read.
    if any(r.made_at == new.made_at and (r.document or not new.document) for r in earlier):
        return False
    clock = projects.tick(session, project_id)
    seen = _suggestion_seen(session, project_id, submission, earlier)
    task = submission.task
    document_id = tasks.keep(session, project_id, [task], current=False)[task.id] if task else None
    new = replace(new, suggestion_id=seen.id if seen else None)
    new = revisions.append(session, project_id, new, document_id=document_id, original=submission.original)
    if earlier and earlier[-1].made_at > new.made_at:
        return True
    if tasks.is_deleted(session, project_id, new.task_id):
        revisions.mark_deleted(session, project_id, new.annotation_id, clock=clock)
    lessons = []
    if (
        revisions.make_standing(session, project_id, new, clock=clock)
        and new.document
        and new.kind == "reviewed"
    ):
        lessons = draw_lessons(
            new.document,
            seen.spans if seen else (),
            annotation_id=new.annotation_id,
            made_at=new.made_at,
            concepts_editable=submission.concepts_editable,
        )
    teach(session, project_id, new.annotation_id, [Lesson(new.task_id, t) for t in lessons], clock)
    return True


def _suggestion_seen(
    session: Session, project_id: int, submission: Submission, earlier: Sequence[Revision]
) -> Suggestion | None:
    """With every suggested span removed no region is left to say, and only an unambiguous history can."""
    new = submission.revision
    text = digest(new.document.text) if new.document else ""
    sent = [s for s in suggestions.for_task(session, project_id, new.task_id) if s.text_digest == text]
    for named in (new.suggestion_id, *(revision.suggestion_id for revision in earlier)):
        for suggestion in sent:
            if suggestion.id == named:
                return suggestion
    if submission.prefilled_at is None or not sent:
        return None
    last = sent[-1]
    alike = len({tuple((s.start, s.end, s.label) for s in suggestion.spans) for suggestion in sent}) == 1
    long_before = last.sent_at is not None and last.sent_at < submission.prefilled_at - _CLOCK_SKEW
    return last if alike or long_before else None


def _delete(session: Session, project_id: int, annotation_ids: Iterable[int], clock: int) -> None:
    for annotation_id in annotation_ids:
        revisions.mark_deleted(session, project_id, annotation_id, clock=clock)
        teach(session, project_id, annotation_id, [], clock)
