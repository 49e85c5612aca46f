"""A mention's choices and a document's answers go through the gold and the reports as any layer does."""

import json
from dataclasses import replace

import pytest
from lxml import html

from backend.loop.gold.resolving import resolve
from backend.loop.gold.settling import adjudicate
from backend.loop.training.effort import effort
from backend.reports.publishing.datasheet import datasheet
from backend.reports.publishing.export import Export
from backend.reports.quality.agreement import agreement
from backend.reports.quality.disagreements import dispute
from corpora import read, write
from tests.backend.requests import box, config_with, region

TEXT = "She denied gout and had a rash."
CONTROLS = """
<Choices name="assertion" toName="text" perRegion="true"><Choice value="Present"/><Choice value="Absent"/></Choices>
<TextArea name="note" toName="text" perRegion="true"/>
<Choices name="include" toName="text"><Choice value="Yes"/><Choice value="No"/></Choices>
"""


class Screening:
    def __init__(self, project):
        project.config = config_with("Disease", extra=CONTROLS)
        self.project, self.id, self._saved = project, project.add(TEXT), {}

    def save(self, curator, assertion=None, include=None, *, note=None, words="gout"):
        drawn = region(self.project.data[self.id]["text"], words, "Disease")
        result = [drawn, *([box(drawn, note, control="note")] if note else [])]
        if assertion:
            value = {key: drawn["value"][key] for key in ("start", "end")} | {"choices": [assertion]}
            result.append(drawn | {"from_name": "assertion", "type": "choices", "value": value})
        if include:
            names = {"id": "whole", "from_name": "include", "to_name": "text", "type": "choices"}
            result.append(names | {"value": {"choices": [include]}})
        event = self.project.submission(self.id, result, completed_by=curator, **self._saved.get(curator, {}))
        self.project.send(event)
        self._saved[curator] = {key: event["annotation"][key] for key in ("id", "created_at")}
        self._saved[curator]["action"] = "ANNOTATION_UPDATED"

    @property
    def resolved(self):
        [task] = resolve(self.project.store, self.project.stored)
        return task

    def gold(self, **typed):
        [document] = self.project.exported(**typed)
        return document.spans[0].attributes.get("assertion"), document.answers.get("include")

    def open(self):
        task = self.resolved
        return sorted({d.option.group for d in dispute(task).in_question if task.open})

    def choose(self, curator):
        found = dispute(self.resolved)
        [side] = (one.id for one in found.annotations if one.author == str(curator))
        seen = {"settles": found.revisions, "replaces": found.replaces, "author": "lead"}
        adjudicate(self.project.store, self.project.stored, self.id, found.choice(side), **seen)


@pytest.fixture
def task(project):
    return Screening(project)


def test_curators_who_differ_in_a_choice_differ_and_each_rule_decides_it(task):
    task.save(1, "Absent", "Yes")
    task.save(2, "Absent", "Yes")
    task.save(3, "Present", "No")
    assert task.open() == ["assertion", "include"]
    assert task.gold(rule="first") == task.gold(rule="majority") == ("Absent", "Yes")
    assert (task.gold(rule="latest"), task.gold(rule="agreed")) == (("Present", "No"), (None, None))


def test_a_note_or_a_choice_that_was_left_open_is_no_dissent(task):
    task.save(1, "Absent", "Yes", note="ask Maria")
    task.save(2, note="sure")
    assert (task.gold(), task.open()) == (("Absent", "Yes"), [])
    assert task.project.exported()[0].spans[0].attributes["note"] == "sure"


def test_decision_on_a_choice_outlasts_an_edited_text_and_a_reopened_span(task, project):
    task.save(1, "Absent", "Yes")
    task.save(2, "Present", "No")
    task.choose(1)
    project.data[task.id]["text"] = f"Note. {TEXT}"
    task.save(1, "Absent", "Yes")
    task.save(2, "Present", "No")
    assert (task.gold(), task.open()) == (("Absent", "Yes"), [])
    task.save(2, "Present", "No", words="denied gout")
    assert task.open() == ["Disease", "assertion"]
    task.choose(1)
    assert (task.gold(), task.open()) == (("Absent", "Yes"), [])
    task.save(1, "Present", "Yes")
    assert task.gold() == ("Present", "Yes")


def test_page_keeps_one_answer_to_each_choice(task, client):
    task.save(1, "Absent", "Yes")
    task.save(2, "Present", "No")
    form = html.fromstring(client.get(f"/projects/1/disagreements/{task.id}").data).forms[-1]
    numbers = {
        row.xpath("normalize-space(td[4])"): row.xpath("td/input/@value")[0]
        for row in form.xpath(".//tbody/tr")
    }
    seen = [value for name, value in form.form_values() if name == "revision"]

    def keep(*answers):
        ticked = {"revision": seen, "keep": [numbers[answer] for answer in answers]}
        return client.post(f"/projects/1/disagreements/{task.id}", data=ticked).status_code

    assert (keep("Yes", "No"), keep("Yes", "Present")) == (422, 303)
    assert task.gold() == ("Present", "Yes")


def test_agreement_the_datasheet_and_the_gate_count_choices(task, project, client):
    task.save(1, "Absent", "Yes")
    task.save(2, "Absent", "No")
    found = agreement([task.resolved]).to_json()
    assert found["choices"] == {"accuracy": 0.5, "correct": 1, "total": 2, "missing": 0}
    assert "Same choice" in client.get("/projects/1/agreement").text
    for format, names in (("jsonl", ["assertion", "include"]), ("brat", ["assertion"]), ("pubtator", [])):
        export = Export(project.store, project.stored, format=format)
        facts = datasheet(export, list(export.tasks())).facts
        assert [row["name"] for row in facts.get("choices", ())] == names
    gold = task.resolved.document
    wrong = replace(gold, spans=(replace(gold.spans[0], attributes={"assertion": "Present"}),))
    assert (effort([gold], [gold]).total, effort([gold], [wrong]).total) == (0, 2)


def test_answers_lie_apart_from_the_input_and_in_meta_only_in_files(task, project, tmp_path):
    project.data[task.id] |= {"include": "asked", "ward": 3}
    task.save(1, include="Yes")
    [document] = project.exported()
    assert (document.meta, document.answers) == ({"include": "asked", "ward": 3}, {"include": "Yes"})
    write([document], path := tmp_path / "gold.jsonl")
    assert json.loads(path.read_text())["meta"] == {"include": "asked", "ward": 3, "include_answer": "Yes"}
    write([document], path := tmp_path / "gold.xml", format="bioc-xml")
    assert next(iter(read(path))).meta["include_answer"] == "Yes"
