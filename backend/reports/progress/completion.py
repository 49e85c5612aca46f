"""How many of a project's tasks are done."""

from dataclasses import dataclass

from backend.domain.projects import Project
from backend.store import Store, reviews, tasks


@dataclass(frozen=True, slots=True)
class Completion:
    """A task is `reviewed` once `overlap` curators have annotated it, and `begun` while fewer have."""

    tasks: int
    reviewed: int
    begun: int
    overlap: int
    annotations_left: int


def completion(store: Store, project: Project) -> Completion:
    with store.read() as session:
        stored, by_curators = tasks.count(session, project.id), reviews.count_tasks(session, project.id)
    overlap, annotated = max(1, project.required_overlap), by_curators.total()
    total = max(annotated, stored, project.reported_tasks or 0)
    reviewed = sum(count for curators, count in by_curators.items() if curators >= overlap)
    made = sum(min(curators, overlap) * count for curators, count in by_curators.items())
    return Completion(total, reviewed, annotated - reviewed, overlap, total * overlap - made)
