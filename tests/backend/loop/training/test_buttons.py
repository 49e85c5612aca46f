"""Train now, Promote and Roll back mean what they say."""

import pytest

from backend.jobs.training import is_due, run_scheduled
from backend.loop.training.due import outlook
from backend.loop.versions import lifecycle
from backend.reports.models.versions import list_versions
from tests.backend.genes import annotate_genes, gene_sentences
from tests.backend.requests import FakeProject, region
from tests.backend.trainings import project_that_skips_learning, train


@pytest.fixture
def project(client, store, starter, monkeypatch):
    return project_that_skips_learning(client, store, starter, monkeypatch)


def serving(project):
    [found] = [v.version for v in list_versions(project.store, project.stored) if v.state == "serving"]
    return found


def press_train_now(project):
    assert project.client.post("/projects/1/train").status_code == 303
    run_scheduled(project.store, project.stored.id)
    assert not is_due(project.store, project.stored)
    return outlook(project.store, project.stored).last_run


@pytest.mark.parametrize("button", ["roll back", "promote"])
@pytest.mark.postgresql
def test_choice_made_during_a_training_stays_when_it_ends(project, store, button):
    first, _ = train(project).version, train(project, again=True)
    annotate_genes(project, 1, start=100)

    def choose():
        if button == "promote":
            return lifecycle.promote(store, project.stored, first)
        return lifecycle.roll_back(store, project.stored)

    outcome = train(project, meanwhile=choose)
    assert (outcome.outcome, serving(project)) == ("rejected", first)
    assert f"{first} was chosen by hand" in outcome.detail
    assert (press_train_now(project).outcome, serving(project)) == ("not-due", first)
    annotate_genes(project, 1, start=200)
    assert press_train_now(project).version == serving(project) != first


def test_train_now_promotes_nothing_until_there_is_something_new_to_learn(project):
    [(text, [mark, *_])] = gene_sentences(1, start=100)
    task = project.add(text)
    annotation = project.submit(task, [region(text, *mark)])
    version = press_train_now(project).version
    for nothing_new in (
        lambda: None,
        lambda: annotate_genes(project, 1, held_out=True),
        lambda: project.submit(task, [region(text, *mark)], id=annotation, action="ANNOTATION_UPDATED"),
    ):
        nothing_new()
        run = press_train_now(project)
        assert (run.outcome, serving(project)) == ("not-due", version)
        assert "no new correction" in run.detail
    project.delete(annotation)
    assert press_train_now(project).outcome == "promoted"


@pytest.mark.postgresql
def test_refused_project_says_why_it_cannot_be_trained(client, store):
    project = FakeProject(client, store, config='<View><Text name="text" value="$text"/></View>')
    assert project.setup().status_code == 422
    cause = project.stored.problems["config"][:20]
    refused = client.post("/projects/1/train")
    assert (refused.status_code, project.stored.training_requested_at) == (409, None)
    assert "cannot be trained" in refused.text
    assert "cannot be trained" in client.get("/projects/1/models").text

    project.send(project.event("START_TRAINING"))
    assert is_due(store, project.stored)
    run_scheduled(store, project.stored.id)
    assert not is_due(store, project.stored)
    assert cause in outlook(store, project.stored).last_run.detail
