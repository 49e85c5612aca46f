import pytest

from backend.loop.memory import rulings
from backend.loop.training import gate
from backend.loop.training.effort import Effort
from corpora.scoring import Counts
from tests.backend.genes import annotate_genes
from tests.backend.trainings import project_that_skips_learning, train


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
