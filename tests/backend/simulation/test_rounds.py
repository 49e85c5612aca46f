from dataclasses import replace
from itertools import accumulate

import pytest

from backend.domain.project_settings import ProjectSettings
from backend.library.corpora import import_corpus
from backend.loop.gold.held_out import is_held_out
from backend.simulation.rounds import round_sizes, run_all
from backend.simulation.scenario import Scenario, prepare
from corpora import Document, Span
from corpora.document import Relation, text_hash
from model import Recipe, train
from tests.backend.trainings import skip_learning


def document(text, *terms, label="Disease"):
    spans = tuple(Span(text.index(term), text.index(term) + len(term), label) for term in terms)
    return Document(text, spans=spans, labels=(label,))


def rooms(count):
    """The starter finds the asthma, and only a lesson finds the room."""
    return [document(f"Patients in room {number} had asthma.", "room", "asthma") for number in range(count)]


@pytest.fixture
def trainings(starter, monkeypatch):
    """They change nothing, which leaves the rest of the loop to be seen."""
    return skip_learning(monkeypatch, starter)


@pytest.fixture
def scenario(store, suggester, starter, trainings):
    return Scenario(
        library=store,
        pool=rooms(20),
        scored={"dev": [document("Children in the room had asthma.", "room", "asthma")]},
        labels=["Disease"],
        settings=ProjectSettings(retrain_after=10),
        start=starter,
        growth=0,
    )


def texts(training):
    return [document.text for document in training["corrections"]]


@pytest.mark.parametrize(
    ("total", "growth", "sizes"),
    [(3, 0, [3]), (34, 0, [10, 10, 14]), (35, 0, [10, 10, 10, 5]), (90, 1, [10, 10, 20, 50])],
)
def test_rounds_grow_and_cover_the_pool(total, growth, sizes):
    assert list(round_sizes(total, ProjectSettings(retrain_after=10), growth=growth)) == sizes


def test_rounds_are_a_projects_early_trainings_before_they_grow():
    ends = list(accumulate(round_sizes(200, ProjectSettings(), growth=0.5)))
    assert ends == [3, 6, 9, 12, 16, 21, 28, 37, 49, 65, 86, 129, 200]


def test_with_memory_the_same_correction_is_made_once(scenario):
    [curve] = run_all(scenario, ["random"], [0])
    first, last = curve.points[0], curve.points[-1]
    assert (last.documents, last.words, last.spans) == (20, 120, 40)
    assert (last.edits, last.edits_without_memory) == (1, 20)
    assert [point.outcome for point in curve.points] == [None, "promoted", "promoted"]
    assert (first.f1["dev"], last.f1["dev"], last.f1_without_memory["dev"]) == (0.6667, 1, 0.6667)


def test_id_is_searched_for_once_and_then_accepted(scenario):
    def with_ids(found):
        ids = "MESH:D006073", "MESH:D001249"
        return replace(
            found, spans=tuple(replace(s, concepts=(id,)) for s, id in zip(found.spans, ids, strict=True))
        )

    scored = {"dev": list(map(with_ids, scenario.scored["dev"]))}
    [curve] = run_all(replace(scenario, pool=list(map(with_ids, rooms(5))), scored=scored), ["random"], [0])
    first, last = curve.points
    assert (last.concepts, last.chosen, last.searched) == (10, 0, 1)
    assert (first.right_ids, last.right_ids) == ({"dev": 0.5}, {"dev": 1})


def test_relations_are_drawn_and_taught_and_a_missed_one_is_an_edit(store, starter, trainings):
    def related(number, split):
        """The second relation's disease is not mentioned, so no curator could draw it."""
        found = document(f"Aspirin caused asthma. Nobody in room {number} had gout.", "asthma", "gout")
        diseases = (
            replace(s, concepts=(id,)) for s, id in zip(found.spans, ("D001249", "D006073"), strict=True)
        )
        spans = Span(0, 7, "Chemical", concepts=("D001241",)), *diseases
        lines = Relation("Worsens", ("D001241", "D001249")), Relation("Worsens", ("D001241", "D005076"))
        return Document(found.text, spans=spans, relations=lines, split=split)

    import_corpus(store, "own", [*(related(number, "train") for number in range(4)), related(99, "dev")])
    assert prepare(store, "own", ProjectSettings(), relations=False).relation_types == []
    [curve] = run_all(prepare(store, "own", ProjectSettings()), ["random"], [0])
    first, last = curve.points
    assert (last.relations, last.relation_edits) == (4, 4)
    assert first.relation_f1 == {"dev": 0}
    taught = trainings[-1]["corrections"]
    assert {(found.relation_types, len(found.relations)) for found in taught} == {(("Worsens",), 1)}


def test_memory_can_be_off(scenario):
    settings = ProjectSettings(retrain_after=10, no_memory=["Disease"])
    [curve] = run_all(replace(scenario, settings=settings), ["random"], [0])
    assert curve.points[-1].edits == 20


@pytest.mark.slow
def test_documents_held_out_for_the_gate_are_not_trained_on(scenario, trainings):
    run_all(scenario, ["random"], [0])
    free = {d.text for d in scenario.pool if not is_held_out(text_hash(d.text))}
    assert set(texts(trainings[-1])) == free
    assert len(free) < 20


@pytest.mark.slow
def test_seed_fixes_the_random_order(scenario, trainings):
    taught = []
    for seed in (1, 1, 2):
        trainings.clear()
        [curve] = run_all(scenario, ["random"], [seed], limit=10)
        assert not curve.complete
        taught.append(texts(trainings[0]))
    assert taught[0] == taught[1] != taught[2]


@pytest.mark.parametrize("strategy", ["least-confidence", "entropy"])
def test_doubtful_document_is_read_first(scenario, strategy):
    doubtful = document("Zorbic quellopathy and XQ deficiency", "quellopathy")
    plain = [document(f"The study was done in {number} of the hospitals.") for number in range(9)]
    [curve] = run_all(replace(scenario, pool=[*plain, doubtful]), [strategy], [0], limit=1)
    assert curve.points[-1].words == 5


def test_rejected_candidate_is_not_served(scenario, monkeypatch):
    recipe = Recipe.load("default", overrides={"epochs": "1", "pretrained": "false"})
    useless = train([document("A locus.", "locus", label="Gene")], recipe=recipe)
    skip_learning(monkeypatch, useless)
    [curve] = run_all(scenario, ["random"], [0])
    assert [point.outcome for point in curve.points] == [None, "rejected", "rejected"]
    assert curve.points[-1].f1_without_memory["dev"] == 0.6667


@pytest.mark.slow
def test_updates_start_from_the_serving_model_and_full_retrainings_from_the_first(scenario, trainings):
    settings = ProjectSettings(retrain_after=5, full_every=2)
    run_all(replace(scenario, start=None, settings=settings), ["random"], [0])
    # A stand-in follows its candidate, and has fewer corrections.
    sizes = [0, *(len(training["corrections"]) for training in trainings)]
    candidates = [one for at, one in enumerate(trainings) if sizes[at + 1] > sizes[at]]
    assert [training["parent"] is not None for training in candidates] == [False, True, True, False]
