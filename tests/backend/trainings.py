"""Trainings that take no time, for tests of what goes on around them."""

import model
from backend.domain.runs import TrainingOptions
from backend.jobs.training import train_project


def skip_learning(monkeypatch, result):
    """Every training gives this model. The list fills with each one's arguments."""
    calls = []

    def train(documents, **arguments):
        calls.append(arguments)
        return result

    monkeypatch.setattr(model, "train", train, raising=False)
    return calls


def train(project, *, if_due=False, meanwhile=None, **options):
    """`meanwhile` is called once, between the training and the gate."""

    def progress(step, *_):
        if meanwhile and step == "Checking the candidate":
            meanwhile()

    chosen = TrainingOptions(**options)
    return train_project(project.store, project.stored, chosen, if_due=if_due, progress=progress)
