"""Dictionaries, and the concepts that suggestions carry, through submissions and the next suggestion."""

from dataclasses import replace

import pytest

from backend.domain.learning.versions import ModelVersion
from backend.library.dictionaries import import_dictionary
from backend.loop import projects
from backend.loop.memory.rulings import block, pin, reset
from backend.loop.suggesters.dictionaries import ENOUGH_MENTIONS, learned_heads
from backend.store.training import registry
from corpora import Document, Span
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept, Dictionary
from model import Tagger
from model.linking import learn_links
from tests.backend.requests import CONCEPTS, FakeProject, box, config_with, region

ASTHMA, BRONCHITIS, GOUT = "MESH:D001249", "MESH:D001991", "MESH:D006073"
SIGNS = (
    Concept("Sign", "SG:0001"),
    Concept("Limb sign", "SG:0002", parents=("SG:0001",)),
    Concept("Broad thumb", "SG:0003", parents=("SG:0002",), retired_ids=("SG:0009",)),
    Concept("Broad toe", "SG:0004", parents=("SG:0002",)),
    Concept("Long sleeve", "SG:0005", parents=("SG:0001",)),
    Concept("Asthma", "SG:0006", parents=("SG:0001",)),
)
FINDINGS = "The artist drew broad thumbs. She also drew long sleeves."


def linked(suggester, project, text):
    [document] = suggester.pipeline(project.stored).suggest([Document(text)])
    return {text[span.start : span.end]: span for span in document.spans}


def ids(suggester, project, text):
    return {words: span.concepts for words, span in linked(suggester, project, text).items()}


def relink(project, text, *lines):
    """Submit a task's one suggested span with these lines in its concept box."""
    task = project.add(text)
    [span] = (item for item in project.predict(task)["result"] if item["type"] == "labels")
    return project.submit(task, [span, *([box(span, *lines)] if lines else [])], parent_prediction=task)


@pytest.fixture
def diseases(client, store):
    project = FakeProject(client, store, config=config_with("Disease", extra=CONCEPTS))
    project.setup()
    return project


@pytest.fixture
def signs(client, store):
    import_dictionary(store, Dictionary("signs", "Sign", SIGNS))
    project = FakeProject(client, store, config=config_with("Sign", "Disease", extra=CONCEPTS))
    project.setup({"vocabularies": {"Sign": ["signs"]}})
    return project


def test_dictionary_suggests_with_ids_and_candidates_before_any_training(signs, suggester):
    found = linked(suggester, signs, FINDINGS)
    assert ids(suggester, signs, FINDINGS) == {"broad thumbs": ("SG:0003",), "long sleeves": ("SG:0005",)}
    assert [candidate.name for candidate in found["broad thumbs"].candidates][:1] == ["Broad thumb"]


def test_served_task_follows_a_dictionary_that_is_limited_to_a_branch(signs, store):
    task, version = signs.add(FINDINGS), signs.setup({"vocabularies": {"Sign": ["signs"]}}).json
    signs.predict(task)
    assert signs.setup({"vocabularies": {"Sign": ["signs/SG:0002"]}}).json != version
    assert {item["value"]["start"] for item in signs.predict(task)["result"]} == {FINDINGS.index("broad")}


def test_dictionary_yields_to_the_network_and_to_term_memory(signs):
    signs.correct(FINDINGS, remove=["long sleeves"])
    assert signs.suggested("He drew long sleeves. He drew a broad toe. He has asthma.") == [
        ("broad toe", "Sign"),
        ("asthma", "Disease"),
    ]


def test_dictionary_links_but_does_not_flood_a_label_that_the_network_knows(diseases, store, suggester):
    own = (Concept("Patient", "OWN:0001"), Concept("Asthma", "OWN:0002"))
    import_dictionary(store, Dictionary("own", "Disease", own))
    projects.configure(store, diseases.stored, {"vocabularies": {"Disease": ["own"]}})
    found = linked(suggester, diseases, "The patient developed asthma and then gout.")
    assert {words: span.concepts for words, span in found.items()} == {"asthma": ("OWN:0002",), "gout": ()}
    assert not [c for span in found.values() for c in span.candidates if not c.id.startswith("OWN:")]


@pytest.mark.parametrize(("mentions", "own"), [(ENOUGH_MENTIONS - 1, set()), (ENOUGH_MENTIONS, {"Sign"})])
def test_update_keeps_its_parents_labels_learned_and_adds_those_it_saw_enough_of(
    signs, store, suggester, starter, mentions, own
):
    data = {"sources": {"corrections": {"spans": {"Sign": mentions, "Disease": 3}}}}
    card = replace(starter.card, labels=(*starter.card.labels, "Sign"), data=data)
    parent = suggester.pipeline(signs.stored).settings.version
    with store.write() as session:
        registry.add(
            session, ModelVersion("v1-update", signs.stored.id, parent, "en", "default", card.labels)
        )
        assert learned_heads(session, "v1-update", card) == {*starter.card.labels, *own}


def test_pinned_words_get_their_concept_by_name_or_retired_id(signs, store, suggester):
    pin(store, signs.stored, "paddle digit", "Sign", "broad toes")
    pin(store, signs.stored, "spade digit", "sign", "sg:0009")
    found = linked(suggester, signs, "A paddle digit and a spade digit.")
    assert [(span.concepts, span.candidates[0].name) for span in found.values()] == [
        (("SG:0004",), "Broad toe"),
        (("SG:0003",), "Broad thumb"),
    ]


def test_slip_cannot_be_pinned(signs, store):
    with pytest.raises(UserError, match=r"nearest are: SG:000\d \(Broad"):
        pin(store, signs.stored, "paddle digit", "Sign", "broad")


def test_span_that_memory_adds_is_linked(signs, suggester):
    signs.annotate("A thumb, broad.", ("thumb, broad", "Sign"))
    [span] = linked(suggester, signs, "His thumb, broad as it was.").values()
    assert span.candidates[0].id == "SG:0003"


def test_chosen_concept_leads_the_candidates_until_its_annotation_is_deleted(diseases, suggester):
    annotation = relink(diseases, "He has asthma.", BRONCHITIS)
    [span] = linked(suggester, diseases, "She has asthma.").values()
    assert (span.concepts, span.candidates[0].name.lower()) == ((BRONCHITIS,), "bronchitis")
    assert ASTHMA in [candidate.id for candidate in span.candidates]
    diseases.delete(annotation)
    assert ids(suggester, diseases, "She has asthma.") == {"asthma": (ASTHMA,)}


@pytest.mark.parametrize(
    ("typed", "next_time"),
    [(["D00650"], (ASTHMA,)), (["ask the lead"], (ASTHMA,)), (["bronchitis"], (BRONCHITIS,)), ([], ())],
    ids=["slip", "note", "name", "cleared"],
)
def test_what_a_concept_box_teaches(diseases, suggester, typed, next_time):
    relink(diseases, "He has asthma.", *typed)
    [span] = linked(suggester, diseases, "She has asthma.").values()
    assert span.concepts == next_time
    assert span.candidates


def test_id_that_was_carried_to_a_short_form_teaches_nothing(diseases, suggester):
    text = "Zeta fog (ZF) is rare."
    long, short = (region(text, words, "Disease") for words in ("Zeta fog", "ZF"))
    diseases.submit(diseases.add(text), [long, box(long, GOUT), short])
    assert [span.concepts for span in diseases.exported()[0].spans] == [(GOUT,), (GOUT,)]
    assert GOUT not in ids(suggester, diseases, "She had ZF.")["ZF"]
    assert ids(suggester, diseases, text) == {"Zeta fog": (GOUT,), "ZF": (GOUT,)}


def test_short_form_does_not_carry_its_concept_to_another_meaning(diseases, suggester):
    text = "Zeta acidosis (AS) is rare."
    short = region(text, "AS", "Disease")
    diseases.submit(diseases.add(text), [short, box(short, GOUT)])
    found = ids(suggester, diseases, "Patients with aortic stenosis (AS) were studied.")
    assert GOUT not in found["AS"]
    assert ids(suggester, diseases, "She had AS.") == {"AS": (GOUT,)}


def test_blocked_concept_is_not_even_offered_for_its_term(diseases, store, suggester):
    block(store, diseases.stored, "asthma", concept="d001249")
    [span] = linked(suggester, diseases, "She has asthma.").values()
    assert ASTHMA not in (*span.concepts, *(candidate.id for candidate in span.candidates))
    reset(store, diseases.stored, "asthma")
    assert ids(suggester, diseases, "She has asthma.") == {"asthma": (ASTHMA,)}


def test_deleting_an_annotation_takes_back_a_link_that_the_model_was_trained_on(diseases, suggester, starter):
    annotation = relink(diseases, "He has asthma.", GOUT)
    corrected = Document("He has asthma.", spans=(Span(7, 13, "Disease", concepts=(GOUT,)),))
    linker = learn_links(
        starter.linker, labels=["Disease"], documents=[], corrections=[corrected], dictionaries=[]
    )
    trained = Tagger(starter.spans).with_linker(linker)
    assert next(trained.predict([corrected])).document.spans[0].concepts == (GOUT,)
    diseases.delete(annotation)
    [document] = replace(suggester.pipeline(diseases.stored), tagger=trained).suggest([corrected])
    assert document.spans[0].concepts == (ASTHMA,)


def test_correction_is_followed_without_running_the_network(diseases, store, starter, monkeypatch):
    task = diseases.add("The room had asthma.")
    diseases.predict(task)
    diseases.annotate("A room.", ("room", "Disease"))
    monkeypatch.setattr(type(starter.network()), "tag", None)
    assert {item["value"]["start"] for item in diseases.predict(task)["result"]} == {4, 13}
