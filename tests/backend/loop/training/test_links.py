"""A corrected link, which only term memory keeps: at once, after a training, once taken back, and in an export."""

from dataclasses import replace

import pytest

import model
from backend.domain.clock import now
from backend.domain.provenance import DERIVED, UNRESOLVED
from backend.domain.revisions import Revision
from backend.domain.tasks import Task
from backend.library.dictionaries import import_dictionary
from backend.loop.gold.held_out import is_held_out
from backend.loop.intake.recording import Submission, record
from backend.loop.sharing.importing import import_model
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions import lifecycle
from backend.loop.versions.models import Models, open_model
from corpora import Document, Span
from corpora.document import text_hash
from corpora.vocabularies.dictionary import Concept, Dictionary
from model.linking import learn_links
from tests.backend.trainings import train

GOUT, ASTHMA = "MESH:D006073", "MESH:D001249"


@pytest.fixture(autouse=True)
def _links_alone(project, monkeypatch):
    """A training keeps its parent's network, which takes no time."""

    def train(documents, *, parent, corrections, **_):
        card = replace(parent.card, trained_on=frozenset(text_hash(d.text) for d in corrections))
        linker = learn_links(parent.linker, labels=card.labels, corrections=corrections)
        return parent.with_spans(card=card).with_linker(linker)

    monkeypatch.setattr(model, "train", train, raising=False)
    project.setup()


def submit(project, number, word, *concepts, **provenance):
    text = next(t for n in range(99) if not is_held_out(text_hash(t := f"{word} in ward {n}.")))
    span = Span(0, len(word), "Disease", concepts=concepts, provenance=provenance)
    revision = Revision(number, number, "reviewed", now(), Document(text, spans=(span,), labels=("Disease",)))
    record(
        project.store,
        project.stored,
        [Submission(revision, Task(number, Document(text), ""), [], concepts_editable=True)],
    )


def linked(project, word):
    pipeline = SuggestionService(project.store).pipeline(project.stored)
    return pipeline.link(Document(word, spans=(Span(0, len(word), "Disease"),))).spans[0].concepts


def alone(tagger, word):
    return tagger.linker.link(word, [Span(0, len(word), "Disease")])[0].concepts


@pytest.mark.slow
def test_typed_names_teach_but_carried_ids_and_slips_do_not(project, store):
    import_dictionary(store, Dictionary("joints", "Disease", (Concept("gout", GOUT),)), public=True)
    submit(project, 1, "Zorblat", GOUT, **{DERIVED: {GOUT: "name"}})
    submit(project, 2, "Quexmir", GOUT, **{DERIVED: {GOUT: "repeat"}})
    submit(project, 3, "Vrellux", GOUT, **{UNRESOLVED: ["D00650"]})
    submit(project, 4, "Plonqua", "D00650")
    taught = open_model(store, train(project).version)
    assert [alone(taught, word) for word in ("Zorblat", "Quexmir", "Vrellux", "Plonqua")] == [
        (GOUT,),
        (),
        (),
        (),
    ]


@pytest.mark.slow
def test_link_holds_for_other_wordings_until_it_is_edited_or_deleted(project):
    submit(project, 1, "Zorblat of the quexmir", GOUT)
    assert linked(project, "quexmir zorblats") == (GOUT,)
    train(project)
    assert linked(project, "quexmir zorblats") == (GOUT,)
    submit(project, 1, "Zorblat of the quexmir", ASTHMA)
    assert linked(project, "quexmir zorblats") == (ASTHMA,)
    project.delete(1)
    assert linked(project, "quexmir zorblats") == linked(project, "Zorblat of the quexmir") == ()


@pytest.mark.slow
def test_stored_model_has_no_link_and_takes_those_that_stand_when_it_leaves_its_project(project, store):
    submit(project, 1, "Zorblat", GOUT)
    submit(project, 2, "Quexmir", GOUT)
    version = train(project).version
    project.delete(2)
    submit(project, 3, "Vrellux", GOUT)
    assert alone(Models(store).open(version), "Zorblat") == ()
    leaving = open_model(store, version)
    assert [alone(leaving, word) for word in ("Zorblat", "Quexmir", "Vrellux")] == [(GOUT,), (), ()]


@pytest.mark.slow
def test_imported_folders_links_hold_in_a_project_until_it_is_rolled_back(project, store, starter, tmp_path):
    taught = Document("Zorblat", spans=(Span(0, 7, "Disease", concepts=(GOUT,)),))
    starter.with_linker(learn_links(labels=["Disease"], corrections=[taught])).save(tmp_path / "model")
    import_model(store, tmp_path / "model", project.stored)
    assert linked(project, "Zorblat") == (GOUT,)
    lifecycle.roll_back(store, project.stored)
    assert linked(project, "Zorblat") == ()
