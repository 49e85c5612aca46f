"""The commands and pages with which the lead compares curators, and exports their work."""

import json

import pytest
from lxml import html

from backend.store import projects
from corpora import read
from corpora.errors import UserError
from tests.backend.curators import SharedTask

TEXT = "Aspirin caused severe asthma, but no rash or gout."


@pytest.fixture
def task(project, store):
    task = SharedTask(project, TEXT)
    task.save(7, "Aspirin/Chemical=D001241", "severe asthma", "rash=D005076", "gout=D006073")
    task.save(12, "Aspirin/Chemical", "asthma", "rash=d005076", "gout=D015210")
    with store.write() as session:
        projects.change(session, project.stored.id, curator_names={"7": "Curator One", "12": "<b>Two</b>"})
    return task


def test_names_are_shown_to_the_lead_and_kept_out_of_json_and_exports(run, task, client):
    for command in ("agreement", "disagreements"):
        assert "Curator One" in run(command, "--project", 1).stdout
        assert "Curator One" not in run(command, "--project", 1, "--json").stdout
        assert "<b>Two</b>" in html.fromstring(client.get(f"/projects/1/{command}").data).text_content()
    published = run("export", "--project", 1, "--to", "jsonl", "--provenance").output
    assert "Curator One" not in published + run("datasheet", "--project", 1, "--json").output
    with pytest.raises(UserError, match=r"are 7 \(Curator One\), 12"):
        run("settle", "--project", 1, "--task", task.id, "--curator", "Three")
    run("settle", "--project", 1, "--task", task.id, "--curator", " curator  one")
    assert "severe asthma" in task.gold()


def test_concepts_are_counted_beside_spans_and_a_missing_one_is_listed_apart(run, task, client):
    agreement = json.loads(run("agreement", "--project", 1, "--json").stdout)
    assert agreement["concepts"] == {"accuracy": 0.5, "correct": 1, "total": 2, "missing": 1}
    listed = json.loads(run("disagreements", "--project", 1, "--json").stdout)
    [dispute], [missing] = listed["disagreements"], listed["missing_concepts"]
    assert [d["mention"] for d in dispute["differences"]] == ["severe asthma", "asthma", "gout", "gout"]
    assert (missing["mention"], missing["without_concept"]) == ("Aspirin", ["12"])
    page = html.fromstring(client.get("/projects/1/disagreements?show=missing").data)
    assert "MESH:D001241 Aspirin" in page.text_content()


def test_form_from_a_stale_page_is_refused_and_shows_the_newer_decision(task, client):
    def form():
        return html.fromstring(client.get("/projects/1/disagreements/1").data).forms[-1].form_values()

    def post(values):
        data = {name: [value for key, value in values if key == name] for name, _ in values}
        return client.post("/projects/1/disagreements/1", data=data)

    stale = form()
    task.choose(7)
    decided, refused = task.gold(), post(stale)
    assert (refused.status_code, task.gold()) == (409, decided)
    assert "since you looked" in refused.text
    assert post([(name, value) for name, value in form() if name != "keep"]).status_code == 303
    assert len(task.gold()) == 2


def test_export_by_split_writes_a_file_for_each_and_one_file_says_that_it_has_none(run, project, tmp_path):
    for number in range(8):
        project.annotate(f"Gout in case {number}.", ("Gout", "Disease"))
    export = ("export", "--project", 1, "--to", "conll", "--splits", "40/30/30")
    assert "--by-split" in run(*export, "-o", tmp_path / "all.conll").stderr
    run(*export, "--by-split", "-o", tmp_path / "parts")
    found = {d.id: path.stem for path in (tmp_path / "parts").iterdir() for d in read(path)}
    assert found == {document.id: document.split for document in project.exported(splits="40/30/30")}
    with pytest.raises(UserError, match="Name a folder"):
        run(*export, "--by-split")


def test_export_that_would_lose_every_span_writes_nothing(run, task, tmp_path):
    with pytest.raises(UserError, match="no place for any"):
        run("export", "--project", 1, "--to", "diann", "-o", tmp_path / "out" / "corpus")
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize("command", [["datasheet"], ["export", "--to", "jsonl"]])
def test_time_to_come_is_refused(run, task, command):
    with pytest.raises(UserError, match="in the future"):
        run(*command, "--project", 1, "--as-of", "2999-01-01")
