from datetime import UTC, datetime

import pytest
from pydantic import SecretStr

from backend.loop.pool import searches
from backend.store.pool import documents
from corpora import Document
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
    assert (listed.search.title, listed.search.saved, listed.is_due) == ("gout owls", True, True)


def test_a_search_that_is_broken_off_stays_due(pool):
    searches.request(pool.store, pool.project.stored, "gout")
    pool.jobs.search(lambda: True)
    assert (pool.status.documents, pool.status.searches[0].is_due) == (0, True)


def texts(pool):
    with pool.store.read() as session:
        return [found.text for found in documents.find(session, pool.project.stored.id, range(9)).values()]


def test_a_query_that_pubmed_refuses_is_not_tried_again(pool, ncbi, monkeypatch):
    searches.request(pool.store, pool.project.stored, "(gout", save=True)
    fetched(pool)
    pass_time(monkeypatch, hours=26)
    fetched(pool)
    [listed] = pool.status.searches
    assert (len(ncbi.requests), listed.next_at) == (1, None)
    assert "Invalid query syntax" in listed.search.problem


def test_a_paper_is_fetched_though_a_row_has_its_number_but_not_if_a_file_had_the_paper(pool):
    pool.add([Document("A row about rash.", id="101"), Document("Asthma. ABSTRACT: It wheezes.", id="102")])
    searches.request(pool.store, pool.project.stored, None, ["101", "102"])
    fetched(pool)
    assert texts(pool)[2:] == ["Gout in owls. It hurts."]


@pytest.mark.parametrize("is_queued", [False, True])
@pytest.mark.postgresql
def test_full_text_replaces_a_waiting_abstract_and_joins_one_that_is_a_task(pool, ncbi, is_queued):
    ncbi.papers[0].sections = {"Results": ["Its toes swell."]}
    searches.request(pool.store, pool.project.stored, "gout")
    fetched(pool)
    if is_queued:
        pool.work()
    for _ in range(2):
        searches.request(pool.store, pool.project.stored, "gout", full_text=True)
        fetched(pool)
    assert ["toes swell" in text for text in texts(pool)] == [False] * is_queued + [True]
    assert ncbi.fetched("pmc") == ["7101"]
    pool.work()
    assert "toes swell" in list(pool.waiting.values())[-1]["text"]
