"""What a training teaches the linker, and takes back."""

from dataclasses import replace

import pytest

import model
from backend.domain.clock import now
from backend.domain.provenance import DERIVED, UNRESOLVED
from backend.domain.revisions import Revision
from backend.domain.tasks import Task
from backend.library.dictionaries import import_dictionary
from backend.loop.corrections.held_out import is_held_out
from backend.loop.corrections.recording import Submission, record
from backend.loop.training import gate
from backend.loop.versions.models import Models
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
    record(project.store, project.stored, [Submission(revision, Task(number, Document(text), ""), [])])


def linked(project, word):
    linker = Models(project.store).serve(project.stored).tagger.linker
    return linker.link(word, [Span(0, len(word), "Disease")])[0].concepts


def test_typed_names_teach_but_carried_ids_and_slips_do_not(project, store):
    import_dictionary(store, Dictionary("joints", "Disease", (Concept("gout", GOUT),)), public=True)
    submit(project, 1, "Zorblat", GOUT, **{DERIVED: {GOUT: "name"}})
    submit(project, 2, "Quexmir", GOUT, **{DERIVED: {GOUT: "repeat"}})
    submit(project, 3, "Vrellux", GOUT, **{UNRESOLVED: ["D00650"]})
    submit(project, 4, "Plonqua", "D00650")
    train(project)
    assert [linked(project, word) for word in ("Zorblat", "Quexmir", "Vrellux", "Plonqua")] == [
        (GOUT,),
        (),
        (),
        (),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("gate_passes", [True, False])
def test_edited_or_deleted_link_is_gone_after_the_next_training(project, monkeypatch, gate_passes):
    submit(project, 1, "Zorblat", GOUT)
    submit(project, 2, "Quexmir", GOUT)
    train(project)
    monkeypatch.setattr(gate, "judge", lambda *_, **__: gate.Judgement(gate_passes, "", {}))
    submit(project, 1, "Zorblat", ASTHMA)
    project.delete(2)
    train(project)
    assert (linked(project, "Zorblat"), linked(project, "Quexmir")) == ((ASTHMA,), ())
    project.delete(1)
    assert train(project).outcome == "not-due"
    assert linked(project, "Zorblat") == ()
