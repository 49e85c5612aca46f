from datetime import timedelta

import pytest

from backend.loop import projects
from backend.loop.gold.settling import Verdicts, adjudicate
from backend.loop.layers import LAYERS
from backend.loop.pool.adding import Addition
from backend.reports.progress.completion import Completion
from backend.reports.progress.outcomes import progress
from backend.reports.quality.disagreements import find_dispute
from backend.reports.snapshot import read_snapshot
from backend.store import projects as rows
from model.card import starter_version
from tests.backend.curators import FIRST, SECOND, TEXT, share
from tests.backend.pools import about
from tests.backend.requests import CONCEPTS, CREATED, config_with, marked, region

SPANS, IDS, *_ = LAYERS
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
    assert found.overall.tallies[SPANS].counts == dict.fromkeys(
        ("accepted", "moved", "relabelled", "removed", "added"), 1
    ) | {"relinked": 0}
    assert set(found.overall.tallies[SPANS].shares.values()) == {0.25, 0}
    assert found.by["label"]["Chemical"].tallies[SPANS].shares == {
        "accepted": 0.5,
        "relinked": 0,
        "moved": 0,
        "relabelled": 0.5,
        "removed": 0,
        "added": 0,
    }
    disease = found.by["label"]["Disease"].tallies[SPANS]
    assert (disease.counts["added"], disease.shares["added"]) == (2, 2 / 3)
    assert found.by["model"] == {starter_version(): found.overall}


def test_work_without_a_known_suggestion_counts_only_for_time(project):
    for seconds in (10, 20, 9000, None):
        project.annotate(TEXT, *FIRST, lead_time=seconds)
    project.annotate(TEXT, was_cancelled=True, lead_time=1)
    found = figures(project)
    assert (found.completion.reviewed, found.completion.tasks, found.unprompted) == (4, 5, 4)
    assert (found.overall.tallies[SPANS].shares["added"], found.overall.seconds.median) == (None, 20)


def test_suggestion_under_a_label_since_dropped_was_not_removed(project):
    task = project.add(CASE)
    shown = project.predict(task)["result"]
    project.config = config_with("Disease")
    project.submit(task, [item for item in shown if item["value"]["labels"] == ["Disease"]])
    assert figures(project).overall.tallies[SPANS].shares["accepted"] == 1


@pytest.mark.parametrize(("apart", "period"), [(0.5, "hour"), (12, "day"), (48, "week"), (240, "month")])
def test_time_is_cut_into_few_periods(project, monkeypatch, apart, period):
    monkeypatch.setattr("backend.reports.progress.outcomes._MOST_PERIODS", 4)
    for number in range(5):
        project.annotate("Nothing.", updated_at=(CREATED + timedelta(hours=apart * number)).isoformat())
    found = figures(project)
    assert found.period == period
    assert sum(outcomes.annotations for outcomes in found.by["period"].values()) == 5


def test_patched_snapshot_equals_one_read_afresh(project, store):
    task, gone, edited = share(project, TEXT, FIRST, SECOND), project.annotate(TEXT), project.add(TEXT)
    update = {"id": project.submit(edited, []), "action": "ANNOTATION_UPDATED"}
    dispute = find_dispute(store, project.stored, task)
    snapshot = read_snapshot(store, project.stored)
    for change in (
        lambda: project.correct(CASE, remove=["nausea"]),
        lambda: project.delete(gone),
        lambda: project.submit(edited, [region(TEXT, "gout", "Disease")], **update),
        lambda: project.submit(edited, [], was_cancelled=True, **update),
        lambda: projects.configure(store, project.stored, {"gold_rule": "first"}),
        lambda: adjudicate(
            store, project.stored, task, Verdicts([]), settles=dispute.revisions, author="lead"
        ),
    ):
        change()
        before, snapshot = snapshot, read_snapshot(store, project.stored, earlier=snapshot)
        assert before.entries != snapshot.entries == read_snapshot(store, project.stored).entries


def test_task_is_reviewed_once_it_has_the_required_number_of_curators(project, store):
    share(project, TEXT, FIRST, SECOND)
    share(project, "Once.", [])
    share(project, "Twice by one.", [], [], curators=(7, 7))
    with store.write() as session:
        rows.change(session, project.stored.id, required_overlap=2, curator_names={"7": "ann", "99": "idle"})
    found = figures(project)
    assert found.completion == Completion(tasks=3, reviewed=1, begun=2, overlap=2, annotations_left=2)
    assert found.curator_names == {"7": "ann"}
    assert "ann" in project.client.get("/projects/1").text


def test_changed_concept_is_not_accepted_and_counts_once_in_a_document(project):
    project.config = config_with("Disease", "Chemical", extra=CONCEPTS)
    task = project.add("Aspirin caused asthma, and the asthma stayed.")
    shown = project.predict(task)["result"]
    for item in shown:
        if item["type"] == "textarea" and item["value"]["start"]:
            item["value"]["text"] = ["MESH:D006073"]
    project.submit(task, shown)
    found = figures(project)
    assert (
        found.overall.tallies[SPANS].counts["accepted"],
        found.overall.tallies[SPANS].counts["relinked"],
    ) == (1, 2)
    assert found.overall.tallies[IDS].counts == {"accepted": 1, "chosen": 0, "searched": 1}
    assert found.by["label"]["Disease"].tallies[IDS].shares["searched"] == 1


def test_task_whose_suggestions_were_all_removed_is_counted(project):
    task = project.add(CASE)
    first = project.predict(task)["result"]
    project.annotate("A zorblat.", ("zorblat", "Disease"))
    assert len(project.predict(task)["result"]) > len(first)
    project.submit(task, [], parent_prediction=7)
    found = figures(project)
    assert (found.overall.tallies[SPANS].counts["removed"], found.unprompted) == (len(first), 1)


@pytest.mark.parametrize(("box", "outcome"), [(CONCEPTS, "relinked"), ("", "accepted")])
def test_missing_id_was_removed_only_if_there_was_a_box_for_it(project, box, outcome):
    project.config = config_with("Disease", extra=box)
    task = project.add("They had asthma.")
    project.submit(task, project.predict(task)["result"][:1])
    assert figures(project).overall.tallies[SPANS].shares[outcome] == 1


def test_work_left_counts_the_pool_and_no_skipped_task(project, store):
    project.annotate("Done.", lead_time=60)
    project.annotate("Skipped.", was_cancelled=True)
    project.predict(project.add("Waiting."))
    Addition(store, project.stored).add(about("gout", 300))
    done = figures(project).completion
    assert (done.tasks, done.annotations_left, done.skipped, done.pooled) == (3, 1, 1, 300)
    assert "About 5.0 h of work is left" in project.client.get("/projects/1").text
