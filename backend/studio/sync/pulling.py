"""Pulling a project's work from Label Studio, which finds all that webhooks miss."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from backend.domain.batches import batches
from backend.domain.clock import now
from backend.domain.projects import Project
from backend.domain.tasks import Task
from backend.loop.corrections import recording
from backend.loop.projects import note_problem, observe, reload
from backend.store import Store, projects, revisions, tasks
from backend.studio import payloads, reading
from backend.studio.api import Studio, StudioError
from backend.studio.label_config import parse
from corpora.errors import UserError
from corpora.files.finding import find_sources
from corpora.files.json_values import is_array, stream_json
from corpora.progress import Progress, silent

# Told of each page of a listing, with the tasks that could be read.
Watcher = Callable[[Project, Sequence[payloads.Task], dict[int, Task]], None]


@dataclass(frozen=True, slots=True)
class Pulled:
    project: int
    tasks: int
    annotations: int
    stored: int
    deleted: int


def look_up(store: Store, studio: Studio, studio_id: int) -> Project:
    """The project that has this id in Label Studio now, whether or not it has been seen before."""
    return observe(store, reading.project_sighting(studio.project(studio_id)))


def pull(
    store: Store,
    studio: Studio,
    project: Project,
    *,
    watcher: Watcher | None = None,
    progress: Progress = silent,
) -> Pulled:
    """Store what is missing. A failure is kept for `status`, and nothing is then taken for deleted."""
    try:
        pulled = _pull(store, studio, project, watcher, progress)
    except StudioError as error:
        note_problem(store, project, "sync", f"The last sync failed. {error}")
        raise
    note_problem(store, reload(store, project.id), "sync", None)
    return pulled


def pull_export(store: Store, project: Project, path: Path, *, progress: Progress = silent) -> Pulled:
    """Store what a JSON export has. It may be old or partial, so it shows no deletions."""
    parse(project.label_config)
    for _ in _exported(path, project):  # A file that is wrong anywhere stores nothing.
        pass
    seen = listed = stored = 0
    for page in batches(_exported(path, project), 200):
        stored += _store_page(store, project, page, None, current=False)[1]
        seen, listed = seen + len(page), listed + sum(len(task.annotations) for task in page)
        progress("Reading the export", seen, None)
    return Pulled(project.studio_id, seen, listed, stored, 0)


def _pull(
    store: Store, studio: Studio, project: Project, watcher: Watcher | None, progress: Progress
) -> Pulled:
    began = now()
    project = observe(store, reading.project_sighting(studio.same_project(project)))
    task_ids: set[int] = set()
    annotation_ids: set[int] = set()
    stored = 0
    for page in studio.pages(project.studio_id):
        readable, new = _store_page(store, project, page, studio.read_file, current=True)
        stored += new
        task_ids.update(task.id for task in page if task.id is not None)
        annotation_ids.update(annotation.id for task in page for annotation in task.annotations)
        if watcher:
            watcher(project, page, readable)
        progress("Syncing with Label Studio", len(task_ids), project.reported_tasks)
    with store.read() as session:
        gone_tasks = tasks.live_ids(session, project.id, stored_before=began) - task_ids
        gone = revisions.live_ids(session, project.id, stored_before=began) - annotation_ids
    if gone or gone_tasks:
        _confirm_complete(studio, project, len(task_ids))
        recording.delete_annotations(store, project, gone)
        recording.delete_tasks(store, project, gone_tasks)
    with store.write() as session:
        projects.change(session, project.id, synced_at=began)
    return Pulled(project.studio_id, len(task_ids), len(annotation_ids), stored, len(gone))


def _confirm_complete(studio: Studio, project: Project, listed: int) -> None:
    """A deletion is final, so the listing must agree with the project's own count, and the project still exist."""
    counted = studio.same_project(project).task_number
    if counted is not None and listed < counted:
        raise StudioError(
            f"Label Studio listed {listed} tasks but counts {counted}. The next sync tries again."
        )


def _store_page(
    store: Store,
    project: Project,
    page: Sequence[payloads.Task],
    read_file: reading.ReadFile | None,
    *,
    current: bool,
) -> tuple[dict[int, Task], int]:
    layout = reading.layout_of(project.label_config)
    readable = reading.read_tasks(store, project, layout, page, read_file) if layout else {}
    for batch in batches((task for task in readable.values() if not task.stored), 100):
        with store.write() as session:
            projects.lock(session, project.id)
            tasks.keep(session, project.id, batch, current=current)
    with store.read() as session:
        known = revisions.readable_times(
            session, project.id, [a.id for task in page for a in task.annotations]
        )
    found = (
        submission
        for task in page
        for submission in reading.submissions(
            project,
            layout,
            task,
            readable.get(task.id or 0),
            [
                annotation
                for annotation in task.annotations
                if (annotation.id, annotation.updated_at) not in known
            ],
            live=False,
        )
    )
    return readable, recording.record(store, project, found)


def _exported(path: Path, project: Project) -> Iterator[payloads.Task]:
    advice = "Export the project from Label Studio in the format JSON."
    for source in find_sources(path):
        if not is_array(source):
            raise UserError(f"{source.name} is not a list of tasks. {advice}")
        for number, raw in enumerate(stream_json(source, "item"), 1):
            if not isinstance(raw, dict) or not {"id", "data", "annotations"} <= raw.keys():
                raise UserError(f"{source.name}: task {number} lacks its id, data or annotations. {advice}")
            if raw.get("project", project.studio_id) != project.studio_id:
                raise UserError(
                    f"{source.name} is an export of project {raw['project']}, not {project.studio_id}."
                )
            with source.at(f"task {number}"):
                task = payloads.check(payloads.Task, raw)
            yield task
