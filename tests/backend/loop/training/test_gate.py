import pytest

from backend.loop.memory import rulings
from backend.loop.memory.term_memory import TermMemory
from backend.loop.suggesters.pipeline import pipeline_for
from backend.loop.training import gate
from backend.loop.training.effort import Effort
from corpora import Document, Span
from corpora.document import text_hash
from corpora.scoring import Counts
from tests.backend.genes import annotate_genes
from tests.backend.trainings import project_that_skips_learning, skip_learning, train


def effort(tp, errors, *, chosen=0, searched=0):
    return Effort((errors, chosen + 3 * searched), Counts(tp, 0, errors).to_json())


@pytest.mark.parametrize(
    ("candidate", "passes"),
    [
        (effort(90, 10, searched=5), True),
        (effort(89, 11, searched=5), False),
        (effort(94, 6, searched=10), False),
        (effort(94, 6, searched=5, chosen=1), True),
        (effort(90, 10, searched=5, chosen=1), False),
        (effort(89, 11, searched=2), True),
        (effort(80, 20, searched=4), False),
    ],
)
def test_better_spans_do_not_simply_outweigh_worse_ids(candidate, passes):
    assert gate.is_no_worse(candidate, effort(90, 10, searched=5)) is passes


@pytest.fixture
def project(client, store, starter, monkeypatch):
    return project_that_skips_learning(client, store, starter, monkeypatch)


def test_gate_respects_pinned_and_blocked_terms(project, store):
    annotate_genes(project, 8, held_out=True, start=100)
    plain = train(project).figures["candidate"]
    assert plain["tp"]
    [gene, *_] = [
        m for d in project.exported()[1:] for s in d.spans if (m := d.text[s.start : s.end]) != "asthma"
    ]
    rulings.pin(store, project.stored, gene, "Locus")
    assert train(project, again=True).figures["candidate"]["tp"] == plain["tp"] + 1
    rulings.block(store, project.stored, "asthma")
    assert train(project, again=True).figures["candidate"]["tp"] == 1


def test_promotion_with_nothing_held_out_says_that_it_was_not_tested(project):
    outcome = train(project)
    assert (outcome.outcome, outcome.detail.partition(":")[0]) == ("promoted", "Not tested")
    annotate_genes(project, 1, held_out=True)
    assert "not clearly worse" in train(project, again=True).detail


def test_worker_promotes_nothing_that_it_cannot_test(project):
    project.setup({"retrain_after": 1})
    outcome = train(project, if_due=True)
    assert (outcome.outcome, outcome.detail.partition(":")[0]) == ("rejected", "Not tested")


def test_with_few_held_out_a_stand_in_is_tested_on_corrections_that_nothing_has_learned(
    project, starter, monkeypatch
):
    trainings = skip_learning(monkeypatch, starter)
    annotate_genes(project, 3, start=50)
    outcome = train(project, if_due=True)
    whole, less = ({document.text for document in one["corrections"]} for one in trainings)
    assert (len(whole), len(less), outcome.outcome) == (4, 2, "promoted")
    assert {text_hash(text) for text in whole - less} <= trainings[1]["exclude"]
    # Term memory knows both withheld loci, and must not give them away.
    tested = outcome.figures["cross_validated"]
    assert (tested["documents"], tested["candidate"]["fn"], tested["serving"]["fn"]) == (2, 2, 2)

    annotate_genes(project, 5, held_out=True, start=100)
    assert "cross_validated" not in train(project, again=True).figures
    assert len(trainings) == 3


def test_candidate_whose_stand_in_does_clearly_worse_is_rejected(project, store, starter):
    serving, empty = (pipeline_for(store, project.stored, "v", tagger) for tagger in (starter, None))
    unseen = [Document("They had asthma.", spans=(Span(9, 15, "Disease"),), labels=("Disease",))] * 6
    given = {"held_out": [], "corrections": [], "rulings": TermMemory()}
    assert gate.judge(serving, serving, fold=gate.Fold(unseen, serving, serving), **given).passed
    assert not gate.judge(serving, serving, fold=gate.Fold(unseen, serving, empty), **given).passed


def test_older_model_is_scored_on_the_same_documents_as_the_candidate(project):
    annotate_genes(project, 10, held_out=True)
    outcomes = []
    for start in (100, 200, 300):
        outcomes.append(train(project))
        annotate_genes(project, 1, start=start)
    annotate_genes(project, 3, held_out=True, start=500)
    figures = train(project).figures
    assert figures["earlier"] == figures["candidate"] | {"version": outcomes[1].version, "corrections": 2}
    assert figures["earlier"]["fn"] > outcomes[1].figures["candidate"]["fn"]
