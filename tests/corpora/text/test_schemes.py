from itertools import pairwise, product

import pytest

from corpora.text.schemes import IOB2, IOBES, OUTSIDE, TokenSpan

SPANS = [TokenSpan(0, 1, "A"), TokenSpan(1, 4, "A"), TokenSpan(5, 7, "B-cell")]


def test_tags_are_as_the_schemes_define_them():
    assert IOB2.encode(SPANS, 7) == ["B-A", "B-A", "I-A", "I-A", "O", "B-B-cell", "I-B-cell"]
    assert IOBES.encode(SPANS, 7) == ["S-A", "B-A", "I-A", "E-A", "O", "B-B-cell", "E-B-cell"]


@pytest.mark.parametrize("scheme", [IOB2, IOBES])
def test_a_sequence_is_allowed_exactly_when_it_survives_a_round_trip(scheme):
    for tags in product(scheme.tags(["A", "B"]), repeat=3):
        allowed = all(scheme.allows(*pair) for pair in pairwise([OUTSIDE, *tags, OUTSIDE]))
        assert allowed == (scheme.encode(scheme.decode(tags), 3) == list(tags))


def test_the_longest_of_overlapping_spans_is_kept():
    assert IOBES.encode([TokenSpan(0, 1, "A"), TokenSpan(0, 2, "B")], 2) == ["B-B", "E-B"]


def test_a_stray_inside_tag_opens_a_span():
    assert IOB2.decode(["I-A", "I-A", "I-B"]) == [(0, 2, "A"), (2, 3, "B")]
