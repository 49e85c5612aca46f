import pytest

from backend.loop.gold.resolving import resolve
from backend.loop.gold.settling import adjudicate
from backend.loop.layers import LAYERS
from backend.reports.quality.agreement import agreement
from backend.reports.quality.disagreements import find_dispute
from corpora.errors import UserError
from corpora.scoring import Counts, LabelScores
from tests.backend.curators import FIRST, SECOND, TEXT, linked, share
from tests.backend.related_task import RelatedTask
from tests.backend.requests import CONCEPTS, config_with, mentions, region


def agreed(project):
    return agreement(resolve(project.store, project.stored))


def spans(scores):
    return {name: LabelScores(own) for name, own in scores.measures[LAYERS[0]].items()}


def settle(project, task, choose):
    dispute = find_dispute(project.store, project.stored, task)
    adjudicate(project.store, project.stored, task, choose(dispute), settles=dispute.revisions, author="lead")
    return project.exported()[0]


def test_agreement_counts_only_shared_tasks(project):
    share(project, TEXT, FIRST, SECOND)
    share(project, "Gout again.", [("Gout", "Disease")])
    found = agreed(project)
    assert found.tasks == 1
    assert spans(found)["exact"].labels == {"Chemical": Counts(1, 0, 0), "Disease": Counts(0, 2, 2)}
    assert spans(found)["partial"].micro == Counts(2, 1, 1)


def test_three_curators_make_three_pairs_in_the_order_of_their_ids(project):
    share(project, TEXT, FIRST, SECOND, FIRST)
    pairs = {names: spans(pair)["exact"].micro.f1 for names, pair in agreed(project).pairs.items()}
    assert list(pairs.items()) == [(("3", "7"), 1), (("3", "12"), 1 / 3), (("7", "12"), 1 / 3)]


def test_relations_between_mentions_without_ids_are_compared_by_their_terms(project):
    task, plain = RelatedTask(project, "CID"), ("Aspirin/Chemical", "asthma", "gout")
    task.save(7, "Aspirin CID asthma", "Aspirin CID gout", spans=plain)
    task.save(12, "Aspirin CID asthma", spans=plain)
    found = agreed(project).to_json()["relations"]
    assert (
        found["typed"]["labels"]["CID"]
        == found["pairs"]["labels"]["Chemical-Disease"]
        == Counts(1, 0, 1).to_json()
    )


def test_skips_and_a_curators_own_second_annotation_are_no_second_opinion(project):
    task = share(project, TEXT, FIRST, SECOND, curators=(7, 7))
    project.submit(task, [], completed_by=12, was_cancelled=True)
    assert agreed(project).tasks == 0


def test_label_that_one_curator_did_not_have_is_not_held_against_them(project):
    project.config = config_with("Disease")
    task = share(project, TEXT, FIRST[1:])
    project.config = config_with("Disease", "Chemical")
    project.submit(task, [region(TEXT, *mark) for mark in SECOND], completed_by=12)
    assert list(spans(agreed(project))["exact"].labels) == ["Disease"]
    assert mentions(settle(project, task, lambda d: d.choice(d.revisions[0]))) == FIRST


def test_merge_is_exported_and_leaves_agreement_as_it_was(project):
    task = share(project, TEXT, FIRST, SECOND)
    before = agreed(project)
    assert mentions(settle(project, task, lambda d: d.merge([0, 2, 3]))) == [*FIRST, ("gout", "Disease")]
    assert agreed(project) == before


@pytest.mark.parametrize(
    ("kept", "message"), [([0, 1], "two readings"), ([4], "no such difference"), ([-1], "no such difference")]
)
def test_impossible_merge_is_refused(project, kept, message):
    task = share(project, TEXT, FIRST, SECOND)
    with pytest.raises(UserError, match=message):
        find_dispute(project.store, project.stored, task).merge(kept)


def test_two_concepts_on_one_span_are_a_disagreement(project):
    project.config = config_with("Disease", extra=CONCEPTS)
    task = project.add(TEXT)
    for curator, concept in ((1, "MESH:D006073"), (2, "MESH:D015210")):
        project.submit(task, linked(TEXT, "gout", "Disease", concept), completed_by=curator)
    assert [span.concepts for span in settle(project, task, lambda d: d.merge([0])).spans] == [
        ("MESH:D006073",)
    ]
