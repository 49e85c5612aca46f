"""Work on tasks that were served with no suggestions, in the lead's commands and pages."""

import json

import pytest
from lxml import html

from backend.loop.projects import configure
from tests.backend.requests import region

TEXT = "The patients had asthma in room {}."


def report(run, command, *options):
    return json.loads(run(command, "--project", 1, "--json", *options).stdout)


@pytest.fixture(autouse=True)
def _worked(project, store):
    """Two curators accept one suggestion alike. On a blind task they differ, and take longer."""
    project.setup()
    assisted, blind = project.add(TEXT.format(1)), project.add(TEXT.format(2))
    shown = project.predict(assisted)["result"]
    configure(store, project.stored, {"blind": 100})
    assert project.predict(blind)["result"] == []
    for curator, marks in ((7, ["asthma"]), (12, ["asthma", "room"])):
        project.submit(assisted, shown, completed_by=curator)
        drawn = [region(TEXT, words, "Disease") for words in marks]
        project.submit(blind, drawn, completed_by=curator, lead_time=40)
    configure(store, project.stored, {"blind": 0})


def test_blind_spans_are_not_missed_by_the_model(run, client):
    found = report(run, "progress")
    assert (found["overall"]["counts"]["added"], found["overall"]["shares"]["accepted"]) == (0, 1)
    assert [own["annotations"] for own in (found["overall"], *found["by_model"].values())] == [4, 2]
    assert [(found[c]["spans"], found[c]["seconds"]["median"]) for c in ("blind", "assisted")] == [
        (3, 40),
        (2, 5),
    ]
    assert found["unprompted"] == 0
    assert "Blind annotations had no suggestions" in run("progress", "--project", 1).stdout
    assert "Blind and assisted work" in client.get("/projects/1").text


def test_agreement_is_given_apart(run, project, client):
    unknown = project.add(TEXT.format(3))
    for curator in (7, 12):
        project.submit(unknown, [], completed_by=curator)
    found = report(run, "agreement")
    parts = [
        (own["tasks"], own["exact"]["micro"]["f1"]) for own in (found, found["blind"], found["assisted"])
    ]
    assert parts == [(3, 0.8), (1, 2 / 3), (1, 1)]
    assert "all, blind" in run("agreement", "--project", 1).stdout
    [row] = html.fromstring(client.get("/projects/1/agreement").data).xpath("//tr[th='Both blind']")
    assert "66.7" in row.text_content()


def test_datasheet_does_not_call_blind_work_pre_annotated(run):
    found = report(run, "datasheet")
    assert (found["pre_annotated"], found["blind"]) == (1, {"tasks": 1, "spans": 2})
    assert found["agreement"]["blind"]["exact"]["micro"]["f1"] == 2 / 3
    text = run("datasheet", "--project", 1).stdout
    assert "| Marked by a curator on a blind task | 2 |" in text
    assert "| Both blind | 1 | 66.7 |" in text
    assert "Added by a curator" not in text
