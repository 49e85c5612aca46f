import logging
from datetime import date, timedelta
from itertools import islice

import pytest

from corpora.errors import UserError
from corpora.pubmed import eutils, papers, search
from corpora.pubmed.eutils import Service
from corpora.pubmed.papers import Papers
from tests.ncbi import CC_BY, FakeNcbi, Paper

KEY = "the-right-key"
SECTIONS = {"Results": ["Urate rose."]}


@pytest.fixture
def ncbi(monkeypatch):
    monkeypatch.setattr(eutils, "RETRY_WAITS", (0, 0))
    monkeypatch.setattr(eutils, "WINDOW", 0)
    gout = [
        Paper(str(100 + n), f"Gout {n}.", "It hurts.", date(2020, 1, 1) + timedelta(n)) for n in range(30)
    ]
    with FakeNcbi([*gout, Paper("9", "Asthma.")], window=0) as server:
        yield server


@pytest.fixture
def fetch(ncbi, warnings):
    return lambda key=None, **asked: Papers(Service(ncbi.url, key), warn=warnings.append, **asked)


def ids(documents):
    return sorted(int(document.id) for document in documents)


def test_query_and_list_give_each_paper_once_and_list_what_gave_nothing(fetch, ncbi, warnings):
    found = fetch(query="gout", pmids=["9", "100", "777", "9"])
    assert ncbi.requests == []
    documents = list(found)
    assert ids(documents) == [9, *range(100, 130)]
    assert [document.text for document in documents[:2]] == ["Asthma.", "Gout 0. It hurts."]
    assert found.missing == ["777"]
    assert warnings == ["PubMed gave nothing for 1 PMID(s): 777"]


def test_every_request_says_who_is_asking(ncbi):
    list(Papers(Service(ncbi.url, KEY, "lead@example.org"), query="gout"))
    callers = {(fields["tool"], fields["email"], fields["api_key"]) for fields in ncbi.requests}
    assert callers == {("curaloop", "lead@example.org", KEY)}


@pytest.mark.parametrize("key", [None, KEY])
def test_rate_is_kept_across_clients(fetch, ncbi, monkeypatch, key):
    ncbi.window = 0.2
    monkeypatch.setattr(eutils, "WINDOW", 0.2)
    monkeypatch.setattr(papers, "RECORDS_AT_ONCE", 1)
    for _ in range(2):
        assert len(list(fetch(key, pmids=[str(100 + n) for n in range(11 if key else 4)]))) > 3
    assert ncbi.too_fast == 0


def test_search_past_the_limit_is_cut_by_date(fetch, ncbi, monkeypatch, warnings):
    ncbi.most_ids = 7
    monkeypatch.setattr(search, "MOST_IDS", 7)
    assert ids(fetch(query="gout")) == list(range(100, 130))
    assert warnings == []

    ncbi.papers += [Paper(str(500 + n), "Gout again.", added=date(1975, 1, 1)) for n in range(9)]
    assert len(list(fetch(query="gout"))) == 37
    assert "finds 39 records but listed only 37" in warnings[0]


def test_since_finds_a_paper_that_was_indexed_late(fetch, ncbi):
    ncbi.papers.append(Paper("8", "Gout of old.", added=date(2021, 1, 1), entered=date(1990, 1, 1)))
    assert ids(fetch(query="gout", since=date(2020, 1, 29))) == [8, 128, 129]


def test_interrupted_run_fetches_only_the_rest(fetch, ncbi, monkeypatch):
    monkeypatch.setattr(papers, "RECORDS_AT_ONCE", 10)
    kept = {document.id for document in islice(fetch(query="gout"), 10)}
    again = fetch(query="gout", held=kept.intersection)
    assert len(list(again)) == 20
    assert again.passed_over == 10
    assert sorted(map(int, ncbi.fetched())) == list(range(100, 130))


@pytest.mark.parametrize("fault", [429, 500, 502, "hang up", "cut short", "page", "backend", "store"])
def test_fault_is_tried_again_and_never_taken_for_an_empty_answer(fetch, ncbi, warnings, caplog, fault):
    caplog.set_level(logging.DEBUG)
    ncbi.faults = [fault, fault, None, fault, fault]
    assert len(list(fetch(KEY, query="gout"))) == 30
    for before in ([], [None]):
        ncbi.faults = [*before, fault, fault, fault]
        with pytest.raises(UserError, match="last of 3 attempts") as refusal:
            list(fetch(KEY, query="gout"))
        assert KEY not in f"{refusal.value} {caplog.text} {fetch(KEY)}"
    assert warnings == []


def test_mistakes_are_named_and_not_tried_again(fetch, ncbi):
    with pytest.raises(UserError, match="CURALOOP_NCBI_API_KEY") as refusal:
        list(fetch("a-wrong-key", query="gout"))
    assert "a-wrong-key" not in str(refusal.value)
    with pytest.raises(UserError, match=r"refuses the query \(Invalid query syntax"):
        list(fetch(query="(gout"))
    with pytest.raises(UserError, match="CURALOOP_EUTILS_URL must be the folder"):
        list(Papers(Service(f"{ncbi.url}/esearch.fcgi"), query="gout"))
    with pytest.raises(UserError, match="query is empty"):
        fetch(query=" ")
    ncbi.faults = [400]
    with pytest.raises(UserError, match=r'It said: {"error": "failed", "api-key": "\.\.\."'):
        list(fetch(KEY, pmids=["9"]))
    assert len(ncbi.requests) == 4


def test_words_that_pubmed_does_not_know_are_named(fetch, warnings):
    assert list(fetch(query="gout AND gowt")) == []
    assert warnings == ["PubMed does not know these parts of the query: gowt."]


def test_full_text_falls_back_to_the_abstract_and_keeps_a_retraction(fetch, ncbi, warnings):
    ncbi.papers += [
        Paper("1", "Open.", "All of it.", sections=SECTIONS, retracted=True),
        Paper("2", "Closed.", "Part of it.", sections=SECTIONS, withheld=True),
    ]
    whole, withheld, absent = fetch(pmids=["1", "2", "9"], full_text=True)
    assert (whole.id, whole.text) == ("1", "Open.\n\nAbstract\nAll of it.\n\nResults\nUrate rose.")
    assert whole.meta == {"pmcid": "PMC71", "licence": CC_BY, "full_text": True, "retracted": True}
    assert (withheld.text, absent.text) == ("Closed. Part of it.", "Asthma.")
    assert ncbi.fetched("pmc") == ["71", "72"]
    assert [note.rpartition(": ")[2] for note in warnings] == ["1", "2, 9"]


def test_one_unreadable_article_costs_only_its_own_full_text(fetch, ncbi, warnings):
    broken, sound = (Paper(pmid, "Open.", "All of it.", sections=SECTIONS) for pmid in "12")
    broken.article = lambda: "<article><body></article>"
    ncbi.papers += [broken, sound]
    assert [found.meta.get("full_text") for found in fetch(pmids=["1", "2"], full_text=True)] == [None, True]
    assert warnings[-1].endswith("abstracts were taken: 1")
