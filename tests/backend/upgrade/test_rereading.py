"""A database that release 0.1.0 wrote, with the work that it misread."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from backend.cli.app import app
from backend.settings import Settings
from backend.store import Store, revisions, taught_terms

DUMP = Path(__file__).parent / "release_0_1_0" / "curaloop.sql"


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """The home, and the first two exports from it."""
    home = tmp_path_factory.mktemp("home")
    with closing(sqlite3.connect(home / "curaloop.db")) as database:
        database.executescript(DUMP.read_text("utf-8"))
    runner = CliRunner(env={"CURALOOP_HOME": str(home), "CURALOOP_LABEL_STUDIO_TOKEN": None})
    return home, *(
        runner.invoke(app, "export --project 1 --to jsonl", catch_exceptions=False) for _ in range(2)
    )


@pytest.fixture
def documents(upgraded):
    return {int(document["id"]): document for document in map(json.loads, upgraded[1].stdout.splitlines())}


def marks(document):
    return [(document["text"][s["start"] : s["end"]], *s.get("concepts", ())) for s in document["spans"]]


def test_first_export_has_what_the_curators_typed_and_nothing_derived(documents):
    assert marks(documents[1]) == [("Zetafog", "MESH:D007565", "MESH:D006932"), ("zetafog",)]
    assert marks(documents[2]) == [("vrellosis",)]
    assert marks(documents[3]) == [("Mumps",)]
    assert documents[3]["spans"][0]["attributes"] == {"abnormality_note": "see later"}
    assert documents[4]["meta"] == {"relevant": "yes"}
    assert marks(documents[5]) == [("gout",)]


def test_decision_stands_and_its_spans_are_mended(documents):
    assert marks(documents[6]) == [("Pox", "p|SUB|R|211|H")]


def test_work_under_reused_ids_is_told_apart(documents, upgraded):
    assert [marks(documents[task]) for task in (8, 9, 10)] == [[("Flu",)], [("Scurvy",)], [("Rickets",)]]
    assert 7 not in documents
    assert "has lost 1 annotation, of task 9." in upgraded[1].stderr


def test_revisions_keep_their_ids_and_lessons_are_drawn_again(upgraded):
    with Store(Settings(home=upgraded[0])) as store, store.read() as session:
        assert sorted(revision.id for revision in revisions.every(session, 1)) == list(range(1, 14))
        taught = {
            lesson.term.key.casefold(): lesson.term.evidence for lesson in taught_terms.lessons(session, 1)
        }
    assert taught.keys() == {
        "zetafog",
        "vrellosis",
        "mumps",
        "gout",
        "pox",
        "acne",
        "flu",
        "scurvy",
        "rickets",
        "croup",
    }
    assert "MESH:D006932" in str(taught["zetafog"].concepts)
    assert not taught["mumps"].concepts


def test_what_changed_is_reported_once(upgraded):
    _, first, second = upgraded
    for change in ("spans in tasks 2, 5, 6", "concept ids in tasks 1, 3, 6", "whole task in task 4"):
        assert change in first.stderr
    assert "read again" not in second.stderr
    assert first.stdout == second.stdout
