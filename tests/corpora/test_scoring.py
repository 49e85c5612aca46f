from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import Document, Span, score
from corpora.scoring import Counts
from corpora.scoring.results import Mistake, Pairing

TEXT = "aspirin gout renal failure rash fever"


def document(*spans, id="1", text=TEXT, **fields):
    return Document(text, id=id, spans=tuple(s if isinstance(s, Span) else Span(*s) for s in spans), **fields)


GOLD = document((0, 7, "Chemical"), (8, 12, "Disease"), (13, 26, "Disease"), (27, 31, "Disease"))
PREDICTED = document((0, 7, "Disease"), (8, 12, "Disease"), (19, 26, "Disease"), (32, 37, "Disease"))


def test_exact_and_partial_counts_for_each_label_and_overall():
    scores = score([GOLD], [PREDICTED])
    assert scores.exact.labels == {"Chemical": Counts(0, 0, 1), "Disease": Counts(1, 3, 2)}
    assert scores.partial.labels["Disease"] == Counts(2, 2, 1)
    assert scores.to_json()["exact"]["micro"] == {
        "precision": 0.25,
        "recall": 0.25,
        "f1": 0.25,
        "tp": 1,
        "fp": 3,
        "fn": 3,
    }
    assert scores.exact.labels["Disease"].f1 == pytest.approx(2 / 7)


def test_each_mistake_is_of_one_kind():
    errors = score([GOLD], [PREDICTED], errors=3).errors
    assert {kind: found.commonest for kind, found in errors.items()} == {
        "missed": (Mistake("rash", "Disease", None, None, 1),),
        "spurious": (Mistake(None, None, "fever", "Disease", 1),),
        "wrong_boundary": (Mistake("renal failure", "Disease", "failure", "Disease", 1),),
        "wrong_label": (Mistake("aspirin", "Chemical", "aspirin", "Disease", 1),),
    }


def test_seqeval_agrees_with_the_offsets_even_when_labels_nest():
    gold = replace(GOLD, spans=(*GOLD.spans, Span(0, 26, "Long-Scope")))
    scores = score(
        [gold, document(id="2", text="")],
        [replace(PREDICTED, spans=(*PREDICTED.spans, gold.spans[-1]))],
        tags=True,
    )
    assert scores.tags.labels == scores.exact.labels


stretches = st.lists(st.tuples(st.integers(0, 9), st.integers(1, 5)), max_size=4, unique=True)


@given(stretches, stretches)
def test_partial_match_finds_the_most_pairs(one, other):
    gold, predicted = ([Span(start, start + size, "X") for start, size in side] for side in (one, other))
    few, many = sorted((gold, predicted), key=len)
    best = max(sum(map(Span.overlaps, few, order)) for order in permutations(many))
    assert score([document(*gold)], [document(*predicted)]).partial.micro.tp == best


def test_gap_of_a_discontinuous_span_is_not_part_of_it():
    gold = document(Span(0, 26, "Disease", fragments=((0, 7), (19, 26))))
    assert score([gold], [document((8, 12, "Disease"))]).partial.micro.tp == 0
    assert score([gold], [document((0, 26, "Disease"))]).exact.micro.tp == 0


def test_documents_pair_by_id_and_those_that_do_not_are_reported():
    gold = [replace(GOLD, id=id) for id in "abcd"]
    respaced = document((10, 14, "Disease"), id="d", text=TEXT.replace(" ", " \r\n", 1))
    predicted = [respaced, replace(GOLD, id="z"), replace(GOLD, id="b", text=TEXT.upper()), gold[0]]
    scores = score(gold, predicted)
    assert scores.documents == Pairing(2, missing=("c",), altered=("b",), unexpected=("z",), respaced=("d",))
    assert scores.exact.micro == Counts(5, 0, 11)


def test_documents_without_ids_and_with_repeated_ids_pair_by_text():
    other = document((0, 4, "Disease"), text="Gout")
    assert score([GOLD, other], [other, GOLD]).exact.micro.f1 == 1
    assert score([GOLD, other], [replace(other, id=None), replace(GOLD, id=None)]).exact.micro.f1 == 1


def test_label_that_the_gold_does_not_annotate_is_not_scored():
    gold = document((8, 12, "Disease"), labels=("Disease",))
    assert score([gold], [GOLD]).exact.labels == {"Disease": Counts(1, 2, 0)}
    assert score([GOLD], [PREDICTED], labels=["Chemical"]).exact.micro == Counts(0, 0, 1)


def test_concept_accuracy_ignores_spelling_and_order_of_ids():
    gold = document(
        Span(0, 7, "X", concepts=("D000001", "OMIM:2")),
        Span(8, 12, "X", concepts=("D000003",)),
        (27, 31, "X"),
    )
    predicted = document(Span(0, 7, "X", concepts=("OMIM:2", "MESH:D000001")), (8, 12, "X"), (27, 31, "X"))
    assert score([gold], [predicted]).to_json()["concepts"] == {"accuracy": 0.5, "correct": 1, "total": 2}


def test_negated_disability_needs_its_scope_and_negation():
    gold = document((0, 12, "Scope"), (0, 7, "Negation"), (8, 12, "Disability"), (27, 31, "Disability"))
    wider = replace(gold, spans=(Span(0, 18, "Scope"), *gold.spans[1:]))
    assert score([gold], [gold]).exact.negated == Counts(1, 0, 0)
    scores = score([gold], [wider])
    assert (scores.exact.negated, scores.partial.negated) == (Counts(0, 1, 1), Counts(1, 0, 0))
    assert score([gold], [replace(gold, spans=gold.spans[2:])]).partial.negated == Counts(0, 0, 1)


def test_bootstrap_interval_is_that_of_a_proportion_and_repeats():
    gold = [document((0, 7, "X"), id=str(n)) for n in range(100)]
    predicted = gold[:50] + [document((8, 12, "X"), id=str(n)) for n in range(50, 100)]
    interval = score(gold, predicted, bootstrap=1000).exact.interval
    assert interval == pytest.approx((0.4, 0.6), abs=0.02)
    assert score(gold[::-1], predicted, bootstrap=1000).exact.interval == interval
