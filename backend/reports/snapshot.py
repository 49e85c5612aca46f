"""A project's gold with the corrections behind it, read once and then kept up to date."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from backend.domain.batches import batches
from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.domain.suggestions import Suggestion
from backend.loop.corrections.edits import Edit, EditKind, compare
from backend.loop.corrections.gold import GOLD, Work, resolve
from backend.store import Store, activity, projects, suggestions

UNKNOWN = "unknown"
_BATCH = 200
# Past this many changed tasks, one pass over the project is quicker than a query for each.
_MOST_PATCHED = 300


@dataclass(frozen=True, slots=True)
class Correction:
    """One curator's work on one task. Where the suggestion is not known, there is no version and no edit."""

    revision: Revision
    model_version: str | None
    edits: tuple[Edit, ...]


@dataclass(frozen=True, slots=True)
class GoldTask:
    work: Work
    disputed: bool
    # For each of the work's opinions: the suggestion's model version, and the edits by label and kind.
    tallies: tuple[tuple[str | None, Mapping[tuple[str, EditKind], int]], ...]


@dataclass(frozen=True, slots=True)
class GoldSnapshot:
    """The tasks that have gold, in order, as they stood at `clock` or later."""

    project: Project
    clock: int
    entries: Mapping[int, GoldTask]

    @property
    def works(self) -> list[Work]:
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
    works: Iterable[Work] = resolve(store, project)
    if earlier and len(changed) <= _MOST_PATCHED:
        kept = {task: entry for task, entry in earlier.entries.items() if task not in changed}
        works = (work for task in changed for work in resolve(store, project, task_id=task))
    for work, corrections in with_corrections(store, project, (w for w in works if w.status == GOLD)):
        tallies = tuple((c.model_version, Counter((e.label, e.kind) for e in c.edits)) for c in corrections)
        kept[work.task_id] = GoldTask(work, len(work.opinions) > 1 and work.disputed, tallies)
    return GoldSnapshot(project, clock, dict(sorted(kept.items())))


def with_corrections(
    store: Store, project: Project, works: Iterable[Work]
) -> Iterator[tuple[Work, list[Correction]]]:
    """Each work with a correction for each of its opinions."""
    for batch in batches(works, _BATCH):
        ids = {opinion.suggestion_id for work in batch for opinion in work.opinions if opinion.suggestion_id}
        with store.read() as session:
            seen = suggestions.find(session, project.id, ids)
        for work in batch:
            yield work, [_correction(o, seen.get(o.suggestion_id or "")) for o in work.opinions]


def _correction(revision: Revision, seen: Suggestion | None) -> Correction:
    if seen is None or revision.document is None:
        return Correction(revision, None, ())
    # A label that has since left the config takes its spans with it; no curator removed those.
    shown = [span for span in seen.spans if span.label in (revision.document.labels or ())]
    return Correction(revision, seen.model_version, tuple(compare(shown, revision.document.spans)))
