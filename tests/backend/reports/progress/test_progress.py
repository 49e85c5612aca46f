from dataclasses import replace
from datetime import timedelta

import pytest

from backend.loop import projects
from backend.loop.corrections.gold import adjudicate
from backend.reports.progress.curve import TrainingScore, read_curve
from backend.reports.progress.outcomes import progress
from backend.reports.quality.disagreements import find_dispute
from backend.reports.snapshot import read_snapshot
from tests.backend.curators import FIRST, SECOND, TEXT, share
from tests.backend.requests import CREATED, config_with, marked, region

CASE = "Aspirin and cisplatin caused asthma and nausea in the zorblat."


def figures(project):
    return progress(project.store, read_snapshot(project.store, project.stored))


def test_each_kind_of_correction_is_counted_by_label_and_model(project):
    task = project.add(CASE)
    shown = project.predict(task)["result"]
    assert [words for words, _ in marked(shown)] == ["Aspirin", "cisplatin", "asthma", "nausea"]
    drawn = [("cisplatin", "Disease"), ("caused asthma", "Disease"), ("zorblat", "Disease")]
    project.submit(task, [shown[0], *(region(CASE, *mark) for mark in drawn)])
    project.add("Never opened.")
    found = figures(project)
    assert found.overall.counts == dict.fromkeys(("accepted", "moved", "relabelled", "removed", "added"), 1)
    assert set(found.overall.shares.values()) == {0.25}
    assert found.by_label["Chemical"].shares == {
        "accepted": 0.5,
        "moved": 0,
        "relabelled": 0.5,
        "removed": 0,
        "added": 0,
    }
    assert found.by_model == {"starter": found.overall}


def test_work_without_a_known_suggestion_counts_only_for_time(project):
    for seconds in (10, 20, 9000, None):
        project.annotate(TEXT, *FIRST, lead_time=seconds)
    project.annotate(TEXT, was_cancelled=True, lead_time=1)
    found = figures(project)
    assert (found.completion.reviewed, found.completion.tasks, found.unprompted) == (4, 5, 4)
    assert (found.overall.shares["added"], found.overall.seconds.median) == (None, 20)


def test_suggestion_under_a_label_since_dropped_was_not_removed(project):
    task = project.add(CASE)
    shown = project.predict(task)["result"]
    project.config = config_with("Disease")
    project.submit(task, [item for item in shown if item["value"]["labels"] == ["Disease"]])
    assert figures(project).overall.shares["accepted"] == 1


@pytest.mark.parametrize(("apart", "period"), [(0.5, "hour"), (12, "day"), (48, "week"), (240, "month")])
def test_time_is_cut_into_few_periods(project, monkeypatch, apart, period):
    monkeypatch.setattr("backend.reports.progress.outcomes._MOST_PERIODS", 4)
    for number in range(5):
        project.annotate("Nothing.", updated_at=(CREATED + timedelta(hours=apart * number)).isoformat())
    found = figures(project)
    assert found.period == period
    assert sum(outcomes.annotations for outcomes in found.by_period.values()) == 5


def test_patched_ledger_equals_one_read_afresh(project, store):
    task, gone, edited = share(project, TEXT, FIRST, SECOND), project.annotate(TEXT), project.add(TEXT)
    annotation = project.submit(edited, [])
    dispute = find_dispute(store, project.stored, task)
    snapshot = read_snapshot(store, project.stored)
    for change in (
        lambda: project.correct(CASE, remove=["nausea"]),
        lambda: project.delete(gone),
        lambda: project.submit(edited, [region(TEXT, "gout", "Disease")], id=annotation),
        lambda: project.submit(edited, [], id=annotation, was_cancelled=True),
        lambda: projects.configure(store, project.stored, {"gold_rule": "first"}),
        lambda: adjudicate(store, project.stored, task, [], settles=dispute.revisions, author="lead"),
    ):
        change()
        before, snapshot = snapshot, read_snapshot(store, project.stored, earlier=snapshot)
        assert before.entries != snapshot.entries == read_snapshot(store, project.stored).entries


def trainings(*gains, spans=1000):
    """One for each 100 documents. Each is measured on other documents, so its F1 alone says nothing."""
    points, serving = [], "starter"
    for number, gain in enumerate(gains, 1):
        before = 0.9 - number / 50
        points.append(
            TrainingScore(f"v{number}", serving, gain >= 0, 100 * number, 20, spans, before + gain, before)
        )
        serving = f"v{number}" if gain >= 0 else serving
    return points


@pytest.mark.parametrize(
    ("points", "verdict", "words"),
    [
        ([], "too early", "two trainings"),
        (trainings(0.1), "too early", "two trainings"),
        ([replace(p, held_out=9) for p in trainings(0.1, 0.1)], "too early", "10 held-out"),
        (
            trainings(0.1, 0.03),
            "helps",
            "From 100 to 200 training documents, F1 on held-out documents rose by 3.0",
        ),
        (trainings(0.1, 0.1, 0.02, -0.05), "helps", "From 200 to 400"),
        (trainings(0.1, 0.1, 0.002, 0.003), "levelled off", "rose by 0.5"),
        (trainings(0.1, -0.01), "levelled off", "did not rise"),
        (trainings(0.1, 0.02, spans=60), "unclear", "60 held-out spans"),
        (trainings(0.1, 0, spans=60), "unclear", "60 held-out spans"),
    ],
)
def test_curve_is_read_by_the_gain_since_half_the_documents(points, verdict, words):
    found, statement = read_curve(points)
    assert (found, words in statement) == (verdict, True)


def test_gain_of_a_model_that_was_rolled_back_does_not_count():
    *earlier, last = trainings(0.1, 0.1, 0.05, 0.001)
    assert read_curve([*earlier, last])[0] == "helps"
    assert read_curve([*earlier, replace(last, previous="v2")])[0] == "levelled off"
