"""Attached by hand, Label Studio asks about a task again only under a version that the task lacks."""

import pytest

from backend.loop import projects
from backend.loop.memory.rulings import block, reset
from backend.loop.versions.models import full_version
from tests.backend.requests import config_with, marked

TEXT = "Patients given aspirin developed asthma."


class Stream:
    """The labelling stream's handling of one task's stored predictions."""

    def __init__(self, project, text):
        self.project, self.task, self.stored = project, project.add(text), {}

    def open(self):
        version = self.project.setup().json["model_version"]
        if version not in self.stored:
            prediction = self.project.predict(self.task)
            self.stored[prediction["model_version"]] = prediction
        return [words for words, _ in marked(self.stored[version]["result"])]


@pytest.fixture
def served(project):
    stream = Stream(project, TEXT)
    assert stream.open() == ["aspirin", "asthma"]
    return stream


@pytest.mark.parametrize(
    ("settings", "shown"),
    [({"threshold": 1}, []), ({"label_map": {"Disease": "Locus"}}, ["aspirin"])],
)
def test_served_task_follows_a_setting(served, project, store, settings, shown):
    projects.configure(store, project.stored, settings)
    assert served.open() == shown


def test_served_task_follows_the_config(served, project):
    project.config = config_with("Disease")
    assert served.open() == ["asthma"]


def test_served_task_follows_a_lesson_and_its_undoing(served, project):
    annotation = project.annotate("Two patients.", ("patients", "Disease"))
    assert served.open() == ["Patients", "aspirin", "asthma"]
    project.delete(annotation)
    assert served.open() == ["aspirin", "asthma"]
    assert len(served.stored) == 3


def test_served_task_follows_a_ruling(served, project, store, client):
    block(store, project.stored, "asthma")
    assert served.open() == ["aspirin"]
    reset(store, project.stored, "asthma")
    assert served.open() == ["aspirin", "asthma"]
    plain, *_, last = served.stored
    assert last == f"{plain}+2"
    assert full_version(store, last) == plain
    assert {plain, last} <= set(client.get("/versions").json["versions"])


def test_version_stays_plain_while_no_waiting_task_is_affected(served, project, store):
    project.correct("The room had gout.", add=[("room", "Disease")])
    project.correct("She had asthma.")
    projects.configure(store, project.stored, {"retrain_after": 7})
    served.open()
    assert len(served.stored) == 1


def test_version_stays_plain_when_settings_change_before_any_task_is_served(project):
    assert project.setup().json == project.setup({"threshold": 0.5}).json
