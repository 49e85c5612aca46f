"""The times at which Label Studio's webhooks were not taken, until a sync covers them."""

from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.projects import Gap, Project, ProjectKey, Refusal
from backend.store import Store, leases, projects

# The lease that one of the running servers holds.
SERVER = "server"
# A sync that was made during a gap counts for this much of what follows it: the time to start a server.
_GRACE = timedelta(minutes=2)
# However many requests are refused, a project's row is written at most this often.
_BETWEEN_REFUSALS = timedelta(seconds=1)


def uncovered(session: Session, project: Project) -> Gap | None:
    """The stretch within which work may have been missed. It lasts until now if no server is running."""
    if project.listened_at and not leases.is_held(session, SERVER):
        return _after_sync(project, _widened(project, project.listened_at))
    return _after_sync(project, project.gap)


def note_listening(store: Store, *, unbroken_for: timedelta | None) -> None:
    """A server's sign of life. If the last one is older than `unbroken_for`, the time between is a gap."""
    with store.write() as session:
        for project_id in sorted(projects.every_id(session)):
            project = projects.get(session, project_id, lock=True)
            since = project.listened_at or project.synced_at or project.created_at
            is_broken = unbroken_for is not None and now() - since >= unbroken_for
            gap = _widened(project, since) if is_broken else project.gap
            projects.change(session, project_id, listened_at=now(), gap=gap)


def note_refusal(store: Store, key: ProjectKey, cause: Refusal) -> None:
    """Anyone can send such a request, so it adds no row and none of its words are kept."""
    with store.read() as session:
        project = projects.find(session, key.studio_id, key.created)
    if project is None:
        return
    gap = _after_sync(project, project.gap)
    if not (project.refusal and gap and now() < gap.until + _BETWEEN_REFUSALS):
        with store.write() as session:
            project = projects.get(session, project.id, lock=True)
            projects.change(session, project.id, refusal=cause, gap=_widened(project, now()))


def note_accepted(store: Store, project: Project) -> None:
    if project.refusal:
        with store.write() as session:
            projects.change(session, project.id, refusal=None)


def note_sync(store: Store, project: Project, as_of: datetime) -> None:
    """All that happened in Label Studio before that time is now stored."""
    with store.write() as session:
        before = projects.get(session, project.id, lock=True).synced_at
        projects.change(session, project.id, synced_at=max(as_of, before or as_of))


def _widened(project: Project, since: datetime) -> Gap:
    earlier = _after_sync(project, project.gap)
    return Gap(min(since, earlier.since) if earlier else since, now())


def _after_sync(project: Project, gap: Gap | None) -> Gap | None:
    if gap is None or project.synced_at is None or project.synced_at <= gap.since:
        return gap
    return Gap(project.synced_at, gap.until) if project.synced_at + _GRACE < gap.until else None
