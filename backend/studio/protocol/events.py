"""Label Studio's webhooks. Each is committed before it is answered, and none runs a model."""

from contextlib import suppress

from backend.domain.batches import batches
from backend.domain.projects import Project, Refusal
from backend.loop import projects
from backend.loop.intake import recording
from backend.loop.pool import queueing
from backend.store import Store
from backend.studio import gaps, payloads, reading
from backend.studio.setup.connection import check_title
from backend.studio.sync.arrivals import submissions

_SUBMITTED = ("ANNOTATION_CREATED", "ANNOTATION_UPDATED", "ANNOTATIONS_CREATED")


def handle(store: Store, event: payloads.Event) -> None:
    """An action that is not known here is no error: Label Studio sends them all."""
    if event.project is None:
        if event.action in (*_SUBMITTED, "ANNOTATIONS_DELETED", "TASKS_DELETED", "START_TRAINING"):
            raise payloads.Malformed("project: Field required. Turn on the webhook's Send payload.")
        return
    project = projects.observe(store, reading.observed_project(event.project))
    gaps.note_accepted(store, project)
    if check_title(store, project, event.project):  # Renaming a backend has no event of its own.
        projects.request_sync(store, project)
    if event.action in _SUBMITTED:
        _record(store, project, event, event.project.label_config)
    elif event.action == "ANNOTATIONS_DELETED":
        recording.delete_annotations(store, project, [annotation.id for annotation in event.annotations])
    elif event.action == "TASKS_DELETED":
        recording.delete_tasks(store, project, [task.id for task in event.tasks])
    elif event.action == "TASKS_CREATED" and not queueing.is_sending(store, project, len(event.tasks)):
        # Annotations imported with their tasks have no event, and the new tasks need scores. The pool sees to its own.
        projects.request_sync(store, project)
    elif event.action == "START_TRAINING":
        projects.request_training(store, project)


def note_refused(store: Store, body: bytes, cause: Refusal) -> None:
    """Only the project's id and creation time are read from a request that was not let in."""
    with suppress(payloads.Malformed):
        event = payloads.decode(body)
        about = event.get("project") if isinstance(event, dict) else None
        gaps.note_refusal(store, payloads.check(payloads.Project, about).key, cause)


def _record(store: Store, project: Project, event: payloads.Event, label_config: str) -> None:
    if not event.annotation:
        raise payloads.Malformed("annotation: Field required")
    config = reading.config_of(label_config)
    listed = {task.id: task for task in event.task}
    unread = False
    for batch in batches(event.annotation, 200):
        owners = [
            listed.get(annotation.task)
            or (event.task[0] if len(listed) == 1 else payloads.Task(id=annotation.task))
            for annotation in batch
        ]
        # Fetching a text that is a file would hold up the curator; the next sync reads it.
        readable = reading.read_tasks(store, project, config, owners, None) if config else {}
        unread = unread or any(owner.id not in readable for owner in owners)
        work = zip(owners, batch, strict=True)
        recording.record(store, project, list(submissions(project, config, work, readable, event.action)))
    if unread:
        projects.request_sync(store, project)
