from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import Document, Span, catalogue
from corpora.text.overlap_scheme import BIOES_V, count_lost
from corpora.text.schemes import TokenSpan

LABELS = ["B", "A", "CD4+"]
any_span = st.builds(
    lambda start, length, label: TokenSpan(start, min(8, start + length), label),
    st.integers(0, 7),
    st.integers(1, 5),
    st.sampled_from(LABELS),
)


@pytest.mark.parametrize(
    ("spans", "tags"),
    [
        ([(0, 2, "A"), (3, 4, "A")], ["B-A", "E-A", "O", "S-A"]),
        ([(0, 1, "Neg"), (0, 2, "Scope"), (1, 2, "Dis")], ["V-Neg + Scope", "V-Dis + Scope"]),
        ([(0, 4, "A"), (1, 3, "B")], ["B-A", "V-A + B", "V-A + B", "E-A"]),
        ([(0, 2, "A"), (1, 3, "B")], ["B-A", "V-A + B", "E-B"]),
        ([(0, 3, "A"), (1, 3, "A")], ["B-A", "V-A + A", "V-A + A"]),
        ([(0, 1, "A"), (0, 1, "B")], ["V-A + B"]),
    ],
)
def test_spans_go_there_and_back(spans, tags):
    assert BIOES_V.encode([TokenSpan(*span) for span in spans], len(tags)) == tags
    assert BIOES_V.decode(tags) == spans


@given(st.lists(any_span, max_size=5))
def test_encoding_is_well_formed_and_invents_no_span(spans):
    tags = BIOES_V.encode(spans, 8)
    assert set(tags) <= set(BIOES_V.tags(LABELS))
    assert all(BIOES_V.allows(*pair) for pair in pairwise(["O", *tags, "O"]))
    assert set(BIOES_V.decode(tags)) <= set(spans)
    assert bool(BIOES_V.decode(tags)) == bool(spans)


@given(st.lists(st.sampled_from(BIOES_V.tags(LABELS)), max_size=8))
def test_any_tags_decode_to_spans_over_exactly_the_tagged_tokens(tags):
    covered = {index for start, end, _ in BIOES_V.decode(tags) for index in range(start, end)}
    assert covered == {index for index, tag in enumerate(tags) if tag != "O"}


@pytest.mark.parametrize("pair", [("B-A", "O"), ("O", "I-A"), ("B-A", "V-B + B"), ("V-A + A", "E-B")])
def test_ill_formed_steps_are_forbidden(pair):
    assert not BIOES_V.allows(*pair)


@pytest.mark.parametrize(
    ("spans", "lost"),
    [
        ([Span(0, 11, "A", fragments=((0, 2), (9, 11)))], {}),
        ([Span(0, 11, "A", fragments=((0, 2), (9, 11))), Span(6, 11, "B")], {"B": 1}),
        ([Span(0, 11, "A"), Span(0, 8, "B"), Span(3, 5, "C")], {"C": 1}),
        ([Span(0, 8, "A"), Span(6, 11, "A")], {"A": 1}),
        ([Span(0, 11, "A"), Span(3, 5, "B"), Span(6, 8, "B")], {"B": 1}),
        ([Span(1, 5, "A")], {"A": 1}),
    ],
    ids=[
        "gap",
        "span in a gap",
        "three deep",
        "same label crossing",
        "inner spans touching",
        "inside a word",
    ],
)
def test_what_cannot_be_expressed_is_counted(spans, lost):
    assert count_lost([Document("aa bb cc dd", spans=tuple(spans))]) == lost


@pytest.mark.parametrize("name", ["diann-en", "diann-es"])
def test_every_diann_annotation_goes_there_and_back(real_data, name):
    documents = list(catalogue.load(name, folder=real_data))
    assert len(documents) == 500
    assert count_lost(documents) == {}
