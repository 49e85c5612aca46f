"""How full a project's pool is, and what keeps its queue from being filled."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from backend.domain.learning.pools import Search, TaskCounts
from backend.domain.projects import Project
from backend.loop.pool import tagging
from backend.loop.pool.adding import Added
from backend.loop.pool.queueing import is_active, task_counts
from backend.loop.pool.searches import due_at, is_due
from backend.loop.pool.tagging import TaggingStatus
from backend.reports.counting import plural
from backend.store import Store, leases
from backend.store.pool import documents, pools, searches


@dataclass(frozen=True, slots=True)
class SearchStatus:
    search: Search
    is_due: bool
    next_at: datetime | None


@dataclass(frozen=True, slots=True)
class PoolStatus:
    """`relevant` is None until the finished tasks set some of the pool apart."""

    documents: int
    scored: int
    relevant: int | None
    tasks: TaskCounts
    searches: tuple[SearchStatus, ...]
    warnings: tuple[str, ...]
    sources: Mapping[str, int]
    tagging: TaggingStatus | None

    def to_json(self) -> dict[str, int]:
        tasks = self.tasks
        return {
            "documents": self.documents,
            "scored": self.scored,
            "queued": tasks.queued,
            "done": tasks.done,
        } | ({"tagged": self.tagging.tagged} if self.tagging else {})


def pool_status(store: Store, project: Project) -> PoolStatus:
    with store.read() as session:
        pool, tasks = pools.get(session, project.id), task_counts(session, project)
        listed, sources = searches.every(session, project.id), documents.sources(session, project.id)
    id, settings = project.studio_id, project.settings
    troubles = {
        f"The queue is off. `curaloop project set {id} --queue 50` turns it on.": not settings.queue,
        "The project's schedule is off, so its saved queries are not repeated.": (
            settings.schedule is None and any(search.saved for search in listed)
        ),
    }
    warnings = (
        [*hindrances(store, project), *filter(troubles.get, troubles)] if pool.documents or listed else []
    )
    return PoolStatus(
        documents=pool.documents,
        scored=pool.scored,
        relevant=pool.draw.relevant if pool.draw else None,
        tasks=tasks,
        searches=tuple(SearchStatus(s, is_due(project, s), due_at(project, s)) for s in listed),
        warnings=tuple(warnings),
        sources=sources,
        tagging=tagging.status(store, project),
    )


def hindrances(store: Store, project: Project, *, queue: bool = True) -> list[str]:
    """What keeps the workers from the pool. Without `queue`, only what keeps them from tagging it."""
    with store.read() as session:
        pool, has_worker = pools.get(session, project.id), leases.count_workers(session) > 0
    is_hand_attached = project.connection is None and not pool.stopped
    troubles = {
        "No worker is running, so nothing is fetched, scored, tagged or queued. Run `curaloop serve`.": not has_worker,
        f"The pool rests until the project is connected. Run `curaloop connect --project {project.studio_id}`.": (
            queue and not is_active(project, pool)
        ),
        "Tasks are queued only by a worker that has CURALOOP_LABEL_STUDIO_TOKEN set.": (
            queue and is_hand_attached and store.settings.label_studio_token is None
        ),
    }
    topics = ("pool", "tagging", "queue") if queue else ("tagging",)
    return [*filter(None, map(project.problems.get, topics)), *filter(troubles.get, troubles)]


def describe_addition(added: Added) -> list[str]:
    """A summary, and then a note on each thing that was not simply added."""
    already = f"; the project had {added.already_there:,} already" if added.already_there else ""
    left_out = (
        (added.blank, f"Left out {plural(added.blank, 'document')} without text."),
        (
            added.same_id,
            f"Left out {plural(added.same_id, 'paper')} that the project has in another version.",
        ),
        (added.replaced, f"Full texts took the place of {plural(added.replaced, 'waiting abstract')}."),
        (
            added.beside_tasks,
            f"Added the full texts of {plural(added.beside_tasks, 'paper')} whose abstracts stay, being tasks.",
        ),
        (added.spans_left_out, f"Left out {plural(added.spans_left_out, 'span')}: a pool keeps only texts."),
    )
    summary = f"Added {plural(added.added, 'document')} to the pool{already}."
    return [summary, *(warning for count, warning in left_out if count)]
