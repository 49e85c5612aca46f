from datetime import UTC, datetime

import pytest
from pydantic import SecretStr

from backend.loop.pool import searches
from corpora.errors import UserError
from tests.backend.pools import Pooled, pass_time
from tests.ncbi import FakeNcbi, Paper


@pytest.fixture
def ncbi():
    papers = [Paper("101", "Gout in owls.", "It hurts."), Paper("102", "Asthma.", "It wheezes.")]
    with FakeNcbi(papers, window=0) as running:
        yield running


@pytest.fixture
def pool(project, suggester, ncbi):
    local = {"eutils_url": ncbi.url, "ncbi_api_key": SecretStr(ncbi.key)}
    project.store.settings = project.store.settings.model_copy(update=local)
    return Pooled(project, suggester)


def fetched(pool):
    pool.jobs.search(lambda: False)
    return pool.status.documents


def test_a_saved_query_brings_in_new_papers_on_the_schedule_until_it_is_forgotten(pool, ncbi, monkeypatch):
    searches.request(pool.store, pool.project.stored, "gout", save=True)
    searches.request(pool.store, pool.project.stored, "asthma")
    assert fetched(pool) == 2
    today = datetime.now(UTC).date()
    ncbi.papers += [Paper("103", "More gout.", added=today), Paper("104", "More asthma.", added=today)]
    assert fetched(pool) == 2
    pass_time(monkeypatch, hours=26)
    assert fetched(pool) == 3
    saved = pool.status.searches[0]
    assert (saved.search.added, saved.is_due) == (1, False)
    searches.forget(pool.store, pool.project.stored, saved.search.id)
    ncbi.papers.append(Paper("105", "Yet more gout.", added=today))
    pass_time(monkeypatch, hours=26)
    assert fetched(pool) == 3
    with pytest.raises(UserError, match="has no search"):
        searches.forget(pool.store, pool.project.stored, saved.search.id)


def test_a_search_that_fails_says_why_and_is_tried_again_later(pool, ncbi, monkeypatch):
    searches.request(pool.store, pool.project.stored, None, ["101", "999"])
    ncbi.faults = [400]
    assert [fetched(pool), fetched(pool)] == [0, 0]
    assert "400" in pool.status.searches[0].search.problem
    pass_time(monkeypatch, minutes=11)
    assert fetched(pool) == 1
    [listed] = pool.status.searches
    assert (listed.search.problem, listed.next_at) == (None, None)
    assert "999" in listed.search.notes[0]


def test_asking_again_fetches_again_and_keeps_the_query_saved(pool):
    searches.request(pool.store, pool.project.stored, "gout  owls", save=True)
    fetched(pool)
    searches.request(pool.store, pool.project.stored, " gout\r\nowls")
    [listed] = pool.status.searches
    assert (listed.title, listed.search.saved, listed.is_due) == ("gout owls", True, True)


def test_a_search_that_is_broken_off_stays_due(pool):
    searches.request(pool.store, pool.project.stored, "gout")
    pool.jobs.search(lambda: True)
    assert (pool.status.documents, pool.status.searches[0].is_due) == (0, True)
