"""Patterns, from their preview to the audit."""

import pytest
from lxml import html

from backend.loop import projects, text_sample
from backend.loop.memory import rulings
from backend.loop.memory.patterns import (
    inherit_patterns,
    lift_pattern,
    pattern_rule,
    pin_pattern,
    pinned_patterns,
    take_back_patterns,
)
from backend.loop.mending.rules import Guidelines
from backend.loop.pool.adding import Addition
from backend.reports.audit import find_mistakes
from backend.reports.mends import list_guidelines
from backend.reports.pattern_matches import pattern_matches
from corpora import Document, Span
from corpora.errors import UserError
from tests.backend.requests import FakeProject, config_with, mentions

DOSE = r"\d+ mg"
TEXT = "He took 10 mg, 0 mg and then 2.5 mg."
DOSES = [("10 mg", "Dosage"), ("0 mg", "Dosage")]


@pytest.fixture
def project(client, store):
    made = FakeProject(client, store, config=config_with("Dosage", "Route"))
    made.setup()
    return made


def pin(project, typed=DOSE, label="Dosage", **options):
    pin_pattern(project.store, project.stored, pattern_rule(project.stored, typed, label, **options))


def listed(project):
    return [one.words for one in list_guidelines(project.store, project.stored)]


@pytest.mark.postgresql
def test_matches_are_suggested_until_the_pattern_is_lifted_and_sent_tasks_are_asked_again(project, store):
    assert project.suggested(TEXT) == []
    versions = [project.setup().json["model_version"]]
    pin(project)
    versions.append(project.setup().json["model_version"])
    assert project.suggested(TEXT) == DOSES
    lift_pattern(store, project.stored, DOSE)
    assert project.suggested(TEXT) == []
    assert len({*versions, project.setup().json["model_version"]}) == 3
    with pytest.raises(UserError, match="no pattern"):
        lift_pattern(store, project.stored, DOSE)


def test_pinning_again_changes_only_the_letter_case(project):
    pin(project)
    pin(project)
    assert listed(project) == [r"Mark what matches “\d+ mg” as Dosage."]
    pin(project, match_case=True)
    assert listed(project) == [r"Mark what matches “\d+ mg” in this letter case as Dosage."]
    assert project.suggested("5 mg and 6 Mg") == [("5 mg", "Dosage")]


def test_a_block_or_a_pin_of_the_words_is_an_exception_and_votes_are_not(project, store):
    rulings.block(store, project.stored, "0 mg")
    rulings.pin(store, project.stored, "7 mg", "Route")
    rulings.pin(store, project.stored, "mg", "Route")
    pin(project)
    project.correct("Only 10 mg.", remove=["10 mg"])
    assert project.suggested("10 mg, 0 mg, 7 mg") == [DOSES[0], ("mg", "Route"), ("7 mg", "Route")]


def test_the_longest_match_wins_and_then_the_latest_pattern(project):
    pin(project, r"\d+ mg orally", "Route")
    pin(project)
    pin(project, r"9 mg", "Route")
    assert project.suggested("5 mg orally, 10 mg, 9 mg") == [
        ("5 mg orally", "Route"),
        DOSES[0],
        ("9 mg", "Route"),
    ]


def test_a_pattern_follows_its_label_to_a_new_name(project, store):
    pin(project)
    project.annotate("Some pills.", ("pills", "Dosage"))
    project.config = config_with("Dose", "Route")
    project.setup()
    assert project.suggested("10 mg") == []
    projects.configure(store, project.stored, {"rename": "Dosage=Dose"})
    assert project.suggested("10 mg") == [("10 mg", "Dose")]
    assert len(lift_pattern(store, project.stored, DOSE, "dose")) == 1


def test_the_audit_offers_to_mark_a_match_that_was_left_and_training_marks_it(project, store):
    pin(project)
    guide = Guidelines(pinned_patterns(store, project.stored))
    document = Document(TEXT, spans=(Span(8, 13, "Dosage"),))
    [finding] = find_mistakes({1: document}, {}, term_labels=(), guidelines=guide)
    assert str(finding.cure) == "Mark “0 mg” as Dosage."
    assert mentions(guide.follow(document)) == DOSES
    assert mentions(guide.follow(Document(TEXT, labels=("Disease",)))) == []


def test_an_import_adds_only_the_patterns_that_the_project_lacks_and_takes_only_those_back(project, store):
    pin(project, match_case=True)
    own, brought = listed(project), [pattern_rule(project.stored, typed, "Dosage") for typed in (DOSE, "x+")]
    stored = project.stored
    with store.write() as session:
        taken = inherit_patterns(session, stored.id, brought)
    assert listed(project) == [*own, "Mark what matches “x+” as Dosage."]
    with store.write() as session:
        take_back_patterns(session, stored.id, taken)
    assert listed(project) == own


def test_words_that_look_like_a_pattern_are_refused_unless_a_document_has_them(project, store):
    for ruling in (rulings.pin, rulings.block):
        with pytest.raises(UserError, match="looks like a pattern"):
            ruling(store, project.stored, DOSE, "Dosage")
    project.suggested("Given a|b daily.")
    rulings.pin(store, project.stored, "a|b", "Route")
    assert listed(project) == ["Mark “a|b” as Route."]


@pytest.mark.postgresql
def test_preview_reads_the_tasks_and_a_bounded_sample_of_the_pool(project, store, monkeypatch):
    project.suggested(TEXT)
    Addition(store, project.stored).add([Document(TEXT), *(Document(f"Day {n}: 10 mg.") for n in range(20))])
    rule = pattern_rule(project.stored, DOSE, "Dosage")
    found = pattern_matches(store, project.stored, rule)
    assert [(one.words, one.matches) for one in found.wordings] == [("10 mg", 21), ("0 mg", 1)]
    monkeypatch.setattr(text_sample, "MOST_TEXTS", 5)
    assert pattern_matches(store, project.stored, rule).read in (5, 6)


def test_a_pattern_that_proves_slow_is_refused(project, store, monkeypatch):
    project.suggested(TEXT)
    monkeypatch.setattr("backend.reports.pattern_matches.thread_time", iter([0.0, 1.0]).__next__)
    with pytest.raises(UserError, match="too slow"):
        pattern_matches(store, project.stored, pattern_rule(project.stored, DOSE, "Dosage"))


def test_page_shows_the_matches_and_only_its_button_pins(project, client):
    project.suggested("<b>10 mg</b>")
    asked = {"pattern": r"\d+ mg|<i>", "label": "Dosage"}
    page = html.fromstring(client.get("/projects/1/terms/pattern", query_string=asked).data)
    assert page.find(".//*[@class='excerpt']").text_content() == "<b>10 mg</b>"
    assert listed(project) == []
    page = html.fromstring(client.post(page.forms[1].action, follow_redirects=True).data)
    assert project.suggested(TEXT) == DOSES
    [unpin] = page.xpath("//button[.='Unpin']")
    client.post(next(unpin.iterancestors("form")).action, data={unpin.get("name"): unpin.get("value")})
    assert listed(project) == []
    refused = client.get("/projects/1/terms/pattern", query_string=asked | {"pattern": '("'})
    assert refused.status_code == 422
    assert html.fromstring(refused.data).forms[0].fields["pattern"] == '("'
