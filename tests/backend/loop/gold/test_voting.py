"""What the gold rules make of several curators' work."""

import pytest

from backend.loop.gold.resolving import resolve
from backend.reports.quality.disagreements import dispute, review_lists
from tests.backend.curators import SharedTask
from tests.backend.requests import CONCEPTS, config_with

TEXT = "Aspirin caused asthma, but no rash or gout."
GOUT, ARTHRITIS = "MESH:D006073", "MESH:D015210"
RULES = ["latest", "first", "majority", "agreed"]


@pytest.fixture
def task(project):
    return SharedTask(project, TEXT)


def test_first_curator_stays_first_after_an_edit(task):
    task.save(1, "asthma")
    task.save(2, "rash")
    task.save(1, "gout")
    assert task.gold(rule="first") == ["gout"]


@pytest.mark.parametrize(("rule", "gold"), [("majority", f"gout={GOUT}"), ("agreed", "gout")])
def test_concepts_are_voted_on(task, rule, gold):
    for curator, concept in enumerate([GOUT, "d006073", ARTHRITIS], 1):
        task.save(curator, f"gout={concept}")
    assert (task.gold(rule=rule), task.open()) == ([gold], ["gout", "gout"])


@pytest.mark.parametrize("rule", RULES)
def test_empty_box_is_a_missing_concept_and_takes_the_other_curators_id(task, project, store, rule):
    for curator, mark in enumerate(["gout", f"gout={GOUT}", "gout"], 1):
        task.save(curator, mark)
    assert (task.gold(rule=rule), task.open(), task.notes()) == ([f"gout={GOUT}"], [], "")
    [found] = map(dispute, review_lists(resolve(store, project.stored)).tasks["missing"])
    assert [found.curators(span.option.abstained) for span in found.missing_concepts] == [["1", "3"]]


def test_label_that_the_first_curator_did_not_have_comes_from_the_second(task, project):
    project.config = config_with("Disease", extra=CONCEPTS)
    task.save(1, "asthma")
    project.config = config_with("Disease", "Chemical", extra=CONCEPTS)
    task.save(2, "Aspirin/Chemical", "rash")
    assert task.gold(rule="first") == ["Aspirin/Chemical", "asthma"]


def test_second_annotation_by_one_curator_is_reported_until_one_is_deleted(task, project):
    task.save(1, "asthma")
    first = task.annotations.pop(1)
    task.save(1, "rash")
    assert task.gold() == ["rash"]
    assert (
        task.notes()
        == "A task has two annotations by one curator, and only one counts. Delete the other. Task: 1."
    )
    project.delete(first)
    assert task.notes() == ""
