"""Trainings that take no time, for tests of what goes on around them."""

import model
from backend.domain.learning.runs import TrainingOptions
from backend.jobs.training import train_project
from backend.loop.versions import lifecycle, models
from model.card import Card
from tests.backend.genes import annotate_genes
from tests.backend.requests import FakeProject, config_with


def skip_learning(monkeypatch, result):
    """Every training gives this model, of which only the card is stored. The list fills with each one's arguments."""
    calls = []

    def train(documents, **arguments):
        calls.append(arguments)
        return result

    def save_card(store, tagger, folder, version):
        folder.mkdir()
        (folder / "weights").touch()  # A card that names no file is taken for damaged.
        tagger.card.write(folder)

    def recall(store, folder, load=models._load):
        return result if Card.read(folder).id == result.card.id else load(store, folder)

    monkeypatch.setattr(model, "train", train, raising=False)
    monkeypatch.setattr(lifecycle, "save_sharing", save_card)
    monkeypatch.setattr(models, "_load", recall)
    return calls


def project_that_skips_learning(client, store, starter, monkeypatch):
    """With a label that the starter lacks, and one correction."""
    skip_learning(monkeypatch, starter)
    project = FakeProject(client, store, config=config_with("Disease", "Locus"))
    annotate_genes(project, 1)
    return project


def train(project, *, if_due=False, meanwhile=None, **options):
    """`meanwhile` is called once, between the training and the gate."""

    def progress(step, *_):
        if meanwhile and step == "Checking the candidate":
            meanwhile()

    chosen = TrainingOptions(**options)
    return train_project(project.store, project.stored, chosen, if_due=if_due, progress=progress)
