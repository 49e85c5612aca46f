from datetime import timedelta

import pytest

from backend.domain.clock import now
from backend.library.corpora import import_corpus
from backend.library.dictionaries import import_dictionary
from backend.loop import projects
from backend.loop.training.due import outlook
from backend.loop.training.sources import corpus_documents, linked
from backend.store import projects as rows
from corpora import Document, Span
from corpora.vocabularies.dictionary import Concept, Dictionary
from tests.backend.requests import FakeProject, config_with

KNOWN = ("Chemical", "Disease")


@pytest.fixture
def project(client, store):
    project = FakeProject(client, store, config=config_with("Disease", "Locus"))
    project.setup()
    return project


def fetch(store, name, *labels):
    spans = tuple(Span(0, 4, label) for label in labels)
    import_corpus(store, name, [Document(f"Gout in {name}.", spans=spans)], public=True)


def change(project, **values):
    with project.store.write() as session:
        rows.change(session, project.stored.id, **values)


def mark_trained(project):
    change(project, trained_inputs=linked(project.store, project.stored, KNOWN).digests)


def tomorrow(store, project):
    found = outlook(store, project, at=now() + timedelta(days=1, minutes=1))
    return found.cause, found.kind


def test_corpus_with_bioreds_names_trains_the_head_that_the_model_has(client, store):
    project = FakeProject(client, store, config=config_with("ChemicalEntity"))
    project.setup()
    fetch(store, "own", "ChemicalEntity")
    projects.configure(store, project.stored, {"corpora": "own"})
    sources = linked(store, project.stored, KNOWN)
    assert (sources.heads, sources.corpus_heads) == ({"ChemicalEntity": "Chemical"}, {"Chemical"})


def test_fetching_retrains_only_for_a_label_that_the_model_lacks_and_only_once(project, store):
    mark_trained(project)
    fetch(store, "ncbi", "Disease")
    import_dictionary(store, Dictionary("medic", "Disease", (Concept("gout", "OWN:1"),)), public=True)
    assert tomorrow(store, project.stored) == (None, "update")
    fetch(store, "loci", "Locus")
    assert tomorrow(store, project.stored) == ("new labels in the linked corpora", "full")
    mark_trained(project)
    fetch(store, "bc5cdr", "Disease")
    assert tomorrow(store, project.stored) == (None, "update")


def test_unlinking_the_public_corpora_calls_for_a_full_retraining(project, store):
    fetch(store, "ncbi", "Disease")
    mark_trained(project)
    projects.configure(store, project.stored, {"corpora": "none"})
    assert tomorrow(store, project.stored) == ("schedule", "full")


def test_update_learns_no_label_that_only_a_public_corpus_has(project, store):
    fetch(store, "biored", "Disease", "Cell")
    sources = linked(store, project.stored, KNOWN)
    update, full = (corpus_documents(store, sources, parent_labels=p)["biored"][0] for p in (KNOWN, None))
    assert (set(update.labels), set(full.labels)) == ({"Disease"}, {"Disease", "Cell"})
