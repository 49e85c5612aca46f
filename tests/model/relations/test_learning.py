from dataclasses import replace

import pytest

from corpora.document import Relation, RelationRule, text_hash
from corpora.scoring.relations import relation_scores
from model.relations import RelationModel, learn_relations
from tests.model.relations.invented import abstracts


@pytest.fixture(scope="module")
def parent():
    """Each source has sentences of the other's type, and does not annotate them."""
    return learn_relations(sources={"few": abstracts(12, "CID"), "many": abstracts(30, "Bind", seed=1)})


def f1(model, *types):
    gold = abstracts(10, *types, seed=99)
    found = (replace(d, relations=own) for d, own in zip(gold, model.suggest(gold, types), strict=True))
    return relation_scores(zip(gold, found, strict=True)).typed.micro.f1


def without_relations(documents):
    return [replace(document, relations=()) for document in documents]


def test_source_teaches_only_the_types_that_it_annotates(parent):
    assert set(parent.types) == {"CID", "Bind"}
    assert (f1(parent, "CID"), f1(parent, "Bind")) == (1, 1)


def test_saved_model_suggests_the_same(parent, tmp_path):
    updated = learn_relations(parent, corrections=abstracts(6, "CID", "Treats", seed=2))
    updated.save(tmp_path)
    loaded, documents = RelationModel.load(tmp_path), abstracts(3, seed=3)
    assert loaded.suggest(documents, loaded.types) == updated.suggest(documents, updated.types)
    assert loaded.digest == updated.digest != parent.digest


def test_update_learns_new_types_with_their_direction_and_forgets_none(parent):
    updated = learn_relations(parent, corrections=abstracts(24, "Treats", "Regulates", seed=2))
    assert [f1(updated, name) for name in ("Treats", "Regulates", "CID", "Bind")] == [1, 1, 1, 1]
    later = learn_relations(updated, corrections=abstracts(4, "CID", seed=3))
    assert f1(later, "Treats") == 1


def test_removed_relations_stop_being_suggested_until_the_corrections_are_undone(parent):
    corrections = abstracts(20, "CID", seed=2)
    strict = learn_relations(parent, corrections=without_relations(corrections))
    assert (f1(strict, "CID"), f1(strict, "Bind")) == (0, 1)
    undone = learn_relations(strict, corrections=corrections)
    assert undone.digest == learn_relations(parent, corrections=corrections).digest


@pytest.mark.parametrize("types", [None, ()])
def test_correction_that_states_no_types_teaches_nothing(parent, types):
    assert learn_relations(parent, corrections=abstracts(5, "Treats", relation_types=types)) is parent


def test_line_with_no_type_is_not_a_rejection(parent):
    corrections = [
        replace(document, relations=(Relation("related", document.relations[0].arguments),))
        for document in abstracts(20, "CID", seed=2)
    ]
    assert f1(learn_relations(parent, corrections=corrections), "CID") == 1


def test_replayed_corpus_changes_nothing(parent):
    assert learn_relations(parent, sources={"few": abstracts(12, "CID")}).digest == parent.digest


def test_known_type_is_learned_between_labels_that_it_never_joined(parent):
    def renamed(documents):
        spans = ([replace(s, label=s.label.replace("Gene", "Marker")) for s in d.spans] for d in documents)
        return [replace(d, spans=tuple(own)) for d, own in zip(documents, spans, strict=True)]

    updated = learn_relations(parent, corrections=renamed(abstracts(12, "Bind", seed=2)))
    [document] = renamed(abstracts(1, "Bind", seed=3))
    [[found]] = updated.suggest([document], ["Bind"])
    assert found.arguments == document.relations[0].arguments
    assert f1(updated, "Bind") == 1


def test_two_types_that_share_their_pairs_are_both_suggested():
    documents = [
        replace(d, relations=(*d.relations, replace(d.relations[0], type="Harms")), relation_types=None)
        for d in abstracts(13, "CID")
    ]
    model = learn_relations(sources={"both": documents[1:]})
    [found] = model.suggest(documents[:1], model.types)
    assert sorted((r.type, r.arguments) for r in found) == [
        (r.type, r.arguments) for r in documents[0].relations
    ]


def test_type_is_learned_between_mentions_that_have_no_ids():
    def bare(document):
        names = {s.concepts[0]: f"“{document.text[s.start : s.end]}”" for s in document.spans}
        relations = tuple(
            replace(r, arguments=tuple(map(names.get, r.arguments))) for r in document.relations
        )
        return replace(
            document, spans=tuple(replace(s, concepts=()) for s in document.spans), relations=relations
        )

    model, [new] = (
        learn_relations(corrections=map(bare, abstracts(12, "Treats"))),
        abstracts(1, "Treats", seed=3),
    )
    [[found]] = model.suggest([bare(new)], ["Treats"])
    assert found.arguments == bare(new).relations[0].arguments


def test_type_with_no_direction_is_learned_from_lines_drawn_either_way():
    rules = {"Regulates": RelationRule(directed=False)}
    [family] = learn_relations(corrections=abstracts(12, "Regulates", relation_rules=rules)).families
    assert [own.is_backward for own in family.classes] == [False]


def test_rise_and_fall_are_not_both_suggested_for_one_pair():
    def called(name, seed):
        return [
            replace(d, relations=(replace(d.relations[0], type=name),), relation_types=(name,))
            for d in abstracts(12, "CID", seed=seed)
        ]

    model = learn_relations(sources={"up": called("CID", 1), "down": called("Negative_Correlation", 2)})
    document = abstracts(1, seed=3)
    assert [len(model.suggest(document, [name])[0]) for name in model.types] == [1, 1]
    assert len(model.suggest(document, model.types)[0]) == 1


def test_test_and_excluded_texts_are_not_learned_from():
    documents = abstracts(8, "CID")
    tested = [replace(document, split="test") for document in documents[:2]]
    model = learn_relations(sources={"a": documents, "b": tested}, exclude=[text_hash(documents[2].text)])
    assert model.trained_on(["CID"]) == {text_hash(document.text) for document in documents[3:]}


@pytest.mark.parametrize("count", [1, 2, 3])
def test_type_needs_three_documents(count):
    model = learn_relations(
        corrections=[*abstracts(count, "CID"), *without_relations(abstracts(4, "CID", seed=1))]
    )
    assert (model is not None) == (count == 3)
