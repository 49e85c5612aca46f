"""Pulling a project's work from Label Studio or from its export, which finds all that webhooks miss."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from backend.domain.batches import batches
from backend.domain.clock import now
from backend.domain.projects import Project
from backend.domain.revisions import AnnotationState
from backend.domain.tasks import Task
from backend.loop.intake import recording
from backend.loop.projects import note_problem, observe, reload
from backend.store import Store, leases, projects, revisions, tasks
from backend.studio import gaps, payloads, reading
from backend.studio.api import Studio, StudioError
from backend.studio.label_config import parse
from backend.studio.setup.connection import follow_title, is_working
from backend.studio.sync import export_files, listings, restores
from backend.studio.sync.arrivals import submissions
from backend.studio.sync.listings import Differences, Listing
from corpora.progress import Progress, silent

# Told of each page of a listing, with the tasks that could be read.
Watcher = Callable[[Project, Sequence[payloads.Task], dict[int, Task]], None]


@dataclass(frozen=True, slots=True, order=True)
class AnnotationName:
    task: int
    annotation: int


@dataclass(frozen=True, slots=True)
class Pulled:
    """`spared` annotations are missing from an export but newer than it; `returned` ones had been deleted."""

    project: int
    tasks: int
    annotations: int
    stored: int
    deleted: int
    taken_for_deleted: tuple[AnnotationName, ...]
    spared: tuple[AnnotationName, ...]
    returned: tuple[AnnotationName, ...]


def look_up(store: Store, studio: Studio, studio_id: int) -> Project:
    """The project that has this id in Label Studio now, whether or not it has been seen before."""
    return observe(store, reading.observed_project(studio.project(studio_id)))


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


def pull_export(
    store: Store, project: Project, path: Path, *, whole: bool = False, progress: Progress = silent
) -> Pulled:
    """Store what a JSON export has. It may be partial, so it shows deletions only if it is said to be `whole`."""
    parse(project.label_config)
    listing = Listing(export_files.made_after(path, project), live=False, whole=whole)
    stored = 0
    for page in batches(export_files.read_tasks(path, project), 200):
        stored += _store_page(store, project, page, None, listing)[1]
        progress("Reading the export", len(listing.tasks), None)
    differences = listings.compare(store, project, listing)
    listings.apply(store, project, listing, differences)
    if whole:
        newer = [state.made_at for state in differences.newer if state.made_at]
        gaps.note_sync(store, project, min([export_files.saved_at(path), *newer]))
    return _pulled(project, listing, stored, differences)


def _pull(
    store: Store, studio: Studio, project: Project, watcher: Watcher | None, progress: Progress
) -> Pulled:
    listing = Listing(now(), live=True, whole=True)
    found = studio.same_project(project)
    went_back = found.updated_at and project.config_at and found.updated_at < project.config_at
    if went_back:
        with store.write() as session:
            restores.note_restore(session, project.id)
    project = observe(store, reading.observed_project(found))
    project = follow_title(store, studio, project, found)
    stored = 0
    for page in studio.pages(project.studio_id):
        readable, new = _store_page(store, project, page, studio, listing)
        stored += new
        if watcher:
            watcher(project, page, readable)
        progress("Syncing with Label Studio", len(listing.tasks), project.reported_tasks)
    differences = listings.compare(store, project, listing)
    if listings.lacks_only_the_newest(listing, differences) and (
        went_back or (not stored and _hears_of_deletions(store, studio, project))
    ):
        differences = differences.as_restore()
    if differences.deleted or differences.deleted_tasks or differences.lost:
        _confirm_complete(studio, project, len(listing.tasks))
    listings.apply(store, project, listing, differences)
    gaps.note_sync(store, project, listing.as_of)
    _name_curators(store, studio, project)
    return _pulled(project, listing, stored, differences)


def _hears_of_deletions(store: Store, studio: Studio, project: Project) -> bool:
    """Label Studio sends a webhook for deleted tasks, unless all of a project's go at once."""
    with store.read() as session:
        has_listened = project.listened_at and not (
            project.refusal or project.uncovered(is_served=leases.is_held(session, leases.SERVER))
        )
    return bool(has_listened) and any(
        is_working(h, store.settings) for h in studio.webhooks(project.studio_id)
    )


def _confirm_complete(studio: Studio, project: Project, listed: int) -> None:
    """The listing must agree with the project's own count, and the project must still exist."""
    counted = studio.same_project(project).task_number
    if counted is not None and listed < counted:
        raise StudioError(
            f"Label Studio listed {listed} tasks but counts {counted}. The next sync tries again."
        )


def _store_page(
    store: Store,
    project: Project,
    page: Sequence[payloads.Task],
    studio: Studio | None,
    listing: Listing,
) -> tuple[dict[int, Task], int]:
    """Add a page to the listing, and store what is new in it."""
    config = reading.config_of(project.label_config)
    readable = reading.read_tasks(store, project, config, page, studio) if config else {}
    work = [(task, annotation) for task in page for annotation in task.annotations]
    listing.tasks |= {task.id or 0: task.updated_at for task in page}
    listing.tasks_created_at += [task.created_at for task in page if task.created_at]
    listing.annotations |= {a.id: (task.id or 0, a.updated_at) for task, a in work}
    for batch in batches((task for task in readable.values() if not task.stored), 100):
        with store.write() as session:
            projects.lock(session, project.id)
            tasks.keep(session, project.id, batch, current=listing.live)
    texts = {
        t.id: (readable[t.id].document.text, t.created_at) for t in page if t.id in readable and t.created_at
    }
    restores.make_room_for_tasks(store, project, texts)
    with store.read() as session:
        known = revisions.readable(session, project.id, [annotation.id for _, annotation in work])
    new = [(task, a) for task, a in work if (a.id, task.id, a.updated_at) not in known]
    return readable, recording.record(store, project, submissions(project, config, new, readable))


def _name_curators(store: Store, studio: Studio, project: Project) -> None:
    """Names are a convenience, so a token that may not list the users fails no sync."""
    with store.read() as session:
        people = revisions.people(session, project.id)
    with suppress(StudioError):
        known = studio.user_names() if people else {}
        names = {**project.curator_names, **{person: known[person] for person in people & known.keys()}}
        if names != project.curator_names:
            with store.write() as session:
                projects.change(session, project.id, curator_names=names)


def _pulled(project: Project, listing: Listing, stored: int, differences: Differences) -> Pulled:
    def names(states: Iterable[AnnotationState]) -> tuple[AnnotationName, ...]:
        return tuple(sorted(AnnotationName(state.task_id or 0, state.id) for state in states))

    return Pulled(
        project=project.studio_id,
        tasks=len(listing.tasks),
        annotations=len(listing.annotations),
        stored=stored,
        deleted=len(differences.deleted),
        taken_for_deleted=names(differences.deleted),
        spared=() if listing.live else names(s for s in differences.newer if not listing.saved_at(s)),
        returned=names(differences.returned),
    )
