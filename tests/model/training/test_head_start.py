import re
from dataclasses import replace
from itertools import islice

import pytest

from corpora import Document, Span, read
from model import Prediction, Recipe, Tagger, train
from model.card import starter_version
from model.component import TrainingData
from model.spans.finder import SpanFinder
from model.spans.training.branch_plan import first_start
from model.spans.training.sources import collect
from tests.model.invented import corpus, f1


@pytest.mark.slow
def test_model_for_a_new_label_starts_from_the_starter_and_has_only_that_label(starter, tmp_path):
    recipe = Recipe.load("default", overrides={"epochs": "3"})
    before = {name: array.copy() for name, array in starter.branches[0].weights.arrays.items()}
    train(corpus(10, "Disability"), recipe=recipe).save(tmp_path / "model")
    tagger = Tagger.load(tmp_path / "model")
    assert (tagger.labels, tagger.card.parent, tagger.recipe.name) == (("Disability",), None, "default")
    assert tagger.card.data["started_from"] == starter_version()
    assert f1(tagger, corpus(10, "Disability", seed=1)) > 0.9
    assert all((starter.branches[0].weights.arrays[name] == old).all() for name, old in before.items())


@pytest.mark.parametrize(
    ("labels", "language", "overrides"),
    [
        (["Disability", "Disease"], "en", {}),
        (["Disability"], "es", {}),
        (["Disability"], "en", {"units": "64"}),
        (["Disability"], "en", {"pretrained": "false"}),
        (["Disability"], "en", {"starter_network": "false"}),
    ],
)
def test_starters_own_labels_other_languages_and_other_networks_start_from_nothing(
    labels, language, overrides
):
    recipe = Recipe.load("default", overrides=overrides)
    assert first_start(recipe, collect({"own": corpus(5, *labels)}, ()), language) == (recipe, None)


def marked(text, *words, label="Organ", labels=("Organ",)):
    spans = (Span(text.index(word), text.index(word) + len(word), label) for word in words)
    return Document(text, spans=tuple(spans), labels=labels)


def found(tagger, text, label):
    [prediction] = tagger.spans.network([label])([Prediction(Document(text))])
    return [text[span.start : span.end] for span in prediction.document.spans]


def updated(parent, corrections):
    data = TrainingData(recipe=Recipe.load("default"), sources={}, corrections=corrections)
    return Tagger(SpanFinder.fit(parent.spans, data))


ORGANS = [
    marked("Samples were taken from the liver and the kidney in May.", "liver", "kidney"),
    marked("The lung was weighed after the second visit.", "lung"),
]


@pytest.mark.slow
def test_two_sentences_teach_a_label_that_is_a_branch_of_mesh(starter):
    text = "A probe reached the spleen, the pancreas and the notebook within a week."
    assert found(updated(starter, ORGANS), text, "Organ") == ["spleen", "pancreas"]


@pytest.mark.slow
def test_label_that_is_marked_later_joins_the_earlier_ones_branch_unless_that_would_lose_a_lesson(starter):
    both = ("Organ", "Month")
    early = updated(starter, ORGANS)
    later = marked("It began in June.", "June", label="Month", labels=both)
    assert [b.labels for b in updated(early, [*ORGANS, later]).branches[1:]] == [("Month", "Organ")]
    # As for an imported model, whose first corrections are another project's.
    assert [b.labels for b in updated(early, [ORGANS[0], later]).branches[1:]] == [("Organ",), ("Month",)]


@pytest.mark.slow
def test_word_that_twenty_documents_mark_under_a_known_label_is_found_by_the_network(starter, real_data):
    texts = (document.text for document in read([real_data / "unlabelled/ohsumed.jsonl.gz"]))
    with_word = [Document(text) for text in islice((text for text in texts if " therapy " in text), 40)]
    corrections = []
    for prediction in starter.spans.network()(map(Prediction, with_word[:20])):
        own = prediction.document
        added = (Span(*match.span(), "Chemical") for match in re.finditer(r"\btherapy\b", own.text))
        free = [span for span in added if not any(map(span.overlaps, own.spans))]
        corrections.append(replace(own, spans=(*own.spans, *free), labels=starter.labels))
    tagger = updated(starter, corrections)
    before, after = (
        sum("therapy" in found(one, document.text, "Chemical") for document in with_word[20:])
        for one in (starter, tagger)
    )
    assert (before, after >= 18) == (0, True)
