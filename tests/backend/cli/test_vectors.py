import json

import pytest
from typer.testing import CliRunner

from backend.cli.app import app
from backend.library.vectors import load_vectors
from corpora.errors import UserError


@pytest.fixture
def curaloop(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    environment = {"CURALOOP_HOME": str(store.settings.home)}
    return lambda line: CliRunner().invoke(app, line, env=environment, catch_exceptions=False)


def stored_folders(store):
    return list(store.files.folder("vectors").iterdir())


def test_imported_vectors_are_listed_replaced_and_removed(curaloop, store, tmp_path):
    for content in ("old 1\n", "gout 1 2\nasthma 3 4\n"):
        (tmp_path / "glove.txt").write_text(content)
        printed = curaloop("vectors import glove.txt --name mine").stdout
    assert printed == "mine: 2 word vectors of size 2.\n"
    assert json.loads(curaloop("vectors list --json").stdout) == [
        {"name": "mine", "kind": "word", "size": 2, "count": 2}
    ]
    assert load_vectors(store, "mine").matrix.tolist() == [[1, 2], [3, 4]]
    assert len(stored_folders(store)) == 1
    curaloop("vectors remove mine")
    assert stored_folders(store) == []
    with pytest.raises(UserError, match="curaloop vectors train"):
        load_vectors(store, "mine")


def test_failed_import_keeps_the_vectors_of_that_name(curaloop, store, tmp_path):
    (tmp_path / "good.txt").write_text("gout 1 2\n")
    (tmp_path / "bad.txt").write_text("asthma 1 2\ncut 1\n")
    curaloop("vectors import good.txt --name mine")
    with pytest.raises(UserError, match="line 2"):
        curaloop("vectors import bad.txt --name mine")
    assert load_vectors(store, "mine").keys == ("gout",)
    assert len(stored_folders(store)) == 1


def test_text_of_a_test_split_stays_out_of_trained_vectors(curaloop, store, tmp_path):
    def write(name, *documents):
        (tmp_path / name).write_text("".join(json.dumps(document) + "\n" for document in documents))

    span = [{"start": 0, "end": 4, "label": "Disease"}]
    write("c.jsonl", {"text": "gout hurts", "spans": span}, {"text": "held back", "split": "test"})
    write("more.jsonl", {"text": "Held back."}, {"text": "own test", "split": "test"}, {"text": "Asthma"})
    curaloop("import c.jsonl --corpus c")
    result = curaloop("vectors train more.jsonl --corpus c --name mine --size 4 --min-count 1")
    assert sorted(load_vectors(store, "mine").keys) == ["asthma", "gout", "hurts"]
    assert "in a test split: 2" in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("vectors train --name mine", "Name the text"),
        ("vectors train --corpus absent --name mine", "no corpus called"),
        ("vectors import absent.bin --name mine", "no such file"),
        ("vectors import . --name ../up", "cannot name"),
    ],
)
def test_mistakes_are_named(curaloop, line, message):
    with pytest.raises(UserError, match=message):
        curaloop(line)
