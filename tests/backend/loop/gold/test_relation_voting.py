"""The gold's relations where several curators drew them, before and after the lead's decision."""

import pytest

from backend.loop.gold.settling import Verdicts, adjudicate
from backend.loop.projects import configure
from backend.reports.quality.disagreements import find_dispute
from corpora.relations import concept_relations
from tests.backend.lines import relations_tag
from tests.backend.related_task import ASPIRIN, ASTHMA, GOUT, SPANS, RelatedTask, config, result
from tests.backend.requests import CONCEPTS, config_with

TO_ASTHMA, TO_GOUT = "Aspirin CID asthma", "Aspirin CID gout"
BOTH = [CAUSES_ASTHMA, CAUSES_GOUT] = ["aspirin CID asthma", "aspirin CID gout"]
WHEEZING = "wheezing=D001249"


@pytest.fixture
def task(project):
    return RelatedTask(project, "CID", "Treats")


def test_each_rule_decides_a_pair_and_its_type(task):
    task.save(7, TO_ASTHMA, TO_GOUT)
    task.save(12, TO_ASTHMA, TO_GOUT)
    task.save(3, TO_ASTHMA, "Aspirin Treats gout")
    assert task.gold(rule="first") == task.gold(rule="majority") == BOTH
    assert task.gold(rule="agreed") == [CAUSES_ASTHMA]
    assert task.gold(rule="latest") == [CAUSES_ASTHMA, "aspirin Treats gout"]
    assert task.open() == ["Aspirin → gout"] * 2
    assert task.project.exported(rule="agreed")[0].relation_types == ("CID", "Treats")


def test_ground_truth_outweighs_a_vote(task):
    task.save(7, TO_GOUT, ground_truth=True)
    task.save(12, TO_ASTHMA)
    task.save(3, TO_ASTHMA)
    assert task.gold(rule="majority") == [CAUSES_GOUT]


def test_lines_on_other_mentions_of_a_concept_agree(task):
    task.save(7, TO_ASTHMA, spans=(*SPANS, WHEEZING))
    task.save(12, "wheezing CID Aspirin", spans=(*SPANS, WHEEZING))
    assert (task.gold(rule="agreed"), task.open()) == ([CAUSES_ASTHMA], [])


def test_line_moves_to_another_mention_when_its_span_is_voted_out(task):
    task.save(7, TO_ASTHMA, spans=(ASPIRIN, ASTHMA, WHEEZING))
    task.save(12, TO_ASTHMA, spans=(ASPIRIN, f"severe {ASTHMA}", WHEEZING))
    assert task.gold(rule="agreed") == [CAUSES_ASTHMA]


def test_relation_goes_with_its_last_mention(task):
    task.save(7, TO_ASTHMA)
    task.save(12, TO_ASTHMA, spans=(ASPIRIN, f"severe {ASTHMA}"))
    assert task.project.exported(rule="agreed")[0].relations == ()


def test_empty_box_is_no_dissent_on_a_relation(task):
    task.save(7, TO_GOUT)
    task.save(12, TO_GOUT, spans=(ASPIRIN, ASTHMA, "gout"))
    assert (task.gold(rule="agreed"), task.open()) == ([CAUSES_GOUT], [])


def test_lines_between_mentions_without_ids_are_voted_on(task):
    plain = "Aspirin/Chemical", "asthma", "gout"
    task.save(7, TO_ASTHMA, TO_GOUT, spans=plain)
    task.save(12, TO_ASTHMA, spans=plain)
    [document] = task.project.exported(rule="agreed")
    assert [relation.arguments for relation in document.relations] == [("T1", "T2")]
    assert task.open() == ["Aspirin → gout"]


def test_line_on_several_ids_keeps_only_the_pairs_that_won(task):
    spans = ASPIRIN, "asthma=D001249|D005076", "rash=D005076"
    task.save(7, TO_ASTHMA, spans=spans)
    assert task.gold() == [CAUSES_ASTHMA, "aspirin CID rash"]
    task.save(12, "Aspirin CID rash", spans=spans)
    assert task.gold(rule="agreed") == ["aspirin CID rash"]
    task.choose(7)
    assert len(concept_relations(task.project.exported()[0]).ambiguous) == 1


@pytest.mark.parametrize("rule", ["first", "majority", "agreed"])
def test_work_from_before_the_config_had_relations_says_nothing(project, rule):
    task = RelatedTask(project)
    task.save(7)
    project.config = config("CID")
    task.save(12, TO_GOUT)
    assert (task.gold(rule=rule), task.open()) == ([CAUSES_GOUT], [])
    assert project.exported(rule=rule)[0].relation_types == ("CID",)


@pytest.mark.parametrize("rule", ["latest", "agreed"])
def test_line_that_was_lost_with_a_span_is_no_vote_against_it(task, rule):
    task.save(7, TO_ASTHMA, spans=(ASPIRIN, f"severe {ASTHMA}"))
    task.save(12, TO_ASTHMA)
    task.save(12, spans=(ASPIRIN, f"severe {ASTHMA}"))
    assert (task.gold(rule=rule), task.open()) == ([CAUSES_ASTHMA], [])


def test_lines_that_no_config_asked_for_are_all_kept_and_open_nothing(project):
    task = RelatedTask(project)
    task.save(7, "Aspirin - asthma")
    task.save(12, "Aspirin - gout")
    assert (len(task.gold(rule="agreed")), task.open()) == (2, [])


class TestDecision:
    @pytest.fixture(autouse=True)
    def _settled(self, task):
        task.save(7, TO_ASTHMA)
        task.save(12, TO_GOUT)
        task.choose(7)

    def test_it_outlasts_a_save_that_changes_nothing_or_follows_it(self, task):
        for lines in ([TO_GOUT], [TO_ASTHMA, TO_GOUT], [TO_ASTHMA]):
            task.save(12, *lines)
            assert (task.gold(), task.open()) == ([CAUSES_ASTHMA], [])

    def test_new_line_opens_only_its_own_pair(self, task):
        task.save(12, TO_GOUT, "asthma Treats gout")
        assert (task.gold(), task.open()) == ([CAUSES_ASTHMA, "asthma Treats gout"], ["asthma → gout"])
        task.choose(12)
        assert (task.gold(), task.open()) == ([CAUSES_ASTHMA, "asthma Treats gout"], [])

    def test_relation_goes_once_nobody_has_it(self, task):
        task.save(7)
        assert (task.gold(), task.open()) == ([], [])

    def test_it_outlasts_a_deletion_and_can_then_be_changed(self, task):
        task.delete(7)
        assert task.gold() == [CAUSES_ASTHMA]
        task.choose(12)
        assert task.gold() == [CAUSES_GOUT]

    def test_it_follows_a_renamed_type(self, task, project):
        project.config = config("Induces", "Treats")
        project.send(project.event("PROJECT_UPDATED"))
        configure(project.store, project.stored, {"rename": ["CID=Induces"]})
        assert (task.gold(), task.open()) == (["aspirin Induces asthma"], [])


@pytest.mark.parametrize("rule", ["latest", "first", "agreed"])
@pytest.mark.parametrize(
    "edit", [(ASPIRIN, ASTHMA), (ASPIRIN, ASTHMA, "gout=D005076"), (ASPIRIN, ASTHMA, "gout=-")]
)
def test_taking_a_side_again_brings_back_the_relation_that_went_with_its_span(task, project, rule, edit):
    task.save(7, TO_GOUT)
    configure(project.store, project.stored, {"gold_rule": rule})
    task.save(12)
    task.choose(7)
    task.save(12, spans=edit)
    assert task.open() == ([] if rule == "first" else ["Aspirin → gout"])
    task.choose(7)
    assert (task.gold(), task.open()) == ([CAUSES_GOUT], [])


@pytest.mark.parametrize(("side", "decided"), [(7, [CAUSES_GOUT]), (12, [])])
@pytest.mark.parametrize("filler", [7, 12])
def test_filling_in_an_id_at_one_end_does_not_undo_a_decision(task, side, decided, filler):
    lines = {7: [TO_GOUT], 12: []}
    for curator in lines:
        task.save(curator, *lines[curator], spans=(ASPIRIN, ASTHMA, "gout"))
    task.choose(side)
    task.save(filler, *lines[filler])
    assert (task.gold(), task.open()) == (decided, [])
    assert len(task.project.exported()[0].relations) == len(decided)


@pytest.mark.parametrize(("name", "lines"), [("Association", 1), ("CID", 1), ("Treats", 2)])
@pytest.mark.parametrize("spans", [SPANS, ("Aspirin/Chemical", "gout")])
def test_relation_that_was_drawn_from_both_ends_is_one_line_unless_it_has_a_direction(
    project, name, lines, spans
):
    task, forward, backward = RelatedTask(project, name), f"Aspirin {name} gout", f"gout {name} Aspirin"
    task.save(7, forward, backward, spans=spans)
    assert len(project.exported()[0].relations) == lines
    task.save(7, forward, spans=spans)
    task.save(12, backward, spans=spans)
    assert len(project.exported(rule="agreed")[0].relations) == 2 - lines


def test_decision_that_did_not_weigh_relations_keeps_those_of_all(task, project):
    task.save(7, TO_ASTHMA, spans=(ASPIRIN, ASTHMA))
    task.save(12, TO_GOUT, spans=(ASPIRIN, GOUT))
    found = find_dispute(project.store, project.stored, task.id)
    adjudicate(
        project.store,
        project.stored,
        task.id,
        Verdicts(found.merge([0, 1]).spans),
        settles=found.revisions,
        author="",
    )
    assert (task.gold(), task.open()) == (BOTH, [])


@pytest.mark.parametrize("told_apart_then", [True, False])
@pytest.mark.parametrize(("side", "ends"), [(7, ["c|DEL|35|G@NCBIGene:2706"]), (12, [])])
def test_decision_on_a_variant_of_two_genes_holds(task, project, monkeypatch, told_apart_then, side, ends):
    text = "GJB2 35delG was seen. So was gout with c.35delG in PAX6."
    marks = (
        GOUT,
        "GJB2/Gene=2706",
        "35delG/Variant=c|DEL|35|G",
        "c.35delG/Variant=c|DEL|35|G",
        "PAX6/Gene=5080",
    )
    project.config = config_with("Disease", "Gene", "Variant", extra=CONCEPTS + relations_tag("Association"))
    task.id = project.add(text)
    with monkeypatch.context() as earlier:
        if not told_apart_then:
            earlier.setattr("corpora.variants.variant_contexts", lambda document: {})
        for curator, lines in ((7, ["35delG Association gout"]), (12, [])):
            project.send(project.submission(task.id, result(marks, lines, text), completed_by=curator))
        task.choose(side)
    [gold] = project.exported()
    assert [pair.second for pair in concept_relations(gold).pairs] == ends
    assert task.open() == []
