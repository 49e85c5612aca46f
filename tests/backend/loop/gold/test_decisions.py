"""The lead's decision stands for all that later work does not touch."""

import pytest

from backend.loop.gold.settling import StaleDecision, Verdicts, adjudicate
from backend.loop.projects import configure
from backend.reports.quality.disagreements import find_dispute
from corpora import Span
from corpora.errors import UserError
from tests.backend.curators import SharedTask
from tests.backend.requests import config_with

TEXT = "Aspirin caused severe asthma, but no rash or gout or fever."


@pytest.fixture
def task(project):
    """Settled span by span: the first curator's asthma and rash, and the second's gout but not their fever."""
    task = SharedTask(project, TEXT)
    task.save(1, "Aspirin", "severe asthma", "rash")
    task.save(2, "Aspirin", "asthma", "gout", "fever")
    task.keep("severe asthma", "rash", "gout")
    return task


DECIDED = ["Aspirin", "severe asthma", "rash", "gout"]


@pytest.mark.parametrize("rule", ["latest", "first", "majority", "agreed"])
def test_saving_with_no_change_opens_nothing(task, rule):
    task.save(2, "Aspirin", "asthma", "gout", "fever")
    assert (task.gold(rule=rule), task.open()) == (DECIDED, [])


def test_mended_span_is_all_that_is_open(task):
    task.save(2, "Aspirin", "asthma", "or gout", "fever")
    assert (task.gold(), task.open()) == (["Aspirin", "severe asthma", "rash", "or gout"], ["or gout"])
    assert task.gold(rule="agreed") == DECIDED[:3]


def test_mention_is_opened_whole_so_the_gold_never_has_two_readings_of_it(task):
    task.save(2, "Aspirin", "caused severe asthma", "gout", "fever")
    assert task.gold() == ["Aspirin", "caused severe asthma", "rash", "gout"]
    assert task.open() == ["caused severe asthma", "severe asthma"]


def test_edit_that_follows_the_decision_or_is_undone_opens_nothing(task):
    task.save(1, "severe asthma", "rash")
    assert task.open() == ["Aspirin"]
    task.save(1, "Aspirin", "severe asthma", "rash")
    task.save(2, "Aspirin", "severe asthma", "gout")
    assert (task.gold(), task.open()) == (DECIDED, [])


def test_choosing_a_side_of_the_edit_keeps_the_earlier_decision(task):
    task.save(2, "Aspirin", "caused severe asthma", "gout", "fever")
    task.choose(2)
    assert (task.gold(), task.open()) == (["Aspirin", "caused severe asthma", "rash", "gout"], [])
    task.choose(1)
    assert task.gold() == DECIDED[:3]


def test_later_curator_opens_only_what_the_lead_has_not_weighed(task):
    task.save(3, "Aspirin", "asthma", "caused", "fever")
    assert (task.gold(), task.open()) == (["Aspirin", "caused", *DECIDED[1:]], ["caused"])


@pytest.mark.postgresql
def test_decision_outlives_one_annotation_and_can_still_be_changed(task, project):
    project.delete(task.annotations[2])
    assert (task.gold(), task.open()) == (DECIDED, [])
    assert project.exported(provenance=True)[0].spans[-1].provenance["curators"] == ["curator-B"]
    task.choose(1)
    assert task.gold() == DECIDED[:3]
    project.delete(task.annotations[1])
    assert project.exported() == []


def test_task_that_is_cleared_and_annotated_again_starts_afresh(task, project):
    project.delete(*task.annotations.values())
    task.save(3, "Aspirin", "fever")
    assert task.gold() == ["Aspirin", "fever"]


def test_decision_follows_its_words_when_the_text_is_edited(task, project):
    task.retype(f"No fever: {TEXT} Really.".replace("No fever", "Case 2"))
    task.save(1, "Aspirin", "severe asthma", "rash")
    assert task.gold() == DECIDED
    assert task.notes().startswith("An annotation is on an older text")
    task.save(2, "Aspirin", "asthma", "gout", "fever")
    assert (task.gold(), task.open(), task.notes()) == (DECIDED, [], "")


def test_concept_that_is_mended_later_leaves_the_span_as_decided(task):
    task.save(1, "Aspirin", "severe asthma", "rash=D005076")
    assert task.gold(rule="agreed") == ["Aspirin", "severe asthma", "rash=MESH:D005076", "gout"]


def test_decision_takes_a_renamed_label(task, project, store):
    dispute = find_dispute(store, project.stored, task.id)
    spans = [*dispute.merge([]).spans, Span(8, 14, "Disease")]
    adjudicate(
        store,
        project.stored,
        task.id,
        Verdicts(spans),
        settles=dispute.revisions,
        replaces=dispute.replaces,
        author="a",
    )
    project.config = config_with("Disorder", "Chemical")
    project.send(project.event("PROJECT_UPDATED"))
    configure(store, project.stored, {"renames": {"Disease": "Disorder"}})
    assert [span.label for span in project.exported()[0].spans] == ["Disorder", "Disorder"]


def test_decision_from_a_stale_page_does_not_replace_a_newer_one(task, project, store):
    stale = find_dispute(store, project.stored, task.id)
    task.choose(2)
    with pytest.raises(StaleDecision, match="since you looked"):
        adjudicate(
            store,
            project.stored,
            task.id,
            Verdicts([]),
            settles=stale.revisions,
            replaces=stale.replaces,
            author="a",
        )
    assert task.gold() == ["Aspirin", "asthma", "gout", "fever"]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("gout", "gout/Chemical", "“gout” as Chemical and “gout” as Disease"),
        ("gout=D006073", "gout=D015210", "as Disease MESH:D006073 and “gout” as Disease MESH:D015210"),
    ],
)
def test_two_labels_or_concepts_for_one_mention_are_refused(project, store, first, second, message):
    task = SharedTask(project, TEXT)
    task.save(1, first)
    task.save(2, second)
    with pytest.raises(UserError, match=message):
        find_dispute(store, project.stored, task.id).merge([0, 1])


def test_two_labels_that_one_curator_gave_a_mention_can_be_kept(project):
    task = SharedTask(project, TEXT)
    task.save(1, "gout", "gout/Chemical")
    task.save(2)
    task.keep("gout")
    assert task.gold() == ["gout/Chemical", "gout"]
