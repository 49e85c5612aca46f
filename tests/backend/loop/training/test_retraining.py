import pytest

from backend.domain.learning.runs import TrainingOptions
from backend.jobs.leases import holding
from backend.library.corpora import import_corpus
from backend.loop import projects
from backend.loop.memory.term_memory import TermMemory
from backend.loop.suggesters.pipeline import pipeline_for
from backend.loop.training import base_models, gate
from backend.loop.training.due import outlook
from backend.loop.versions import lifecycle
from backend.loop.versions.models import open_model
from backend.reports.models.versions import list_versions
from backend.store import leases
from backend.web import create_app
from corpora import Document, Span
from corpora.document import text_hash
from corpora.errors import UserError
from model.card import starter_version
from tests.backend.genes import annotate_genes, gene_sentences
from tests.backend.requests import FakeProject, config_with
from tests.backend.trainings import train

UNSEEN = "The KWP9001 gene was sequenced in family 2."
TINY = {"epochs": "6", "units": "24", "character_units": "24"}


@pytest.fixture
def project(client, store):
    return FakeProject(client, store, config=config_with("Disease", "Locus"))


def documents(sentences, **fields):
    return [
        Document(
            text,
            spans=tuple(Span(text.index(w), text.index(w) + len(w), label) for w, label in marks),
            **fields,
        )
        for text, marks in sentences
    ]


def test_update_teaches_a_new_label_and_is_served_without_a_restart_and_after_one(project, store):
    annotate_genes(project, 30)
    held_out = gene_sentences(12, held_out=True)
    annotate_genes(project, 12, held_out=True)
    assert project.suggested(UNSEEN) == []

    outcome = train(project)

    assert (outcome.outcome, outcome.kind, outcome.figures["basis"]) == ("promoted", "update", "held-out")
    # Term memory knows every held-out gene, so a gate that let it see them would score the starter perfectly.
    assert outcome.figures["serving"]["recall"] < 0.5 < outcome.figures["candidate"]["recall"]
    assert project.suggested(UNSEEN) == [("KWP9001", "Locus")]
    assert ("breast cancer", "Disease") in project.suggested("Women with breast cancer were studied.")
    restarted = FakeProject(create_app(store).test_client(), store, config=project.config)
    assert restarted.setup().json["model_version"] == outcome.version
    assert open_model(store, outcome.version).card.trained_on.isdisjoint(text_hash(t) for t, _ in held_out)
    assert FakeProject(project.client, store, id=2, config=project.config).suggested(UNSEEN) == []


@pytest.mark.slow
def test_candidate_that_is_worse_on_held_out_documents_is_rejected(project, store):
    for text, _ in gene_sentences(30):
        project.annotate(text, (text.split()[0], "Locus"), (text.split()[-2], "Disease"))
    projects.configure(store, project.stored, {"no_memory": "Locus, Disease"})
    annotate_genes(project, 12, held_out=True)
    outcome = train(project)
    assert outcome.outcome == "rejected"
    assert project.setup().json["model_version"] == starter_version()
    [decision] = list_versions(store, project.stored)[-1].decisions
    assert decision.figures["candidate"]["f1"] < decision.figures["serving"]["f1"]


def test_fallback_rejects_a_candidate_that_did_not_learn_its_own_corrections(project, store, suggester):
    project.setup()
    serving, empty = suggester.pipeline(project.stored), pipeline_for(store, project.stored, "none", None)
    given = {"held_out": [], "corrections": documents(gene_sentences(6)), "rulings": TermMemory()}
    given["trust"] = "it was asked for"
    assert not gate.judge(serving, empty, **given).passed
    assert gate.judge(empty, serving, **given).passed


@pytest.mark.slow
def test_handful_of_corrections_is_enough_and_a_rollback_is_not_undone(project, store):
    project.setup({"retrain_after": 3, "schedule": "* * * * *"})
    annotate_genes(project, 2)
    projects.configure(store, project.stored, {"schedule": "off"})
    assert train(project, if_due=True).outcome == "not-due"
    annotate_genes(project, 2, start=50)
    outcome = train(project, if_due=True)
    assert (outcome.outcome, outcome.figures["basis"]) == ("promoted", "fallback")

    lifecycle.roll_back(store, project.stored)
    assert train(project, if_due=True).outcome == "not-due"
    assert project.setup().json["model_version"] == starter_version()
    with pytest.raises(UserError, match="no earlier model"):
        lifecycle.roll_back(store, project.stored)

    lifecycle.promote(store, project.stored, outcome.version)
    assert project.predict(project.add(UNSEEN))["model_version"] == outcome.version
    other = FakeProject(project.client, store, id=2)
    other.setup()
    with pytest.raises(UserError, match="another project"):
        lifecycle.promote(store, other.stored, outcome.version)


def test_nothing_to_learn_is_no_failure(project):
    annotate_genes(project, 1, held_out=True)
    outcome = train(project)
    assert outcome.outcome == "not-due"
    assert "held out" in outcome.detail


def test_second_training_of_a_project_is_busy(project, store):
    project.setup()
    with holding(store, leases.training(project.stored.id)):
        assert train(project).outcome == "busy"


def test_failure_is_recorded_and_leaves_the_serving_model(project, store):
    annotate_genes(project, 3)
    with pytest.raises(UserError, match="no_such_key"):
        train(project, overrides={"no_such_key": "1"})
    assert outlook(store, project.stored).last_run.outcome == "failed"
    assert outlook(store, project.stored).new_corrections == 3
    assert project.setup().json["model_version"] == starter_version()


@pytest.mark.slow
def test_full_retraining_uses_linked_corpora_under_the_projects_map(client, store):
    project = FakeProject(client, store, config=config_with("Site"))
    in_test = gene_sentences(1, start=700)
    corpus = documents(gene_sentences(60, start=100), split="train") + documents(in_test, split="test")
    import_corpus(store, "genes", corpus)
    project.setup({"map": "Site=locus", "corpus": "genes", "set": TINY})
    corrected = gene_sentences(3) + in_test
    for text, marks in corrected:
        project.annotate(text, (marks[0][0], "Site"))

    outcome = train(project, if_due=True)

    assert (outcome.outcome, outcome.kind) == ("promoted", "full")
    assert project.suggested(UNSEEN) == [("KWP9001", "Site")]
    card = open_model(store, outcome.version).card
    assert "Site" not in card.labels
    assert [text_hash(text) in card.trained_on for text, _ in corrected] == [True, True, True, False]
    assert train(project, if_due=True).outcome == "not-due"


@pytest.mark.slow
def test_project_in_another_language_starts_empty_and_learns(client, store):
    project = FakeProject(client, store, config=config_with("Locus"))
    assert project.setup({"language": "ES", "set": TINY | {"epochs": "25"}}).json["model_version"] == "none"
    assert project.suggested("Pacientes con asthma.") == []
    for text, marks in gene_sentences(40):
        project.annotate(text, marks[0])
    outcome = train(project)
    assert open_model(store, outcome.version).card.language == "es"
    assert project.suggested(UNSEEN) == [("KWP9001", "Locus")]


@pytest.mark.slow
def test_base_model_goes_to_new_projects_with_its_labels_only(client, store, project):
    project.setup()
    import_corpus(store, "genes", documents(gene_sentences(60)))
    outcome = base_models.adopt(
        store, base_models.train_base(store, ["genes"], TrainingOptions(overrides=TINY)), ["genes"]
    )
    genes = FakeProject(client, store, id=2, config=project.config)
    chemicals = FakeProject(client, store, id=3)
    served = [one.setup().json["model_version"] for one in (project, genes, chemicals)]
    assert served == [starter_version(), outcome.version, starter_version()]
    lifecycle.roll_back(store, None)
    assert (
        FakeProject(client, store, id=4, config=project.config).setup().json["model_version"]
        == starter_version()
    )
