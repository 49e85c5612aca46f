import json

import pytest

from corpora.errors import UserError
from tests.ncbi import FakeNcbi, Paper


@pytest.fixture(autouse=True)
def _known(project):
    project.setup()


def status(run):
    return json.loads(run("pool", "status", "--project", 1, "--json").stdout)


def test_files_are_stored_with_no_server_and_can_be_cleared(run, tmp_path):
    assert status(run) == {"documents": 0, "scored": 0, "queued": 0, "done": 0}
    (file := tmp_path / "a.csv").write_text("id,text\n1,Gout.\n2,Asthma.\n2,Fever.\n")
    first, again = (run("pool", "add", file, "--project", 1) for _ in range(2))
    assert first.stdout == "Added 3 documents to the pool.\n"
    assert "No worker is running" in first.stderr
    assert again.stdout == "Added 0 documents to the pool; the project had 3 already.\n"
    assert status(run) == {"documents": 3, "scored": 0, "queued": 0, "done": 0}
    with pytest.raises(UserError, match="Nothing was removed"):
        run("pool", "clear", "--project", 1, input="n\n")
    (other := tmp_path / "b.txt").write_text("Rash.")
    run("pool", "add", other, "--project", 1)
    assert run("pool", "clear", "--project", 1, "--source", "a.csv", "-y").stdout.startswith("Removed 3 ")
    assert run("pool", "clear", "--project", 1, "--yes").stdout == "Removed 1 document from the pool.\n"


def test_a_file_that_is_wrong_late_adds_nothing(run, tmp_path):
    (file := tmp_path / "a.jsonl").write_text(
        "".join(f'{{"text": "Case {n}."}}\n' for n in range(210)) + "{\n"
    )
    with pytest.raises(UserError, match="211"):
        run("pool", "add", file, "--project", 1)
    assert status(run)["documents"] == 0


def test_a_query_is_not_fetched_twice_and_can_be_saved_and_forgotten(run, monkeypatch):
    with FakeNcbi([Paper("101", "Gout in owls.", "It hurts.")], window=0) as ncbi:
        monkeypatch.setenv("CURALOOP_EUTILS_URL", ncbi.url)
        monkeypatch.setenv("CURALOOP_NCBI_API_KEY", ncbi.key)
        run("pool", "add", "--project", 1, "--pubmed", "gout")
        asked = len(ncbi.requests)
        again = json.loads(run("pool", "add", "--project", 1, "--pubmed", "gout", "--json").stdout)
        assert (again["added"], again["already_there"], len(ncbi.requests)) == (0, 1, asked + 1)
        assert "The query is saved" in run("pool", "add", "--project", 1, "--pubmed", "rare", "--save").stdout
    assert "rare" in run("pool", "status", "--project", 1).stdout
    run("pool", "forget", 1, "--project", 1)
    assert "rare" not in run("pool", "status", "--project", 1).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--project", 1), "Name the files"),
        (("--project", 1, "--save"), "--save goes with"),
        (("-", "--project", 9), "not known"),
    ],
)
def test_mistakes_are_named(run, arguments, message):
    with pytest.raises(UserError, match=message):
        run("pool", "add", *arguments)


def test_tag_does_the_work_itself_when_no_worker_runs(run, tmp_path, suggester):
    (file := tmp_path / "a.csv").write_text("id,text\n1,She had gout.\n2,He had asthma and gout.\n")
    run("pool", "add", file, "--project", 1)
    run("pool", "tag", "--project", 1, "--no-wait")
    assert status(run)["tagged"] == 0
    said = run("pool", "tag", "--project", 1).stdout
    assert said.endswith("has tagged 2 documents. Those that no curator has done have 3 facts.\n")
    run("pool", "tag", "--project", 1, "--stop")
    assert "Tagging: 2 of 2 by starter" in run("pool", "status", "--project", 1).stdout
