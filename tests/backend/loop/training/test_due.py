from datetime import timedelta

import pytest

from backend.domain.clock import now
from backend.jobs.training import is_due
from backend.library.corpora import import_corpus
from backend.loop import projects
from backend.loop.training.due import outlook
from backend.store.training import runs
from corpora import Document, Span

TOMORROW = timedelta(days=1, minutes=1)


def record_run(project, outcome="promoted", kind="update", detail="", cause="test"):
    with project.store.write() as session:
        run = runs.start(session, project.stored.id, kind=kind, cause=cause, clock=project.stored.clock)
        if outcome:
            runs.finish(session, run, outcome, detail, version=None if outcome == "failed" else "v")


def cause(project, later=timedelta()):
    return outlook(project.store, project.stored, at=now() + later).cause


@pytest.fixture(autouse=True)
def _known(project):
    # A schedule whose next time is half a day away, whenever the test runs.
    hour = (now() + timedelta(hours=12)).astimezone().hour
    project.setup({"retrain_after": 3, "schedule": f"0 {hour} * * *", "full_every": 2})


def test_nothing_is_due_when_nothing_changed(project):
    project.correct("Skipped.", was_cancelled=True)
    assert cause(project, TOMORROW) is None


def test_due_after_enough_corrections_and_not_again(project):
    for number in range(3):
        assert cause(project) is None
        project.annotate(f"Text {number}.")
    assert cause(project) == "3 new corrections"
    record_run(project, "rejected")
    assert cause(project, TOMORROW) is None


def test_by_default_trainings_come_early_and_bring_no_full_retraining_nearer(project):
    project.setup({"retrain_after": "Auto", "full_every": 2})
    due = []
    for number in range(1, 22):
        project.annotate(f"Text {number}.")
        if found := cause(project):
            due.append(number)
            record_run(project, cause=found)
    assert due == [3, 6, 9, 12, 16, 21]
    assert outlook(project.store, project.stored).kind == "update"


def test_one_correction_or_deletion_waits_for_the_schedule(project):
    annotation = project.annotate("Text.")
    assert (cause(project), cause(project, TOMORROW)) == (None, "schedule")
    record_run(project)
    project.delete(annotation)
    assert (cause(project), cause(project, TOMORROW)) == (None, "schedule")


def test_start_training_is_due_at_once(project, store):
    project.send(project.event("START_TRAINING"))
    assert is_due(store, project.stored)


def test_full_retraining_comes_after_enough_updates(project, store):
    kinds = []
    for _ in range(4):
        kinds.append(outlook(store, project.stored).kind)
        record_run(project, kind=kinds[-1])
    assert kinds == ["update", "update", "full", "update"]


def test_newly_linked_corpus_calls_for_a_full_retraining_on_schedule(project, store):
    import_corpus(store, "own", [Document("Asthma.", spans=(Span(0, 6, "Disease"),))])
    assert cause(project, TOMORROW) is None
    projects.configure(store, project.stored, {"corpora": ["own"]})
    assert (cause(project, TOMORROW), outlook(store, project.stored).kind) == ("schedule", "full")


def test_killed_run_is_marked_failed_and_due_again(project, store):
    record_run(project, outcome=None)
    assert is_due(store, project.stored)
    assert outlook(store, project.stored).last_run.outcome == "failed"


def test_failed_run_is_not_retried_in_a_tight_loop(project, store):
    for number in range(3):
        project.annotate(f"Text {number}.")
    record_run(project, "failed", detail="No space left.")
    assert cause(project) is not None
    assert not is_due(store, project.stored)
