from dataclasses import replace

import numpy as np
import pytest

from corpora.document import Document, Span
from corpora.errors import UserError
from model import Tagger, train
from model.relations import learn_relations
from model.relations.features.pairs import PairBatch
from model.relations.features.words import Mentions, Words
from tests.model.invented import small
from tests.model.relations.invented import abstracts, marked

CAUSED = marked("Then c1 caused d2. Then c3 cured d4.")


@pytest.fixture(scope="module")
def tagger():
    return train(abstracts(16, "CID", "Bind", relation_types=None), recipe=small(epochs=1))


def suggest(tagger, *documents, types=("CID",), **options):
    return tagger.relations.suggest(documents, types, **options)


def chemical_disease_pairs(documents):
    words, labels = Words.of(documents), {label: label for label in ("Chemical", "Disease", "Gene")}
    return PairBatch(words, Mentions.of(documents, words, labels), {("Chemical", "Disease")})


def test_mention_pairs_are_those_of_every_two_mentions_with_the_nearest_first():
    documents = [marked("Now d1 and c2 and d3. Then c2 by d1 or g4."), Document(""), marked("So c2 d1 c2")]
    batch = chemical_disease_pairs(documents)
    found = {
        (batch.concepts[first].document, batch.concepts[first].name, batch.concepts[second].name): (
            np.column_stack([batch.apart, batch.gap])[batch.pair_of == row].tolist()
        )
        for row, (first, second) in enumerate(zip(batch.first, batch.second, strict=True))
    }
    assert found == {
        (0, "c2", "d1"): [[0, 2], [0, 2], [1, 7], [1, 7]],
        (0, "c2", "d3"): [[0, 2], [1, 3]],
        (2, "c2", "d1"): [[0, 1], [0, 1]],
    }


def test_document_gets_the_same_relations_alone_and_among_others(tagger):
    documents = [Document(""), *abstracts(3, seed=5), marked("c1"), CAUSED, Document("Nothing.")]
    together = suggest(tagger, *documents, threshold=0)
    for document, found in zip(documents, together, strict=True):
        [alone] = suggest(tagger, document, threshold=0)
        scores = [{r.arguments: r.attributes["score"] for r in own} for own in (alone, found)]
        assert scores[0] == pytest.approx(scores[1], abs=2e-4)
    assert [bool(found) for found in together] == [False, True, True, True, False, True, False]


def test_odd_spans_are_no_fault(tagger):
    spans = (Span(0, 1, "Chemical", concepts=("X:1", "X:2")), Span(0, 2, "Disease", concepts=("X:3", "X:1")))
    documents = [Document(text, spans=(*spans, Span(1, 2, "Disease"))) for text in ("  ", "ab", "\ud800 ")]
    for some in (documents, documents[:1]):
        for found in suggest(tagger, *some, threshold=0):
            assert {relation.arguments for relation in found} <= {
                (one, other) for one in ("X:1", "X:2") for other in ("X:3", "X:1", "“b”") if one != other
            }


def test_pairs_grow_in_step_with_an_articles_length():
    article = [marked(" ".join(f"Then c{n} caused d{n}." for n in range(2000)))]
    assert len(chemical_disease_pairs(article)) <= 2000 * 60


def test_long_text_is_cut_where_its_topic_changes():
    topics = [
        " ".join(f"Then {a}x {a}{b} {a}z {b}{a}." for b in "abcde" * 10)
        for a in ("lung", "skin", "bone", "hair")
    ]
    assert Words.of([Document(" ".join(topics))]).first_sentences.tolist() == [0, 50, 100, 150, 200]


def test_pair_that_recurs_in_a_long_text_is_suggested_once(tagger):
    long = marked(" ".join([CAUSED.text] * 200))
    assert len(Words.of([long]).documents) > 1
    pairs = [(pair.first, pair.second) for pair in tagger.relations.rank([long], ["CID"], plausible=0)]
    assert len(pairs) == len(set(pairs)) == 4


def test_mention_with_no_id_is_related_by_its_term(tagger):
    spans = (CAUSED.spans[0], replace(CAUSED.spans[1], concepts=()), *CAUSED.spans[2:])
    [[found]] = suggest(tagger, replace(CAUSED, spans=spans))
    assert found.arguments == ("X:c1", "“d2”")


def test_denied_pair_is_listed_and_never_suggested(tagger):
    document = marked("There was no sign that c1 caused d2.")
    [pair] = tagger.relations.rank([document], ["CID"], threshold=0, plausible=0)
    assert not pair.suggested
    assert 0 < pair.related <= 0.1


def test_types_and_labels_may_have_the_callers_names(tagger):
    spans = tuple(replace(span, label="Drug") if span.label == "Chemical" else span for span in CAUSED.spans)
    [[found]] = suggest(
        tagger, replace(CAUSED, spans=spans), types=["cid", "Unknown"], heads={"Drug": "Chemical"}
    )
    assert (found.type, found.arguments) == ("cid", ("X:c1", "X:d2"))


def test_doubt_about_a_concept_lowers_its_relations_score(tagger):
    doubted = replace(CAUSED.spans[0], score=0.8)
    [sure], [unsure] = suggest(tagger, CAUSED, replace(CAUSED, spans=(doubted, *CAUSED.spans[1:])))
    assert unsure.attributes["score"] == pytest.approx(0.8 * sure.attributes["score"], abs=2e-4)


@pytest.mark.parametrize("keep", [None, "spans"])
def test_gold_relations_are_not_passed_on(tagger, keep):
    [found] = tagger.predict(abstracts(1, "CID"), keep=keep)
    assert (found.document.relations, found.document.relation_types) == ((), None)


def test_saved_tagger_relates_kept_concepts(tagger, tmp_path):
    for _ in range(2):
        tagger.save(tmp_path / "model")
    loaded, [gold] = Tagger.load(tmp_path / "model"), abstracts(1, "CID", "Bind", "Treats", seed=7)
    assert loaded.card.relation_types == ("Bind", "CID")
    [found] = loaded.predict([gold], relations="all", keep="concepts")
    assert found.document.spans == gold.spans
    assert {r.arguments for r in found.document.relations} == {
        r.arguments for r in gold.relations if r.type != "Treats"
    }
    [found] = loaded.predict([gold], labels=["Chemical", "Gene"], relations="all", keep="concepts")
    assert [relation.type for relation in found.document.relations] == ["Bind"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"relations": ["Cures"]}, "no relation 'Cures'. It has: Bind, CID"),
        ({"relations": ["cid"], "labels": ["Chemical", "Gene"]}, "CID. It needs Chemical and Disease"),
        ({"keep": "concepts"}, "only relations are left"),
    ],
)
def test_impossible_request_is_refused(tagger, options, message):
    with pytest.raises(UserError, match=message):
        tagger.predict([CAUSED], **options)


def test_update_keeps_the_relation_model_unless_it_is_to_learn(tagger):
    options = {
        "parent": tagger,
        "corrections": abstracts(4, "Treats", seed=3),
        "recipe": small(update_epochs=1),
    }
    kept, taught = train([], relations=False, **options), train([], **options)
    assert kept.relations is tagger.relations
    assert taught.card.relation_types == ("Bind", "CID", "Treats")
    assert taught.card.id != kept.card.id


def test_model_without_relations_says_so(tagger):
    assert learn_relations(sources={"plain": abstracts(3, relation_types=None)}) is None
    with pytest.raises(UserError, match="knows no relations"):
        tagger.with_relations(None).predict([CAUSED], relations="all")
