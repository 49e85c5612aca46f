"""Fetching a pool's searches from PubMed, each under a lease."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from textwrap import shorten

from backend.domain.clock import now
from backend.domain.learning.pools import Search
from backend.domain.projects import Project
from backend.jobs.failures import cause, report
from backend.jobs.leases import holding
from backend.library.pubmed import ncbi
from backend.loop.pool.adding import Addition
from backend.loop.pool.searches import is_due
from backend.reports.pool import describe_addition
from backend.store import Store
from backend.store.pool import searches
from corpora.pubmed.eutils import BadQuery
from corpora.pubmed.papers import Papers

# PubMed dates a paper in its own time zone, and a query may find it only once it has been indexed with MeSH.
_OVERLAP = timedelta(days=30)
_LONGEST_NOTE = 2000


class _CalledOff(Exception):
    """The search has been forgotten, or the worker is stopping."""


def fetch_due(store: Store, project: Project, is_stopping: Callable[[], bool] = lambda: False) -> None:
    for search in _due(store, project):
        # One at a time in the whole installation, since NCBI's limit is for all of them together.
        with holding(store, "pubmed") as held:
            if held and search in _due(store, project):
                _fetch(store, project, search, is_stopping)


def _due(store: Store, project: Project) -> list[Search]:
    with store.read() as session:
        return [search for search in searches.every(session, project.id) if is_due(project, search)]


def _fetch(store: Store, project: Project, search: Search, is_stopping: Callable[[], bool]) -> None:
    began, addition, notes = now(), Addition(store, project, search.title), list[str]()

    def held(pmids: Sequence[str]) -> set[str]:
        with store.read() as session:
            if is_stopping() or not searches.exists(session, search.id):
                raise _CalledOff
        return addition.held(pmids, full_text=search.full_text)

    papers = Papers(
        ncbi(store.settings),
        query=search.query,
        pmids=search.pmids,
        full_text=search.full_text,
        since=search.fetched_at and (search.fetched_at - _OVERLAP).date(),
        held=held,
        warn=lambda note: notes.append(shorten(note, _LONGEST_NOTE, placeholder=" and more.")),
    )
    try:
        added = addition.add(papers)
    except _CalledOff:
        return
    except Exception as error:
        report(error)
        with store.write() as session:
            searches.note_failure(
                session, search.id, now(), cause(error), refused=isinstance(error, BadQuery)
            )
        return
    with store.write() as session:
        searches.note_fetch(session, search.id, began, added.added, [*describe_addition(added)[1:], *notes])
