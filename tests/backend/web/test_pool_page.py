import gzip
from io import BytesIO

import pytest

from backend.reports.pool import pool_status

PAGE = "/projects/1/pool"


@pytest.fixture(autouse=True)
def _known(project):
    project.setup()


def upload(client, name, content, kind="documents", **fields):
    form = {"file": (BytesIO(content), name), "kind": kind, **fields}
    return client.post(PAGE, data=form, follow_redirects=True)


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


def test_a_file_that_is_wrong_late_adds_nothing(client, store, project):
    lines = b"".join(b'{"text": "Case %d."}\n' % number for number in range(210))
    assert "Nothing was added" in upload(client, "a.jsonl", lines + b"{\n").text
    assert pool_status(store, project.stored).documents == 0


@pytest.mark.postgresql
def test_one_files_documents_are_removed_and_can_be_added_again(client, store, project):
    upload(client, "kept.csv", b"id,text\n1,Gout.\n")
    upload(client, "痛風.csv", b"id,text\n1,Rash.\n2,Fever.\n")
    assert "Removed 2 documents" in client.post(f"{PAGE}/remove", data={"source": "痛風.csv"}).text
    assert pool_status(store, project.stored).sources == {"kept.csv": 1}
    assert "Added 1 document " in upload(client, "b.csv", b"id,text\n1,Rash.\n").text


@pytest.mark.parametrize(
    ("content", "field", "fields"),
    [
        ("text\nSjögren's syndrome.\n".encode("cp1252"), "“Encoding”", {"encoding": "cp1252"}),
        (b"before,after\nHe had gout then.,He has asthma now.\n", "“Text column”", {"text_column": "after"}),
    ],
)
def test_a_file_that_needs_an_option_names_the_forms_field(client, content, field, fields):
    refused = upload(client, "a.csv", content)
    assert (refused.status_code, field in refused.text, " --" in refused.text) == (422, True, False)
    assert "Added 1 document " in upload(client, "a.csv", content, **fields).text
