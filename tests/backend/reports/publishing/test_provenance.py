"""Each span is credited to whoever made it, and each id that nobody typed is known as derived."""

import pytest

from backend.reports.publishing.datasheet import datasheet
from backend.reports.publishing.datasheet_text import markdown
from backend.reports.publishing.export import Export
from tests.backend.curators import SharedTask, linked, regions, written
from tests.backend.requests import region

TEXT = "Aspirin caused asthma and a rash. The asthma passed."
ASTHMA, BRONCHITIS = "MESH:D001249", "MESH:D001991"


def credits(project):
    [document] = project.exported(provenance=True)
    return [(span.provenance["curators"], span.provenance.get("concepts_by")) for span in document.spans]


def test_spans_and_concepts_that_the_lead_adds_to_a_curators_annotation_are_the_leads(project):
    task = SharedTask(project, TEXT)
    task.save(7, "asthma", "rash")
    [[made, _]] = (document.spans for document in project.exported(provenance=True))
    task.retype(f"Case 1. {TEXT}")
    task.save(7, "Aspirin/Chemical", "asthma", "rash=D005076", by=1)
    task.save(7, "Aspirin/Chemical", "asthma", "rash=D005076")
    assert credits(project) == [(["curator-B"], None), (["curator-A"], None), (["curator-A"], ["curator-B"])]
    assert project.exported(provenance=True)[0].spans[1].provenance["at"] == made.provenance["at"]


def test_annotation_first_stored_after_anothers_edit_is_credited_to_nobody(project):
    edited = {"completed_by": 7, "updated_by": 1, "created_at": "2024-01-01T00:00:00Z"}
    project.submit(project.add(TEXT), regions(TEXT, ["rash"]), action="ANNOTATION_UPDATED", **edited)
    assert credits(project) == [(["unknown"], None)]


def save_both(task, curator, first, repeat=None):
    """Both mentions of asthma, with what is typed for each."""
    second = region(TEXT, "asthma", "Disease", nth=1)
    box = linked(TEXT, "asthma", "Disease", repeat)[1]
    box |= {"id": second["id"], "value": {**second["value"], "text": [repeat]}}
    result = [*linked(TEXT, "asthma", "Disease", first), second, *[box] * bool(repeat)]
    task.project.submit(task.id, result, completed_by=curator)


def test_derived_ids_are_counted_shown_and_left_out_on_request(project, store):
    task = SharedTask(project, TEXT)
    save_both(task, 1, ASTHMA)
    assert task.gold() == [f"asthma={ASTHMA}"] * 2
    assert task.gold(as_submitted=True) == [f"asthma={ASTHMA}", "asthma"]
    assert "Curaloop derived 1 concept id(s)" in task.notes()
    traced = project.exported(provenance=True)[0].spans[1].provenance
    assert (traced["derived"], traced["curators"]) == ({ASTHMA: "repeat"}, ["curator-A"])
    export = Export(store, project.stored)
    sheet = markdown(datasheet(export, list(export.tasks())))
    assert "Concept ids: 2. Distinct concepts: 1." in sheet
    assert "after a submission: 1 (1 from a repeat of the mention)." in sheet


@pytest.mark.parametrize("rule", ["majority", "agreed"])
def test_typed_id_outranks_derived_ones_in_a_vote(project, rule):
    task = SharedTask(project, TEXT)
    save_both(task, 1, ASTHMA)
    save_both(task, 2, ASTHMA)
    assert task.gold(rule=rule) == [f"asthma={ASTHMA}"] * 2
    save_both(task, 3, ASTHMA, BRONCHITIS)
    assert task.gold(rule=rule) == [f"asthma={ASTHMA}", f"asthma={BRONCHITIS}"]


def test_id_that_another_curator_typed_is_not_derived_and_takes_a_derived_ones_place(project):
    task = SharedTask(project, TEXT)
    save_both(task, 1, ASTHMA, ASTHMA)
    save_both(task, 2, ASTHMA)
    assert task.notes() == ""
    save_both(task, 3, BRONCHITIS)
    assert task.gold() == [f"asthma={BRONCHITIS}"] * 2
    [document] = project.exported(as_submitted=True)
    assert written(document) == [f"asthma={BRONCHITIS}", f"asthma={ASTHMA}"]


def test_task_with_typing_that_is_no_id_is_named(project):
    task = SharedTask(project, TEXT)
    task.save(1, "rash=D00650")
    assert task.gold() == ["rash"]
    assert task.notes().startswith("What was typed in a concept box is no id")
