"""A project's gold with the corrections behind it, read once and then kept up to date."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.loop.gold.resolving import GOLD, ResolvedTask, resolve
from backend.reports.corrections import EditCounts, count_edits, with_corrections
from backend.store import Store, projects
from backend.store.review import activity

UNKNOWN = "unknown"
# Past this many changed tasks, one pass over the project is quicker than a query for each.
_MOST_PATCHED = 300


@dataclass(frozen=True, slots=True)
class GoldTask:
    work: ResolvedTask
    # One for each of the work's opinions.
    edits: tuple[EditCounts, ...]


@dataclass(frozen=True, slots=True)
class GoldSnapshot:
    """The tasks that have gold, in order, as they stood at `clock` or later."""

    project: Project
    clock: int
    entries: Mapping[int, GoldTask]

    @property
    def works(self) -> list[ResolvedTask]:
        return [entry.work for entry in self.entries.values()]


def curator(revision: Revision) -> str:
    """Label Studio's user id."""
    return revision.author or UNKNOWN


def read_snapshot(store: Store, project: Project, *, earlier: GoldSnapshot | None = None) -> GoldSnapshot:
    """Given an `earlier` snapshot, only the tasks that have changed since are read."""
    with store.read() as session:
        clock = projects.clock(session, project.id)
        if earlier and (earlier.clock > clock or earlier.project.settings != project.settings):
            earlier = None
        changed = activity.changed_tasks(session, project.id, earlier.clock) if earlier else set()
    kept: dict[int, GoldTask] = {}
    works: Iterable[ResolvedTask] = resolve(store, project)
    if earlier and len(changed) <= _MOST_PATCHED:
        kept = {task: entry for task, entry in earlier.entries.items() if task not in changed}
        works = (work for task in changed for work in resolve(store, project, task_id=task))
    for work, corrections in with_corrections(store, project, (w for w in works if w.status == GOLD)):
        kept[work.task_id] = GoldTask(work, tuple(map(count_edits, corrections)))
    return GoldSnapshot(project, clock, dict(sorted(kept.items())))
