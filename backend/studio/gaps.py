"""The times at which Label Studio's webhooks were not taken, until a sync covers them."""

from datetime import datetime, timedelta

from backend.domain.clock import now
from backend.domain.projects import Project, ProjectKey, Refusal
from backend.store import Store, projects

# However many requests are refused, a project's row is written at most this often.
_BETWEEN_REFUSALS = timedelta(seconds=1)


def note_listening(store: Store, *, unbroken_for: timedelta | None) -> None:
    """A server's sign of life. If the last one is older than `unbroken_for`, the time between is a gap."""
    with store.write() as session:
        for project_id in sorted(projects.every_id(session)):
            project = projects.get(session, project_id, lock=True)
            since = project.listened_at or project.synced_at or project.created_at
            is_broken = unbroken_for is not None and now() - since >= unbroken_for
            gap = project.gap_from(since) if is_broken else project.gap
            projects.change(session, project_id, listened_at=now(), gap=gap)


def note_refusal(store: Store, key: ProjectKey, cause: Refusal) -> None:
    """Anyone can send such a request, so it adds no row and none of its words are kept."""
    with store.read() as session:
        project = projects.find(session, key.studio_id, key.created)
    if project is None:
        return
    gap = project.unsynced(project.gap)
    if not (project.refusal and gap and now() < gap.until + _BETWEEN_REFUSALS):
        with store.write() as session:
            project = projects.get(session, project.id, lock=True)
            projects.change(session, project.id, refusal=cause, gap=project.gap_from(now()))


def note_accepted(store: Store, project: Project) -> None:
    if project.refusal:
        with store.write() as session:
            projects.change(session, project.id, refusal=None)


def note_sync(store: Store, project: Project, as_of: datetime) -> None:
    """All that happened in Label Studio before that time is now stored."""
    with store.write() as session:
        before = projects.get(session, project.id, lock=True).synced_at
        projects.change(session, project.id, synced_at=max(as_of, before or as_of))
