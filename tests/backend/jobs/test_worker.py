"""When the worker starts a training. tests/deployment runs whole workers."""

import subprocess
import sys
from datetime import timedelta

import pytest

from backend.domain.clock import now
from backend.jobs import children, worker
from backend.loop import projects
from tests.backend.requests import FakeProject


class Schedule:
    """A worker on a clock that moves between any two readings, whose trainings end at once with `status`."""

    def __init__(self, store, monkeypatch):
        self.time, self.status, self.started = now(), 0, []
        monkeypatch.setattr(worker, "now", self._now)
        monkeypatch.setattr(children, "spawn", self._spawn)
        self._worker = worker.Worker(store)

    def look(self, *, after):
        """The commands that the worker starts when it looks, so many seconds after it last did."""
        self.time += timedelta(seconds=after)
        self.started = []
        self._worker._start_training()
        return self.started

    def _now(self):
        self.time += timedelta(microseconds=1)
        return self.time

    def _spawn(self, settings, *arguments):
        self.started.append(arguments)
        child = subprocess.Popen([sys.executable, "-c", f"raise SystemExit({self.status})"])
        child.wait()
        return child


@pytest.fixture
def schedule(project, store, monkeypatch):
    project.setup()
    made = Schedule(store, monkeypatch)
    projects.request_training(store, project.stored)
    made.time = project.stored.training_requested_at
    return made


@pytest.fixture
def training(project, schedule):
    return [("run-training", str(project.stored.id))]


def test_requested_training_starts_at_the_first_look_after_a_second(schedule, training):
    assert [schedule.look(after=0.5), schedule.look(after=1)] == [[], training]


def test_training_that_fails_before_it_is_recorded_is_tried_again_after_a_rest(schedule, training):
    schedule.status = 1
    assert [schedule.look(after=seconds) for seconds in (2, 2, 19, 2)] == [training, [], [], training]


def test_after_a_sleep_the_holders_of_leases_get_time_to_renew_them(schedule, training):
    assert [schedule.look(after=seconds) for seconds in (3600, 14, 2)] == [[], [], training]


def test_projects_that_are_always_due_take_turns(client, store, project, schedule):
    others = [FakeProject(client, store, id=id) for id in (2, 3)]
    for other in others:
        other.setup()
        projects.request_training(store, other.stored)
    schedule.time = now()
    turns = [[("run-training", str(each.stored.id))] for each in (project, *others)]
    assert [schedule.look(after=2) for _ in range(6)] == 2 * turns


def test_idle_project_is_looked_into_once_a_minute_and_at_once_when_it_changes(project, store, monkeypatch):
    project.setup()
    schedule, looks = Schedule(store, monkeypatch), []
    monkeypatch.setattr(worker.training, "is_due", lambda *_: looks.append(schedule.time.second))
    schedule.time = schedule.time.replace(second=0)
    schedule._worker = worker.Worker(store)
    for step in range(12):
        if step == 2:
            project.annotate("She had gout.", ("gout", "Disease"))
        if step == 3:
            projects.configure(store, project.stored, {"retrain_after": 7})
        schedule.look(after=10)
    assert looks == [10, 30, 40, 0, 0]
