"""The lead's word that a finding of the audit is a false alarm."""

from backend.domain.projects import Project
from backend.store import Store, projects
from backend.store.review import dismissals


def dismiss(store: Store, project: Project, task_id: int, place: str, *, undo: bool = False) -> None:
    """No annotation changes, so the project's clock stands still and nothing is retrained."""
    with store.write() as session:
        projects.lock(session, project.id)
        (dismissals.remove if undo else dismissals.add)(session, project.id, task_id, place)
