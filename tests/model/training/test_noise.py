from corpora import Document, Span
from corpora.vocabularies.dictionary import Concept, Dictionary
from model import Recipe, train
from model.inputs.spellings import Spellings
from model.spans.training.noise import Noise
from model.spans.training.sources import CORRECTIONS, Example, collect
from tests.model.invented import NAMES, annotated, corpus, f1, small

DISEASES = Dictionary(
    "d", "Disease", tuple(map(Concept, ["Gout", "Aortic Stenosis", "AS", "Zorbitis", "Lithium"]))
)
CHEMICALS = Dictionary("c", "Chemical", (Concept("Lithium"),))


def copies(document, source="corpus"):
    examples = [
        Example.of(sourced, Recipe.load("default"), "en") for sourced in collect({source: [document]}, ())
    ]
    return [
        copy.document
        for copy in Noise([DISEASES, CHEMICALS], Spellings(["gout"]), 0).copies(examples * 200, 1)
    ]


def test_only_listed_names_are_swapped_and_their_spans_follow():
    text = "We saw gout, asthma and gout."
    found = copies(annotated(text, {"Disease": ["gout", "asthma"]}))
    assert {tuple(copy.text[s.start : s.end] for s in copy.spans) for copy in found} == {
        ("zorbitis", "asthma", "zorbitis"),
        ("aortic stenosis", "asthma", "aortic stenosis"),
        ("AS", "asthma", "AS"),
        ("GOUT", "ASTHMA", "GOUT"),
    }


def test_the_word_before_a_mention_becomes_an_unseen_one_with_its_ending():
    found = copies(annotated("We saw chronic asthma.", {"Disease": ["asthma"]}))
    assert {copy.text for copy in found} == {"We saw aortic asthma.", "WE SAW CHRONIC ASTHMA."}
    assert {copy.text[s.start : s.end].lower() for copy in found for s in copy.spans} == {"asthma"}


def test_a_defined_short_form_keeps_its_long_form():
    text = "In aortic stenosis (AS), AS hurts."
    found = copies(annotated(text, {"Disease": ["aortic stenosis", "AS"]}))
    assert {copy.text for copy in found} == {text.upper()}


def test_corrections_are_learned_as_they_are():
    assert copies(Document("gout", spans=(Span(0, 4, "Disease"),)), CORRECTIONS) == []


def test_a_model_trained_with_noise_learns_and_is_the_same_for_a_seed():
    terms = Dictionary("terms", "Disease", tuple(map(Concept, NAMES["Disease"])))
    recipe = small(noise=1, hash_names=True, epochs=4)
    first, again = (train(corpus(16, "Disease"), recipe=recipe, dictionaries=[terms]) for _ in range(2))
    assert first.card == again.card
    assert f1(first, corpus(10, "Disease", seed=1)) > 0.9
