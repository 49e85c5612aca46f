"""Choices are suggested on both screens, and the export holds what the curator saw and left."""

from dataclasses import replace

import pytest

import model
from backend.loop import projects
from backend.loop.suggesters.tagging import Asked, tagging_work
from backend.loop.training.effort import effort
from backend.reports.progress.outcomes import progress
from backend.reports.snapshot import read_snapshot
from backend.studio.setup.templates import template
from corpora import Document, Span
from corpora.document import text_hash
from model import Tagger
from model.choices import ChoiceModel
from model.component import TrainingData
from tests.backend.page import as_the_editor_saves
from tests.backend.requests import config_with, region
from tests.backend.studio.open_task import OpenTask
from tests.backend.trainings import train

TEXT = "There was no zeta fog or asthma. Her father had epilepsy. Later, zeta fog and asthma began."
ROLE = """<Choices name="role" toName="text" perRegion="true">
<Choice value="Adverse"/><Choice value="Treated"/></Choices>"""


@pytest.fixture
def config():
    return template("case-reports")


@pytest.fixture
def project(studio):
    return studio.project


def ticked(result, name="assertion"):
    found = sorted((i["value"]["start"], *i["value"]["choices"]) for i in result if i["from_name"] == name)
    return [answer for _, answer in found]


def tick(of, answer, name="assertion"):
    value = {end: of["value"][end] for end in ("start", "end")} | {"choices": [answer]}
    return {"id": of["id"], "from_name": name, "to_name": "text", "type": "choices", "value": value}


def asserted(spans):
    return [span.attributes.get("assertion") for span in spans]


def test_each_repeat_gets_its_own_assertion_in_label_studio(project):
    task = OpenTask(project, TEXT)
    assert ticked(task.result) == ["Absent", "Family", "Present"]
    task.draw("zeta fog", "Phenotype")
    assert asserted(task.submit()) == ["Absent", "Absent", "Family", "Present", "Present"]


def test_each_repeat_gets_its_own_assertion_on_the_page(open_tab, project):
    tab = open_tab(TEXT)
    tab.mark("zeta fog", "Phenotype")
    tab.named("epilepsy")[0]["answers"] = {"assertion": ["Possible"]}
    tab.relabel("epilepsy", "Gene")
    tab.submit()
    assert asserted(project.exported()[0].spans) == ["Absent", "Absent", "Possible", "Present", "Present"]


def test_a_blind_task_gets_no_answer_on_either_screen(open_tab, project):
    project.setup()
    projects.configure(project.store, project.stored, {"blind": 100})
    task, tab = OpenTask(project, TEXT), open_tab(TEXT + " ")
    task.draw("zeta fog", "Phenotype")
    tab.mark("zeta fog", "Phenotype")
    assert (asserted(task.submit()), [m["answers"] for m in tab.mentions]) == ([None, None], [{}, {}])


def test_a_curators_answer_outlasts_a_search_and_is_told_from_one_that_was_left(project):
    task = OpenTask(project, TEXT)
    first = task.regions("asthma")[0]
    task.result = [i for i in task.result if (i["id"], i["from_name"]) != (first["id"], "assertion")]
    task.result.append(tick(first, "Possible"))
    task.search("asthma", "gout", nth=1)
    task.remove(*task.regions("epilepsy"))
    assert ticked(task.result) == ["Possible", "Present"]
    task.submit()
    [exported] = project.exported(provenance=True)
    assert [span.provenance.get("accepted_choices") for span in exported.spans] == [None, ["assertion"]]
    counted = progress(project.store, read_snapshot(project.store, project.stored)).overall.to_json()
    assert counted["choices"]["counts"] == {"accepted": 1, "changed": 1, "removed": 0, "added": 0}


def test_a_suggestion_with_its_answer_still_gives_way_to_a_longer_mention(project):
    task = OpenTask(project, "No asthma attacks.")
    task.result = as_the_editor_saves(task.result)
    task.draw("asthma attacks", "Disease", auto=False)
    assert [(span.end, span.attributes) for span in task.submit()] == [(17, {})]


@pytest.mark.parametrize(
    ("attributes", "options", "expected"),
    [
        ("", '<Choice value="absent" alias="no"/>', ["no"]),
        ('whenLabelValue="Chemical"', '<Choice value="Present"/><Choice value="Absent"/>', ["Present"]),
        ('visibleWhen="choice-selected" whenTagName="role"', '<Choice value="Absent"/>', []),
    ],
)
def test_nothing_is_suggested_that_the_screen_would_hide(project, attributes, options, expected):
    control = f'<Choices name="Assertion" toName="text" perRegion="true" {attributes}>{options}</Choices>'
    project.config = config_with("Disease", "Chemical", extra=ROLE + control)
    assert (
        ticked(project.predict(project.add("Aspirin was given. No asthma."))["result"], "Assertion")
        == expected
    )


def test_the_gate_counts_a_wrong_answer_but_not_again_a_missed_mention():
    def document(*answers):
        spans = (
            Span(n, n + 1, "Disease", attributes={"assertion": a} if a else {}) for n, a in enumerate(answers)
        )
        return Document("abc", spans=tuple(spans))

    assert effort([document("Absent", None, "Absent")], [document("Absent", "Absent")]).errors == (1, 0, 0, 1)


@pytest.mark.slow
def test_a_choice_is_learned_gated_and_then_suggested(project, monkeypatch):
    def choices_alone(documents, *, parent, corrections, recipe, **_):
        card = replace(parent.card, trained_on=frozenset(text_hash(d.text) for d in corrections))
        learned = ChoiceModel.fit(None, TrainingData(recipe=recipe, sources={}, corrections=corrections))
        return Tagger(replace(parent.spans, card=card), learned)

    monkeypatch.setattr(model, "train", choices_alone, raising=False)
    project.config = config_with("Disease", extra=ROLE)
    for number in range(30):
        text = f"In case {number} it was given for gout, and soon caused asthma."
        gout, asthma = (region(text, words, "Disease") for words in ("gout", "asthma"))
        project.submit(
            project.add(text), [gout, tick(gout, "Treated", "role"), asthma, tick(asthma, "Adverse", "role")]
        )
    new = "It was given for hypertension, and soon caused epilepsy."
    assert ticked(project.predict(project.add(new))["result"], "role") == []
    outcome = train(project)
    assert (outcome.outcome, outcome.figures["candidate"]["choices"]["f1"]) == ("promoted", 1)
    assert ticked(project.predict(project.add(new))["result"], "role") == ["Treated", "Adverse"]
    [found] = tagging_work(project.store, None, project.id, Asked(choices=["assertion"]))([Document(new)])
    assert found.spans[0].attributes == {"assertion": "Present"}
