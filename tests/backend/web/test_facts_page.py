import csv
import html
import re

import pytest

from backend.loop.checking import answers
from backend.loop.fact_index import reading
from backend.loop.pool import adding
from backend.store.serving import waiting
from corpora import Document
from tests.backend.lines import ASPIRIN
from tests.backend.tagged import PAPERS, Tagged

PAGE = "/projects/1/facts"


@pytest.fixture
def pool(project, suggester, monkeypatch):
    return Tagged(project, suggester, monkeypatch, queue=0)


def listed(client, **asked):
    """Each row's ends and its number of papers."""
    rows = re.findall(r'<tr id="row.*?</tr>', client.get(PAGE, query_string=asked).text, re.DOTALL)
    return [" ".join(re.findall(r'title="(?:All its|Open the)[^>]*>([^<]*)', row)).casefold() for row in rows]


def link(page, title):
    return html.unescape(re.search(rf'href="([^"]*)" title="{title}"', page.text)[1])


def test_button_tags_the_pool_and_its_progress_page_leads_back(client, pool):
    assert "pool is empty" in client.post(f"{PAGE}/tagging").text
    pool.add(PAPERS)
    watched = client.post(f"{PAGE}/tagging", follow_redirects=True)
    assert (watched.status_code, "0 of 3 documents" in watched.text) == (202, True)
    assert "No worker is running" in watched.text
    assert "Go on" in client.post(f"{PAGE}/tagging", data={"stop": ""}, follow_redirects=True).text
    client.post(f"{PAGE}/tagging")
    pool.score()
    assert client.get(f"{PAGE}/tagging").location == PAGE
    assert listed(client) == ["aspirin asthma 2 papers", "heparin gout 1 paper"]


@pytest.mark.postgresql
def test_search_and_filters_choose_the_rows_and_the_download(client, pool):
    pool.set(queue=3)
    pool.tag(*PAPERS)
    pool.work()
    pool.curate(pool.task_with("ten patients"), ("Aspirin", "asthma"))
    both, aspirin, heparin = "aspirin asthma 2 papers", "aspirin asthma 1 paper", "heparin gout 1 paper"
    for asked, rows in [
        ({"concept": "ASPIR"}, [both]),
        ({"concept": "acetylsalicylic acid"}, [both]),
        ({"concept": ASPIRIN.removeprefix("MESH:").lower()}, [both]),
        ({"concept": "gout", "other": "heparin"}, [heparin]),
        ({"concept": "gout", "other": "aspirin"}, []),
        ({"concept": "%"}, []),
        ({"concept": "gout\0"}, [heparin]),
        ({"kind": "CID", "score": "0.9"}, [both, heparin]),
        ({"kind": "Bind\0"}, []),
        ({"score": "0,91"}, [aspirin]),
        ({"source": "curated"}, [aspirin]),
        ({"source": "predicted"}, [heparin, aspirin]),
    ]:
        assert sorted(listed(client, **asked)) == sorted(rows), asked
        file = client.get(f"{PAGE}/download", query_string=asked | {"by_pair": 1}, buffered=True)
        table = csv.DictReader(file.data.decode("utf-8-sig").splitlines())
        got = [f"{row['first_name']} {row['second_name']} {row['documents']}".casefold() for row in table]
        assert sorted(got) == sorted(row.rpartition(" ")[0] for row in rows), asked


@pytest.mark.parametrize("asked", ["?score=2", "?score=nan", "?source=guessed", "/download?to=pdf"])
def test_filter_that_means_nothing_is_named(client, pool, asked):
    page = client.get(PAGE + asked)
    assert (page.status_code, 'role="alert"' in page.text) == (422, True)


def test_evidence_is_marked_and_stays_text(client, pool):
    pool.tag(Document("In <b>mice</b> 🙂, heparin caused gout.", id="<i>7</i>"))
    page = client.get(link(client.get(PAGE), "Open the evidence") + "?page=99")
    assert 'In &lt;b&gt;mice&lt;/b&gt; 🙂, <mark class="c1">heparin</mark> caused <mark' in page.text
    assert "<i>" not in page.text
    adding.clear(pool.store, pool.project.stored)
    assert client.get(page.request.path).status_code == 404


@pytest.mark.postgresql
def test_one_click_puts_a_document_at_the_front_of_a_full_queue_once(client, pool):
    def send():
        pool.restart()
        page = client.post(f"{PAGE}/queue?concept=gout", data={"document": "1 1"}, follow_redirects=True)
        assert "On its way" in page.text
        pool.top_up()

    pool.tag(*PAPERS)
    assert 'value="1 1"' in client.get(f"{PAGE}?concept=gout").text
    send()
    send()
    assert pool.ids == ["2"]
    assert "Task 1</a>" in client.get(f"{PAGE}?concept=gout").text
    pool.studio.delete_task(1)
    send()
    with pool.store.read() as session:
        assert (pool.ids, waiting.ahead(session, pool.project.stored.id)) == (["2"], [2])
    assert "no longer in the pool" in client.post(f"{PAGE}/queue", data={"document": "9 1"}).text


@pytest.mark.postgresql
def test_fact_that_a_check_found_wrong_is_neither_counted_nor_shown(client, pool):
    pool.tag(*PAPERS)
    drawn = [
        one for one in reading.draw(pool.store, pool.project.stored, 0, 1, 9) if one.fact.document == "2"
    ]
    for one in drawn:
        answers.record(pool.store, pool.project.stored, one.lot, one.number, "wrong", curator="1", name="")
    assert listed(client) == ["aspirin asthma 1 paper"]
    assert "In others" not in client.get(link(client.get(PAGE), "Open the evidence")).text
    for one in drawn:
        answers.take_back(pool.store, pool.project.stored, one.lot, curator="1")
    assert listed(client) == ["aspirin asthma 2 papers", "heparin gout 1 paper"]
