from dataclasses import replace

import pytest

from corpora import Document, Span
from corpora.vocabularies.dictionary import Concept, Dictionary
from model import Recipe, Tagger, train
from model.inputs.joined import JoinedTexts
from model.inputs.tokenized import read
from model.spans.training.assembly import grown_branch
from model.spans.training.sources import Example, collect
from tests.model.invented import NAMES, corpus, f1, marked, small


def test_a_new_label_leaves_the_others_exactly_as_they_were(pooled, tmp_path):
    child = train([], corrections=corpus(25, "Gene", seed=2), parent=pooled, recipe=small())
    child.save(tmp_path)
    child = Tagger.load(tmp_path)
    unseen = corpus(10, "Gene", seed=3)
    assert child.labels == ("Chemical", "Disease", "Gene")
    assert f1(child, unseen) > 0.9
    assert list(child.predict(unseen, labels=pooled.labels)) == list(pooled.predict(unseen))
    assert child.card.parent == pooled.card.id
    assert child.card.trained_on > pooled.card.trained_on


@pytest.mark.slow
def test_a_new_label_shares_the_fixed_vectors_dictionaries_and_counts(starter, tmp_path):
    child = train(
        [], corrections=corpus(3, "Disability"), parent=Tagger(starter.spans), recipe=small(epochs=1)
    )
    Tagger(child.spans).save(tmp_path)
    first, second = (sum(p.stat().st_size for p in tmp_path.glob(f"branch-{n}.*")) for n in (1, 2))
    assert second < first / 3
    loaded, unseen = Tagger.load(tmp_path), corpus(3, seed=1)
    assert list(loaded.predict(unseen)) == list(Tagger(child.spans).predict(unseen))
    old, new = (branch.weights for branch in loaded.branches)
    assert new.arrays["tables.0.weight"] is old.arrays["tables.0.weight"]
    assert new.features.lexicon.counts["Gene"].corpora is old.features.lexicon.counts["Gene"].corpora


def test_labels_whose_suggestions_were_left_standing_keep_their_weights(pooled):
    genes = corpus(25, "Gene", seed=2)
    corrections = [
        replace(gold, spans=(*gold.spans, *found.document.spans), labels=("Gene", *pooled.labels))
        for gold, found in zip(genes, pooled.predict(genes), strict=True)
    ]
    unseen = corpus(10, "Disease", "Chemical", seed=3)
    before = list(pooled.predict(unseen))
    child = train([], corrections=corrections, parent=pooled, recipe=small(epochs=2))
    assert child.labels == ("Chemical", "Disease", "Gene")
    assert list(child.predict(unseen, labels=pooled.labels)) == before

    removed = [replace(gold, labels=("Gene", *pooled.labels)) for gold in genes]
    child = train([], corrections=removed, parent=pooled, recipe=small(epochs=2))
    assert list(child.predict(unseen, labels=pooled.labels)) != before


def test_updates_of_the_same_labels_do_not_add_branches(pooled):
    corrections = corpus(8, "Disease", "Gene", seed=2)
    corrections[0] = replace(corrections[0], spans=())  # Something to learn for each label.
    child = train(corpus(5, "Disease"), corrections=corrections, parent=pooled, recipe=small(epochs=1))
    grandchild = train([], corrections=corrections, parent=child, recipe=small(epochs=1))
    assert [branch.labels for branch in grandchild.branches] == [("Chemical",), ("Disease",), ("Gene",)]


def test_three_corrections_teach_the_starter_a_word_and_its_concept(starter):
    texts = ["Many had the wobbles.", "We treated wobbles early.", "Then wobbles returned."]
    spans = [Span(text.index("wob"), text.index("wob") + 7, "Disease", concepts=("X:1",)) for text in texts]
    corrections = [Document(text, spans=(span,)) for text, span in zip(texts, spans, strict=True)]
    text = "Some wobbles came with asthma after cisplatin."
    before = marked(starter, text)
    child = train([], corrections=corrections, parent=starter)
    assert marked(child, text) == [("wobbles", "Disease"), ("asthma", "Disease"), ("cisplatin", "Chemical")]
    assert next(child.predict([Document(text)])).document.spans[0].concepts == ("X:1",)
    assert marked(starter, text) == before
    assert child.recipe.name == Recipe.load("default").name


def test_growing_for_new_words_labels_and_dictionaries_changes_no_score(pooled):
    document = Document("Novel zorbitis and gout.", spans=(Span(6, 14, "Gene"),))
    examples = [Example.of(sourced, pooled.recipe, "en") for sourced in collect({"new": [document]}, ())]
    [old] = pooled.branches
    genes = Dictionary("genes", "Gene", (Concept("zorbitis"),))
    grown = grown_branch(old, pooled.recipe, [*old.weights.heads, ("Gene",)], examples, [genes])
    texts = JoinedTexts([read(document, pooled.recipe, "en")])
    assert "zorbitis" in grown.features.tables[-1].rows
    before, after = (branch.find(texts).inside for branch in (old, grown))
    assert max(abs(after[label] - before[label]).max() for label in old.labels) < 1e-5


def test_nothing_that_the_parent_trained_on_is_held_out(pooled):
    seen = [replace(document, split="dev") for document in corpus(30, "Disease")]
    child = train([], corrections=seen, parent=pooled, recipe=small(held_out=0.5))
    assert (child.card.data["held_out"], child.card.scores) == (0, {})


def test_an_update_holds_out_no_handful_of_corrections(pooled):
    new = [replace(document, text=f"{document.text} Again.") for document in corpus(30, "Disease")]
    child = train([], corrections=new, parent=pooled, recipe=small(held_out=0.2))
    assert child.card.data["held_out"] == 0


def test_hashed_names_and_spellings_are_saved_and_grow_in_an_update(tmp_path):
    known = Dictionary("known", "Disease", tuple(map(Concept, NAMES["Disease"])))
    recipe = small(hash_names=True, word_patterns=True, fold_text=True, epochs=2)
    parent = train(corpus(8, "Disease"), recipe=recipe, dictionaries=[known])
    parent.save(tmp_path)
    unseen = corpus(3, "Disease", seed=1)
    assert list(Tagger.load(tmp_path).predict(unseen)) == list(parent.predict(unseen))

    ours = Dictionary("ours", "disease", (Concept("zorbitis"),))
    child = train(
        [], corrections=unseen, parent=Tagger.load(tmp_path), recipe=small(epochs=1), dictionaries=[ours]
    )
    features = child.branches[0].features
    states = features.states(JoinedTexts([features.read(Document("ZORBITIS WITH MIGRAINE"), "en")]))
    assert (states[:, features.channels.index("name:Disease")] > 0).tolist() == [True, False, True]
