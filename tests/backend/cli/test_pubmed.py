import json

import pytest
from typer.testing import CliRunner

from backend.cli.app import app
from corpora.pubmed import eutils
from tests.ncbi import FakeNcbi, Paper


@pytest.fixture
def ncbi(monkeypatch):
    monkeypatch.setattr(eutils, "WINDOW", 0)
    papers = [
        Paper("101", "Gout.", "It hurts.", sections={"Results": ["Urate rose."]}),
        Paper("102", "Asthma."),
    ]
    with FakeNcbi(papers, window=0) as server:
        monkeypatch.setenv("CURALOOP_EUTILS_URL", f"{server.url}/")
        monkeypatch.setenv("CURALOOP_NCBI_API_KEY", server.key)
        yield server


def documents(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_convert_takes_files_a_list_and_a_query_together(run, ncbi, tmp_path):
    (tmp_path / "note.txt").write_text("A note.")
    (tmp_path / "ids.txt").write_text("102\n999\n")
    sources = tmp_path / "note.txt", "--pmids", tmp_path / "ids.txt", "--pubmed", "gout", "--full-text"
    done = run("convert", *sources, "--to", "jsonl")
    assert [document["id"] for document in documents(done)] == ["note", "102", "101"]
    assert documents(done)[2]["text"].endswith("Urate rose.")
    assert "nothing for 1 PMID(s): 999" in done.stderr
    assert {fields["api_key"] for fields in ncbi.requests} == {ncbi.key}


def test_predict_tags_what_a_query_finds(run, ncbi):
    [tagged] = documents(run("predict", "--pubmed", "asthma"))
    assert [(span["start"], span["end"], span["label"]) for span in tagged["spans"]] == [(0, 6, "Disease")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name the files to read, or give --pubmed"),
        (["--full-text"], "--full-text goes with"),
        (["--pubmed", "scurvy"], "PubMed has no such papers"),
        (["--pmids", "absent.txt"], "no such file"),
    ],
)
def test_mistake_is_named_and_writes_nothing(ncbi, tmp_path, arguments, message):
    done = CliRunner().invoke(
        app, ["convert", *arguments, "--to", "jsonl", "-o", str(tmp_path / "out.jsonl")]
    )
    assert message in str(done.exception)
    assert not (tmp_path / "out.jsonl").exists()
