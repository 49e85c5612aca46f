from dataclasses import replace

import numpy as np
import pytest

from corpora import Document, Span
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept, Dictionary
from model import Tagger, train
from model.vectors import Vectors
from tests.model.invented import NAMES, annotated, corpus, f1, marked, small

TERMS = Dictionary("terms", "Disease", tuple(map(Concept, NAMES["Disease"])))
NEGATED = {
    "Disability": NAMES["Disability"],
    "Negation": ["without"],
    "Scope": [f"without {name}" for name in NAMES["Disability"]],
}
WITHOUT_SPACY = {"sentences": "rules", "senses": False, "held_out": 0}


def vectors(kind, *keys):
    return Vectors(kind, kind, keys, np.random.default_rng(0).normal(size=(len(keys), 6)).astype(np.float32))


@pytest.mark.parametrize(
    "switches",
    [{"pretrained": True}, {"characters": False, "decoder": "local", "dictionary": False, "scheme": "iob2"}],
)
def test_dictionary_recipe_is_trained_served_and_updated(switches, tmp_path):
    recipe = small("dictionary-bilstm", **switches)
    words = vectors("word", "the", "with", "Gout", "asthma")
    train(corpus(30, "Disease", "Chemical"), recipe=recipe, dictionaries=[TERMS], vectors=[words]).save(
        tmp_path
    )
    tagger = Tagger.load(tmp_path)
    child = train([], corrections=corpus(3, "Disease", seed=2), parent=tagger, recipe=recipe)
    assert tagger.labels == child.labels == ("Disease",)
    assert min(f1(model, corpus(10, "Disease", seed=1)) for model in (tagger, child)) > 0.9


def test_the_table_keeps_the_corpus_words_and_a_stated_number_of_others():
    recipe = small("dictionary-bilstm", pretrained=True, frequent_words=1, epochs=1)
    words = vectors("word", "zebra", "yak", "Trial")
    tagger = train(corpus(3, "Disease"), recipe=recipe, vectors=[words], dictionaries=[TERMS])
    assert [list(table.keys) for table in tagger.branches[0].features.tables] == [["zebra", "trial"]]


@pytest.mark.slow
def test_sense_recipe_nests_three_labels_in_one_chain():
    documents = [annotated(document.text, NEGATED) for document in corpus(30)]
    senses = vectors("sense", "without|ADP", "Dementia|NOUN")
    tagger = train(documents, recipe=small("sense-bilstm", held_out=0, epochs=8), vectors=[senses])
    assert len(tagger.branches[0].weights.heads) == 1
    assert marked(tagger, "Adults without dementia rarely had gout. \ud800") == [
        *(("without dementia", "Scope"), ("without", "Negation"), ("dementia", "Disability"))
    ]


def test_overlap_tags_carry_a_discontinuous_span():
    span = Span(0, 24, "Disability", fragments=((0, 7), (20, 24)))
    documents = [
        Document(f"hearing and balance loss in trial {number}", spans=(span,)) for number in range(40)
    ]
    tagger = train(documents, recipe=small("sense-bilstm", epochs=10, **WITHOUT_SPACY))
    [found] = next(tagger.predict(documents)).document.spans
    assert tagger.labels == ("Disability",)
    assert replace(found, score=None) == span


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (small("dictionary-bilstm", pretrained=True), "curaloop vectors import"),
        (small("dictionary-bilstm"), "curaloop fetch medic"),
        (small("dictionary-bilstm", labels="Gene"), "no span of Gene.*--set labels"),
        (small("sense-bilstm", labels="Disease"), "needs sense vectors"),
        (small("sense-bilstm", labels="Disease,Chemical", **WITHOUT_SPACY), "but one annotates Disease"),
    ],
)
def test_what_a_recipe_lacks_is_explained(recipe, message):
    with pytest.raises(UserError, match=message):
        train({"one": corpus(3, "Disease"), "both": corpus(3, "Disease", "Chemical", seed=1)}, recipe=recipe)
