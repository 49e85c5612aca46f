"""The PubMed searches that the worker makes for a pool: once, or on the project's schedule."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from backend.domain.clock import now
from backend.domain.learning.pools import Search
from backend.domain.projects import Project
from backend.loop.training.due import schedule_tick
from backend.store import Store
from backend.store.pool import pools, searches
from corpora.errors import UserError

LONGEST_QUERY = 20_000
_REST_AFTER_FAILURE = timedelta(minutes=10)


def request(
    store: Store,
    project: Project,
    query: str | None,
    pmids: Sequence[str] = (),
    *,
    full_text: bool = False,
    save: bool = False,
    fetched: tuple[datetime, int] | None = None,
) -> None:
    """Ask for a search, in place of any with this query. One that was just `fetched` gives its start and count."""
    if query is not None and not (query := " ".join(query.split())):
        raise UserError("The PubMed query is empty.")
    if len(query or "") > LONGEST_QUERY:
        raise UserError(f"A PubMed query may have at most {LONGEST_QUERY:,} characters.")
    with store.write() as session:
        pools.create(session, project.id)
        for same in searches.every(session, project.id):
            if (same.query, list(same.pmids)) == (query, list(pmids)):
                save = save or same.saved
                searches.remove(session, same.id)
        search_id = searches.add(session, project.id, query, pmids, full_text=full_text, saved=save)
        if fetched:
            searches.note_fetch(session, search_id, *fetched, notes=())


def forget(store: Store, project: Project, search_id: int) -> None:
    """What it has fetched stays in the pool."""
    with store.write() as session:
        if search_id not in (search.id for search in searches.every(session, project.id)):
            raise UserError(f"Project {project.studio_id} has no search {search_id}.")
        searches.remove(session, search_id)


def due_at(project: Project, search: Search) -> datetime | None:
    """When it is next fetched, if ever. A time that the machine slept through is made up for."""
    if search.refused:
        return None
    if search.failed_at:
        return search.failed_at + _REST_AFTER_FAILURE
    if search.fetched_at is None:
        return project.created_at
    return schedule_tick(project.settings.schedule, search.fetched_at) if search.saved else None


def is_due(project: Project, search: Search) -> bool:
    return (at := due_at(project, search)) is not None and at <= now()
