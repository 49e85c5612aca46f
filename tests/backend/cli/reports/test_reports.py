import json

import pytest

from backend.jobs.training import train_project
from corpora.errors import UserError
from model.card import starter_version
from tests.backend.curators import FIRST, SECOND, TEXT, share
from tests.backend.genes import annotate_genes
from tests.backend.requests import config_with, mentions

REPORTS = ["progress", "agreement", "disagreements", "audit", "datasheet", "terms list"]


def report(run, *arguments):
    return json.loads(run(*arguments, "--project", 1, "--json").stdout)


@pytest.mark.parametrize("command", REPORTS)
def test_report_prints_for_an_empty_project_and_changes_with_work(run, project, command):
    project.setup()
    empty = run(*command.split(), "--project", 1).output, report(run, *command.split())
    project.correct("He has severe asthma.", remove=["asthma"])
    share(project, TEXT, FIRST, SECOND)
    assert run(*command.split(), "--project", 1).output != empty[0] != ""
    assert report(run, *command.split()) != empty[1]


def test_agreement_has_the_shape_of_a_score(run, project):
    share(project, TEXT, FIRST, SECOND)
    found = report(run, "agreement")
    assert found["exact"]["labels"]["Chemical"] == {
        "precision": 1,
        "recall": 1,
        "f1": 1,
        "tp": 1,
        "fp": 0,
        "fn": 0,
    }
    assert found["partial"]["micro"]["f1"] == pytest.approx(2 / 3)
    assert [(pair["curators"], pair["exact"]) for pair in found["pairs"]] == [(["7", "12"], found["exact"])]


def test_settled_task_leaves_the_list_and_is_exported(run, project):
    task = share(project, TEXT, FIRST, SECOND)
    [open_one] = report(run, "disagreements")["disagreements"]
    assert [d["mention"] for d in open_one["differences"] if d["in_gold"]] == ["asthma", "gout"]
    with pytest.raises(UserError, match="are 7, 12, not 1"):
        run("settle", "--project", 1, "--task", task, "--curator", 1)
    run("settle", "--project", 1, "--task", task, "--curator", 7, "--by", "Ada")
    assert report(run, "disagreements")["disagreements"] == []
    assert report(run, "disagreements", "--settled")["disagreements"][0]["settled_by"] == "Ada"
    assert mentions(project.exported()[0]) == FIRST


def test_term_is_pinned_forgotten_and_reset_in_any_spelling(run, project):
    project.annotate("The zorblat fever.", ("zorblat fever", "Disease"))
    project.annotate("A zorblat fever.", ("zorblat fever", "Chemical"))
    with pytest.raises(UserError, match="Chemical and Disease"):
        run("terms", "pin", "zorblat fever", "--project", 1)
    steps = ("pin", "pinned"), ("forget", "pinned"), ("lift", "forgotten"), ("reset", "taught")
    for command, state in steps:
        run("terms", command, " Zorblat  FEVER", "--label", "disease", "--project", 1)
        assert [t["state"] for t in report(run, "terms", "list", "--label", "Disease")["terms"]] == [state]
    assert (
        "The [zorblat fever]."
        in run("terms", "show", "zorblat fever", "--label", "Disease", "--project", 1).stdout
    )


def test_export_carries_provenance_and_a_datasheet(run, project, tmp_path):
    share(project, TEXT, FIRST)
    corpus, sheet = tmp_path / "corpus.jsonl", tmp_path / "new" / "DATASHEET.md"
    run("export", "--project", 1, "--to", "jsonl", "-o", corpus, "--provenance", "--datasheet", sheet)
    assert json.loads(corpus.read_text())["spans"][0]["provenance"]["curators"] == ["curator-A"]
    assert sheet.read_text("utf-8") == run("datasheet", "--project", 1).stdout
    with pytest.raises(UserError, match="overwrite the corpus"):
        run("export", "--project", 1, "--to", "jsonl", "-o", corpus, "--datasheet", corpus)
    assert (
        "as of 2020-01-01" in run("export", "--project", 1, "--to", "jsonl", "--as-of", "2020-01-01").stderr
    )


@pytest.mark.slow
def test_comparison_lists_just_the_spans_that_changed_the_score(run, project, store):
    project.config = config_with("Locus")
    annotate_genes(project, 20)
    annotate_genes(project, 4, held_out=True)
    version = train_project(store, project.stored).version
    found = json.loads(run("models", "compare", version, "--json").stdout)
    gained = [change for change in found["now_right"] if change["kind"] == "found"]
    assert (found["against"], found["scores_against"]["micro"]["tp"]) == (starter_version(), 0)
    assert len(gained) == found["scores"]["micro"]["tp"] > 0
    reverse = report(run, "models", "compare", "starter", "--against", version)
    assert [c | {"kind": "found"} for c in reverse["now_wrong"] if c["kind"] == "missed"] == gained
    assert "Now right" in run("models", "compare", version).stdout
