"""Recording what a project is served."""

from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.learning.versions import Decision, is_starter
from backend.domain.projects import Project
from backend.loop.versions.lineage import serving_version
from backend.store import Store, projects
from backend.store.training import registry


def decide(session: Session, project: Project | None, decision: Decision) -> None:
    registry.decide(session, project.id if project else None, decision)
    if project and decision.action != "rejected":
        projects.change(session, project.id, sync_due_at=now())


def count_choices(session: Session, project_id: int) -> int:
    """Promotions and rollbacks so far. While a training holds the lease, only a person can add to them."""
    return sum(action in ("promoted", "rolled back") for action, _ in registry.actions(session, project_id))


def follow_starter(store: Store, project: Project) -> None:
    """Record the move to this release's starter, if the project was last served another's."""
    with store.read() as session:
        if _move_to_starter(session, project) is None:
            return
    with store.write() as session:
        projects.lock(session, project.id)
        if move := _move_to_starter(session, project):
            decide(session, project, move)


def follow_starter_everywhere(store: Store) -> None:
    with store.read() as session:
        every = projects.all_projects(session)
    for project in every:
        follow_starter(store, project)


def _move_to_starter(session: Session, project: Project) -> Decision | None:
    named = [version for action, version in registry.actions(session, project.id) if action != "rejected"]
    if not (named and is_starter(named[-1])) or named[-1] == (present := serving_version(session, project)):
        return None
    return Decision("upgraded", present, named[-1], f"Curaloop now comes with this in place of {named[-1]}.")
