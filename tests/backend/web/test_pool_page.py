import gzip
from io import BytesIO

import pytest

from backend.reports.pool import pool_status

PAGE = "/projects/1/pool"


@pytest.fixture(autouse=True)
def _known(project):
    project.setup()


def upload(client, name, content, kind="documents"):
    return client.post(PAGE, data={"file": (BytesIO(content), name), "kind": kind}, follow_redirects=True)


def test_a_file_is_added_once(client):
    content = gzip.compress(b'{"text": "Gout."}\n{"text": "Asthma."}\n')
    assert "Added 2 documents to the pool." in upload(client, "../../痛風.jsonl.gz", content).text
    assert "the project had 2 already" in upload(client, "a.txt", b"Gout.\r\nAsthma.\r\n", "lines").text


@pytest.mark.parametrize(
    ("name", "content", "kind", "message"),
    [
        ("a.jsonl", b'{"text": "Gout."}\n{"text": \n', "documents", 'alert">a.jsonl'),
        ("a.txt", b"", "documents", "There are no documents in a.txt."),
        ("a.txt", b"123\ngout\n", "pmids", "is not a PMID"),
        ("", b"", "documents", "Choose a file first."),
    ],
)
def test_a_bad_file_is_explained(client, name, content, kind, message):
    answer = upload(client, name, content, kind)
    assert answer.status_code == 422
    assert message in answer.text


def test_queries_and_lists_are_left_to_the_worker_and_shown_as_text(client, store, project):
    assert client.post(f"{PAGE}/searches", data={"query": " "}).status_code == 422
    client.post(f"{PAGE}/searches", data={"query": "<b>gout</b>", "save": "on"})
    page = upload(client, "ids.txt", b"PMID\n101\n102\n", "articles").text
    assert "&lt;b&gt;gout&lt;/b&gt;" in page
    assert "2 listed PMIDs (full text)" in page
    assert [client.post(f"{PAGE}/searches/2/forget").status_code for _ in range(2)] == [303, 404]
    [listed] = pool_status(store, project.stored).searches
    assert listed.search.saved and listed.is_due
