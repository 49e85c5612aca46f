"""How many of a project's tasks are done."""

from dataclasses import dataclass

from backend.domain.projects import Project
from backend.store import Store, tasks
from backend.store.pool import queued
from backend.store.review import activity


@dataclass(frozen=True, slots=True)
class Completion:
    """A task is `reviewed` once `overlap` curators have annotated it, and `begun` while fewer have.

    No annotations are left for a task that was only `skipped`. `pooled` documents have yet to become tasks.
    """

    tasks: int
    reviewed: int
    begun: int
    overlap: int
    annotations_left: int
    skipped: int = 0
    pooled: int = 0


def completion(store: Store, project: Project) -> Completion:
    with store.read() as session:
        stored, by_curators = tasks.count(session, project.id), activity.count_tasks(session, project.id)
        skipped, pooled = (
            activity.count_skipped(session, project.id),
            queued.count_waiting(session, project.id),
        )
    overlap, annotated = max(1, project.required_overlap), by_curators.total()
    total = max(annotated + skipped, stored, project.reported_tasks or 0)
    reviewed = sum(count for curators, count in by_curators.items() if curators >= overlap)
    made = sum(min(curators, overlap) * count for curators, count in by_curators.items())
    left = (total - skipped) * overlap - made
    return Completion(total, reviewed, annotated - reviewed, overlap, left, skipped, pooled)
