"""Choosing a concept while the task is open."""

import re

import pytest

from backend.domain.suggestions import Suggestion
from backend.studio.annotations import read_spans
from backend.studio.label_config import parse
from backend.studio.results import prediction
from backend.studio.setup.templates import picker_advice, template, template_names
from corpora import Document, Span
from corpora.document import Candidate
from tests.backend.requests import CONCEPTS, FakeProject, config_with
from tests.backend.studio.open_task import OpenTask

TEXT = "Severe asthma was treated with aspirin. The asthma got worse, and the asthma came back."
ASTHMA, STATUS, GOUT, ASPIRIN = "MESH:D001249", "MESH:D013224", "MESH:D006073", "MESH:D001241"


@pytest.fixture
def project(client, store):
    return FakeProject(client, store, config=template("diseases-chemicals"))


@pytest.fixture
def task(project):
    return OpenTask(project, TEXT)


def test_mention_shows_its_concept_and_the_other_candidates_which_never_become_data(task):
    assert task.lines("asthma", "matches")[0][0] == f"1. {ASTHMA} (Asthma)  ✓"
    task.search("asthma", "?")
    _, *others = task.lines("asthma", "matches")[0]
    assert others and not any("✓" in line for line in others)
    span = task.submit()[0]
    assert (span.concepts, span.candidates, span.attributes) == ((ASTHMA,), (), {})


@pytest.mark.parametrize("config", [template("diseases"), config_with("Disease", extra=CONCEPTS)])
def test_unsure_link_offers_candidates_and_no_id(config):
    unsure = Span(7, 13, "Disease", candidates=(Candidate(ASTHMA, "Asthma", 0.27),))
    suggestion = Suggestion("0" * 12, 1, "", "v", (unsure,), 0.5)
    result = prediction(suggestion, Document(TEXT), parse(config), version="v")["result"]
    assert f"{ASTHMA} (Asthma)" in str(result)
    assert read_spans(result, Document(TEXT), parse(config))[0].concepts == ()


def test_name_synonym_typo_id_or_number_reaches_every_repeat(task):
    task.search("asthma", "?")
    second = task.lines("asthma", "matches")[0][1].split()[1]
    for typed, concept in [
        ("2", second),
        ("Status Asthmaticus", STATUS),
        ("bronchial asthma", ASTHMA),
        ("status astmaticus", STATUS),
        ("d006073", GOUT),
        ("asthma|gout", f"{ASTHMA}|{GOUT}"),
        ("-", "-"),
        ("gout", GOUT),
    ]:
        task.search("asthma", typed)
        assert task.ids("asthma") == [concept] * 3, typed
        assert task.lines("asthma", "find") == [[]] * 3


def test_search_is_answered_on_a_text_that_was_edited_under_its_regions(task):
    task.text = f"Case 1. {TEXT}"
    task.search("asthma", "gout")
    assert task.ids("asthma") == [GOUT] * 3


def test_old_id_leads_to_the_new_one(task):
    task.search("aspirin", "C076029")
    assert task.lines("aspirin") == [["MESH:D000077152 (Olanzapine)"]]


def test_words_that_fit_no_one_concept_change_nothing_and_say_so(task):
    for typed in ("D00650", "ask Maria", "diabetes mellitus type 7", "9", "?"):
        task.search("asthma", typed)
        assert task.ids("asthma") == [ASTHMA] * 3, typed
        assert typed == "?" or typed in task.lines("asthma", "matches")[0][0]


def test_well_formed_id_that_the_vocabulary_lacks_is_kept_with_a_note(task):
    task.search("asthma", "D999999")
    assert task.ids("asthma") == ["MESH:D999999"] * 3
    assert "may be newer" in task.lines("asthma", "matches")[0][0]


def test_later_choice_holds_for_all_repeats(task):
    task.search("asthma", "gout", nth=2)
    task.search("asthma", "status asthmaticus")
    assert task.ids("asthma") == [STATUS] * 3


def test_repeat_whose_own_box_was_typed_in_keeps_its_concept(task):
    task.fill("asthma", GOUT, nth=2)
    task.search("asthma", "?", nth=2)
    task.search("asthma", "status asthmaticus")
    assert task.ids("asthma") == [STATUS, STATUS, GOUT]
    assert not any("derived" in span.provenance for span in task.submit())


@pytest.mark.parametrize("key", ["2", "0", "22", "k", "2222"])
def test_labels_key_left_in_the_picker_changes_no_concept_then_or_later(task, key):
    task.search("asthma", "status asthmaticus")
    task.draw("worse", "Disease")
    task.fill("asthma", key, control="find")
    assert task.submit()[0].concepts == (STATUS,)
    task.search("worse", "gout")
    assert task.ids("asthma") == [STATUS] * 3


def test_relabelled_mention_loses_an_id_that_its_new_label_cannot_have(project, task):
    task.relabel("aspirin", "Disease")
    for _ in range(2):
        span = task.submit()[1]
        assert (span.label, span.concepts, span.provenance) == ("Disease", (), {"dropped": [ASPIRIN]})
    later = OpenTask(project, "We gave aspirin.")
    assert (later.regions("aspirin")[0]["value"]["labels"], ASPIRIN in later.ids("aspirin")) == (
        ["Disease"],
        False,
    )


@pytest.mark.parametrize("label", ["Gene", "Variant", "Species"])
def test_chosen_id_does_not_follow_its_mention_to_any_label_with_other_ids(client, store, label):
    task = OpenTask(FakeProject(client, store, config=template("biored")), "A zeta fog.", ("zeta", "Disease"))
    task.search("zeta", "gout")
    task.relabel("zeta", label)
    assert [(span.concepts, span.provenance) for span in task.submit()] == [((), {"dropped": [GOUT]})]


def test_relabelled_mention_is_linked_anew_when_the_editor_asks(project):
    task = OpenTask(project, "Both had gout.", ("gout", "Chemical"))
    task.search("gout", "aspirin")
    task.relabel("gout", "Disease", auto=True)
    assert task.lines("gout") == [[f"{GOUT} (Gout)"]]
    assert task.submit()[0].concepts == (GOUT,)


def test_drugs_id_is_no_diseases_however_it_is_given(task):
    task.relabel("aspirin", "Disease")
    task.search("aspirin", "1")
    assert "is the id of a Chemical" in task.lines("aspirin", "matches")[0][0]
    assert ASPIRIN not in task.ids("aspirin")
    task.fill("asthma", ASPIRIN, nth=1)
    task.fill("asthma", ASPIRIN, control="find")
    first, _, second, _ = task.submit()
    assert (first.concepts, second.concepts, second.provenance["unresolved"]) == ((ASTHMA,), (), [ASPIRIN])


@pytest.mark.parametrize(
    ("typed", "ids"),
    [("not sure", ()), ("unsure", ()), ("rs334", ("rs334",)), ("c.215C>G", ("c.215C>G",))],
)
@pytest.mark.parametrize("way", ["picker", "box"])
def test_words_are_a_slip_under_a_label_that_has_ids_but_no_vocabulary(client, store, typed, ids, way):
    task = OpenTask(FakeProject(client, store, config=template("biored")), "In V600E.", ("V600E", "Variant"))
    task.search("V600E", typed) if way == "picker" else task.fill("V600E", typed)
    [span] = task.submit()
    assert span.concepts == ids
    assert ("unresolved" in span.provenance) == (way == "box" and not ids)


def test_overlong_search_is_refused_unread(task):
    words = "asthma (x) " * 100_000
    task.search("asthma", words)
    assert task.lines("asthma", "matches")[0][0] == "A search can have at most 500 characters."
    task.fill("asthma", words, control="find")
    span = task.submit()[0]
    assert (span.concepts, len(span.provenance["unresolved"][0])) == ((ASTHMA,), 501)


def test_config_whose_picker_can_freeze_the_mouse_is_told_what_to_add():
    old = re.sub(
        r"<Style>\s*/\* Relations' lines.*?</Style>",
        "<Style>.lsf-requesting {}</Style>",
        template("diseases"),
        flags=re.S,
    )
    _, addition = picker_advice(old).split("\n", 1)
    assert picker_advice(old.rstrip().removesuffix("</View>") + addition + "</View>") is None


def test_choice_reaches_the_abbreviation_and_keeps_what_else_was_said(project):
    marks = ("zeta fog", "Disease"), ("ZF", "Disease"), ("rash", "Disease")
    task = OpenTask(project, "We saw zeta fog (ZF) and a rash.", *marks)
    task.fill("ZF", "mild", control="note")
    task.search("zeta fog", "gout")
    assert [(s.concepts, s.attributes) for s in task.submit()] == [
        ((GOUT,), {}),
        ((GOUT,), {"note": "mild"}),
        ((), {}),
    ]


def test_span_just_drawn_is_linked_and_brings_its_repeats(project):
    task = OpenTask(project, "Both had gout. The gout, and the rash.", ("rash", "Disease"))
    task.draw("gout", "Disease")
    assert task.lines("gout") == [[f"{GOUT} (Gout)"]] * 2


def test_span_just_drawn_takes_the_concept_chosen_for_its_namesake(task):
    task.search("asthma", "gout")
    missed = task.regions("asthma")[1]["id"]
    task.result = [item for item in task.result if item["id"] != missed]
    task.draw("asthma", "Disease", nth=1)
    assert task.ids("asthma") == [GOUT] * 3


def test_every_template_with_concepts_has_the_picker():
    has_picker = {name: parse(template(name)).texts[0].has_picker for name in template_names()}
    assert [name for name, has in has_picker.items() if not has] == ["disabilities", "screening"]
    assert [label.name for label in parse(template("phenotypes")).labels] == ["Phenotype"]


@pytest.mark.parametrize("extra", ["", CONCEPTS])
def test_advice_pasted_into_a_config_of_ones_own_gives_it_the_picker(extra):
    own = config_with("Illness &amp; more", extra=extra).replace("<Label ", '<Label background="red" ')
    own = own.replace('Name="text"', 'Name="body"').replace('name="text"', 'name="body"')
    _, addition = picker_advice(own).split("\n", 1)
    pasted = own.removesuffix("</View>") + addition + "</View>"
    assert parse(pasted).texts[0].has_picker
    assert pasted.count('name="concept"') == 1
    assert picker_advice(pasted) is None
