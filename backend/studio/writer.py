"""The one way in which Curaloop's pages change annotations: through Label Studio's API, and only as they were seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from backend.domain.digests import digest
from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.domain.tasks import Task
from backend.loop.intake import recording
from backend.loop.mending.history import at_own_time
from backend.store import Store
from backend.studio import payloads, reading
from backend.studio.api import Studio, StudioError
from backend.studio.label_config import parse
from backend.studio.sync.arrivals import submissions
from corpora.errors import UserError
from corpora.formats.label_studio.items import Item


class Conflict(UserError):
    """What was to be changed is no longer as it was seen, so nothing was written."""


@dataclass(frozen=True, slots=True)
class Seen:
    """What a change was made on. With no `annotation`, it is a curator's first on the task.

    `task` is a digest of the task's data, and `state` of the annotation and of the draft that was seen, if any.
    """

    task: str
    annotation: int | None
    state: str
    draft: int | None = None

    @classmethod
    def of(
        cls, task: payloads.Task, annotation: payloads.Annotation | None, draft: payloads.Draft | None = None
    ) -> "Seen":
        states = [annotation and [annotation.result, annotation.was_cancelled], draft and draft.result]
        return cls(
            digest(task.data),
            annotation.id if annotation else None,
            digest(states),
            draft.id if draft else None,
        )


@dataclass(frozen=True, slots=True)
class Change:
    """`seconds` add to the annotation's time, and `prediction` is the one that a new annotation started from."""

    result: Sequence[Item]
    seconds: float = 0
    skipped: bool = False
    prediction: int | None = None


def own_annotation(
    task: payloads.Task, curator: str, history: Sequence[Revision] = ()
) -> payloads.Annotation | None:
    """The curator's last work on the task or, failing that, their skip. The `history` tells a mend from their work."""
    times = {(r.annotation_id, r.made_at): at_own_time(r, history).made_at for r in history}
    own = (annotation for annotation in task.annotations if annotation.completed_by == curator)
    return max(
        own,
        key=lambda one: (not one.was_cancelled, times.get((one.id, one.updated_at), one.updated_at)),
        default=None,
    )


def own_draft(task: payloads.Task, annotation: payloads.Annotation | None) -> payloads.Draft | None:
    """Label Studio lists only the caller's drafts with a task."""
    drafts = (draft for draft in task.drafts if draft.annotation == (annotation and annotation.id))
    return max(drafts, key=lambda draft: draft.id or 0, default=None)


def write(
    store: Store,
    studio: Studio,
    project: Project,
    task: payloads.Task,
    seen: Seen,
    change: Change,
    *,
    by: str = "",
) -> payloads.Annotation:
    """Save the change under the token that `studio` has, and record Label Studio's reply.

    Label Studio has no conditional update, so `task` must have just been read. Writing the same change twice, as after
    a reply that was lost, changes nothing. Only a first annotation needs to know whom it is `by`.
    """
    task_id, named = task.id or 0, (one for one in task.annotations if one.id == seen.annotation)
    found = own_annotation(task, by) if seen.annotation is None else next(named, None)
    if found and (found.result, found.was_cancelled) == (list(change.result), change.skipped):
        saved = found
    else:
        _check(studio, task_id, task, found, seen)
        saved = _send(studio, project, task_id, task, found, seen, change, by)
    record(
        store, studio, project, task, saved, "ANNOTATION_UPDATED" if seen.annotation else "ANNOTATION_CREATED"
    )
    return saved


def record(
    store: Store,
    studio: Studio,
    project: Project,
    task: payloads.Task,
    annotation: payloads.Annotation,
    action: str | None = None,
) -> None:
    """Store an annotation as its webhook would, which then changes nothing."""
    config, readable = parse(project.label_config), read_task(store, studio, project, task)
    recording.record(
        store, project, list(submissions(project, config, [(task, annotation)], readable, action))
    )


def read_task(store: Store, studio: Studio, project: Project, task: payloads.Task) -> dict[int, Task]:
    """The task under its id, or nothing if it cannot be read."""
    return reading.read_tasks(store, project, parse(project.label_config), [task], studio)


def _check(
    studio: Studio, task_id: int, task: payloads.Task, found: payloads.Annotation | None, seen: Seen
) -> None:
    draft = own_draft(task, found)
    now = Seen.of(task, found, draft)
    drafts = [one for one in studio.drafts(task_id) if one.annotation == found.id] if found else []
    if now.task != seen.task:
        raise Conflict("The task was edited in Label Studio meanwhile.")
    if now.annotation != seen.annotation:
        raise Conflict(
            "The task was saved meanwhile, in another tab or in Label Studio."
            if found
            else "The annotation was deleted in Label Studio meanwhile."
        )
    if any(one.id != seen.draft for one in (*drafts, draft) if one):
        raise Conflict("It has a draft in Label Studio, which somebody has yet to submit or discard.")
    if replace(now, draft=seen.draft) != seen:
        raise Conflict("The annotation was changed meanwhile, in another tab or in Label Studio.")


def _send(
    studio: Studio,
    project: Project,
    task_id: int,
    task: payloads.Task,
    found: payloads.Annotation | None,
    seen: Seen,
    change: Change,
    by: str,
) -> payloads.Annotation:
    body: dict[str, Any] = {"result": list(change.result), "was_cancelled": change.skipped}
    if change.seconds:
        body["lead_time"] = change.seconds + ((found.lead_time or 0) if found else 0)
    if found:
        return studio.change_annotation(found.id, body)
    # Label Studio refuses an id that it has, so of two tabs that pass the check in the same instant, one loses.
    body["unique_id"] = str(uuid5(NAMESPACE_URL, f"{project.key} {task_id} {by}"))
    if seen.draft is not None:
        body["draft_id"] = seen.draft
    if change.prediction in {prediction.id for prediction in task.predictions} - {None}:
        body["parent_prediction"] = change.prediction
    try:
        return studio.add_annotation(task_id, body)
    except StudioError as error:
        if error.status == 409:
            raise Conflict("The task was saved meanwhile, in another tab.") from None
        raise
