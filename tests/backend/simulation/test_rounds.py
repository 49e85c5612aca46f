from dataclasses import replace

import pytest

from backend.domain.project_settings import ProjectSettings
from backend.loop.corrections.gold import is_held_out
from backend.simulation.rounds import Scenario, round_sizes, run_all
from corpora import Document, Span
from corpora.document import text_hash
from model import Tagger


def document(text, *terms, label="Disease"):
    spans = tuple(Span(text.index(term), text.index(term) + len(term), label) for term in terms)
    return Document(text, spans=spans, labels=(label,))


def rooms(count):
    """The starter finds the asthma, and only a lesson finds the room."""
    return [document(f"Patients in room {number} had asthma.", "room", "asthma") for number in range(count)]


@pytest.fixture(scope="module")
def starter():
    return Tagger.starter()


@pytest.fixture
def trainings():
    return []


@pytest.fixture
def scenario(starter, trainings):
    """Its retraining changes nothing, which leaves the rest of the loop to be seen."""

    def train(corrections, parent, seed):
        trainings.append(([d.text for d in corrections], parent))
        return starter

    return Scenario(
        pool=rooms(20),
        scored={"dev": [document("Children in the room had asthma.", "room", "asthma")]},
        labels=["Disease"],
        settings=ProjectSettings(retrain_after=10),
        start=starter,
        train=train,
        growth=0,
    )


@pytest.mark.parametrize(
    ("total", "growth", "sizes"),
    [(3, 0, [3]), (34, 0, [10, 10, 14]), (35, 0, [10, 10, 10, 5]), (90, 1, [10, 10, 20, 50])],
)
def test_rounds_grow_and_cover_the_pool(total, growth, sizes):
    assert list(round_sizes(total, first=10, growth=growth)) == sizes


def test_with_memory_the_same_correction_is_made_once(scenario):
    [curve] = run_all(scenario, ["random"], [0])
    first, last = curve.points[0], curve.points[-1]
    assert (last.documents, last.words, last.spans) == (20, 120, 40)
    assert (last.edits, last.edits_without_memory) == (1, 20)
    assert (first.f1["dev"], last.f1["dev"], last.f1_without_memory["dev"]) == (0.6667, 1, 0.6667)


def test_memory_can_be_off(scenario):
    settings = ProjectSettings(retrain_after=10, no_memory=["Disease"])
    [curve] = run_all(replace(scenario, settings=settings), ["random"], [0])
    assert curve.points[-1].edits == 20


def test_documents_held_out_for_the_gate_are_not_trained_on(scenario, trainings):
    run_all(scenario, ["random"], [0])
    free = {d.text for d in scenario.pool if not is_held_out(text_hash(d.text))}
    assert set(trainings[-1][0]) == free
    assert len(free) < 20


def test_seed_fixes_the_random_order(scenario, trainings):
    for seed in (1, 1, 2):
        [curve] = run_all(scenario, ["random"], [seed], limit=10)
        assert not curve.complete
    assert trainings[0] == trainings[1] != trainings[2]


@pytest.mark.parametrize("strategy", ["least-confidence", "entropy", "diverse"])
def test_doubtful_document_is_read_first(scenario, strategy):
    doubtful = document("Zorbic quellopathy and XQ deficiency", "quellopathy")
    plain = [document(f"The study was done in {number} of the hospitals.") for number in range(9)]
    [curve] = run_all(replace(scenario, pool=[*plain, doubtful]), [strategy], [0], limit=1)
    assert curve.points[-1].words == 5


def test_rejected_candidate_is_not_served(scenario):
    from model import Recipe, train

    recipe = Recipe.load("default", overrides={"epochs": "1", "pretrained": "false"})
    useless = train([document("A locus.", "locus", label="Gene")], recipe=recipe)
    [curve] = run_all(replace(scenario, train=lambda *_: useless), ["random"], [0])
    assert [point.outcome for point in curve.points] == [None, "rejected", "rejected"]
    assert curve.points[-1].f1_without_memory["dev"] == 0.6667


def test_updates_start_from_the_serving_model_and_full_retrainings_from_the_first(scenario, trainings):
    settings = ProjectSettings(retrain_after=5, full_every=2)
    run_all(replace(scenario, start=None, settings=settings), ["random"], [0])
    assert [parent is not None for _, parent in trainings] == [False, True, True, False]
