from dataclasses import replace

import pytest

from corpora import Document, Span
from corpora.document import text_hash
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept, Dictionary
from model import train
from model.inputs import dictionaries as names
from tests.model.invented import NAMES, annotated, corpus, f1, marked, small


def test_a_source_that_does_not_mark_a_label_does_not_unteach_it(pooled):
    assert pooled.labels == ("Chemical", "Disease")
    assert f1(pooled, corpus(20, "Disease", "Chemical", seed=9)) > 0.95


def test_the_same_seed_gives_the_same_model():
    first, again, other = (
        train(corpus(6, "Disease"), recipe=small(epochs=1), seed=seed) for seed in (1, 1, 2)
    )
    assert first.card == again.card
    assert first.card.id != other.card.id


@pytest.mark.slow
def test_the_default_recipe_learns_from_a_handful_of_documents():
    documents = corpus(4, "Gene")
    assert f1(train([], corrections=documents), documents) == 1


def test_a_model_trained_from_nothing_reads_text_from_a_pdf_and_in_capitals(pooled):
    assert marked(pooled, "Patients with renal fail\xadure were given as-\npirin.") == [
        *(("renal fail\xadure", "Disease"), ("as-\npirin", "Chemical"))
    ]
    assert marked(pooled, "PATIENTS WITH GOUT WERE GIVEN LITHIUM.") == [
        ("GOUT", "Disease"),
        ("LITHIUM", "Chemical"),
    ]


def test_test_and_excluded_texts_are_kept_out_even_when_another_source_has_them():
    documents = corpus(6, "Disease")
    copy = replace(documents[0], text=documents[0].text.upper(), split="test")
    barred = {text_hash(documents[1].text)}
    tagger = train(
        {"a": documents, "b": [copy]}, corrections=documents[:2], exclude=barred, recipe=small(epochs=1)
    )
    assert tagger.card.trained_on == {text_hash(document.text) for document in documents[2:]}


def test_documents_that_select_the_epoch_are_not_trained_on():
    learned, dev = corpus(12, "Disease"), corpus(5, "Disease", seed=1, split="dev")
    tagger = train(learned + dev, recipe=small(dev="select"))
    assert tagger.card.trained_on == {text_hash(document.text) for document in learned}
    assert len(tagger.card.history) == 5
    assert tagger.card.scores["exact"]["micro"]["f1"] == pytest.approx(max(tagger.card.history), abs=1e-5)


def test_documents_that_calibrate_are_scored_and_then_learned():
    tagger = train(corpus(25, "Disease"), recipe=small(held_out=0.2))
    assert (tagger.card.data["held_out"], len(tagger.card.trained_on)) == (5, 25)
    assert tagger.card.scores["exact"]["micro"]["f1"] > 0.9
    assert "Disease" in tagger.branches[0].calibration.weights


@pytest.mark.slow
def test_the_projects_guidelines_win_over_a_corpus():
    narrower = {"Disease": [name for name in NAMES["Disease"] if name != "gout"]}
    corrections = [annotated(document.text, narrower) for document in corpus(60, seed=3)]
    tagger = train(corpus(60, "Disease"), corrections=corrections, recipe=small())
    text = "Patients with gout were given aspirin. Patients with asthma were given lithium."
    assert marked(tagger, text) == [("asthma", "Disease")]


def test_labels_exclude_each_other_only_if_a_source_keeps_them_apart(pooled):
    nested = [
        annotated(d.text, {"Disease": NAMES["Disease"], "Organ": ["lung", "renal"]}) for d in corpus(30)
    ]
    tagger = train({"nested": nested, "genes": corpus(3, "Gene", seed=1)}, recipe=small())
    assert pooled.card.excludes("Disease", "Chemical")
    assert not tagger.card.excludes("Disease", "Organ")
    assert not tagger.card.excludes("Disease", "Gene")
    assert marked(tagger, "Patients with lung cancer were given aspirin.") == [
        *(("lung cancer", "Disease"), ("lung", "Organ"))
    ]


def test_negation_and_scope_come_by_rule_around_a_disability():
    documents = [replace(d, labels=("Disability", "Negation", "Scope")) for d in corpus(30, "Disability")]
    tagger = train(documents, recipe=small())
    text = "Adults without dementia rarely had gout."
    assert marked(tagger, text) == [
        *(("without dementia", "Scope"), ("without", "Negation"), ("dementia", "Disability"))
    ]
    assert marked(tagger, text, labels=["Negation"]) == [("without", "Negation")]


@pytest.mark.parametrize("dev", ["select", "calibrate"])
@pytest.mark.parametrize("stop", [2, 3])
def test_a_resumed_run_gives_the_model_of_an_unbroken_one(tmp_path, dev, stop):
    def interrupt(stage, done, total):
        if stage == "Training" and done >= 100 * stop:
            raise InterruptedError

    documents, options = (
        corpus(10, "Disease"),
        {"recipe": small(epochs=4, dev=dev, held_out=0.5, batch_size=32)},
    )
    with pytest.raises(InterruptedError):
        train(documents, checkpoint=tmp_path, progress=interrupt, **options)
    steps = []
    resumed = train(documents, checkpoint=tmp_path, progress=lambda *step: steps.append(step), **options)
    assert min(done for stage, done, _ in steps if stage == "Training") == 100 * stop
    assert resumed.card == train(documents, **options).card


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ([], "nothing to train on"),
        ([Document("No spans here.")], "nothing to train on"),
        (corpus(2, "Disease", split="test"), "test split"),
        ([Document("None here.", labels=("Disease",))], "no span"),
        ([Document("gout", id="d1", spans=(Span(0, 9, "Disease"),))], "d1 .* from 0 to 9"),
    ],
)
def test_unusable_documents_are_explained(documents, message):
    with pytest.raises(UserError, match=message):
        train(documents, recipe=small())


def test_a_large_dictionary_is_hashed_whatever_the_recipe_says(monkeypatch):
    monkeypatch.setattr(names, "_LARGE_DICTIONARY", len(NAMES["Disease"]))
    dictionaries = [
        Dictionary(label, label, tuple(map(Concept, NAMES[label]))) for label in ("Disease", "Gene")
    ]
    tagger = train(
        corpus(3, "Disease", "Gene"), recipe=small(epochs=1, hash_names=False), dictionaries=dictionaries
    )
    [found] = [each for each in tagger.branches[0].features.inputs if isinstance(each, names.Dictionaries)]
    assert (list(found.name_tables), list(found.gazetteers)) == (["Disease"], ["Gene"])
