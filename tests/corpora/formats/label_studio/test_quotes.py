import re

import pytest

from corpora.formats.label_studio.quotes import Quote, TextChanged, follow


def quotes_of(bracketed):
    """The quotes of a text in which each marked stretch is in square brackets."""
    found = enumerate(re.finditer(r"\[(.*?)\]", bracketed, re.DOTALL))
    return [Quote(m.start() - 2 * n, m.end() - 2 * n - 2, m[1].replace("\n", "\\n")) for n, m in found]


def followed(before, after):
    quotes = quotes_of(before)
    moved = follow(quotes, re.sub(r"[\[\]]", "", after))
    return [moved.get(quote, (quote.start, quote.end)) for quote in quotes]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[gout] and [rash]", "Both [gout] and [rash]"),
        ("[gout], gout and [rash]", "No [gout], gout and [rash]"),
        ("[gout] and [rash]", "[gout] and a bad [rash]"),
        ("[gout] and [gout] or [rash]", "A [gout] and more [gout] or no [rash]"),
        ("[gout] [gout] [rash]", "Some [gout] [gout] [rash]"),
        ("A long start, then [gout], [rash]", "[gout], [rash]"),
        ("No [gout] here", "[gout] here"),
        ("[bad\ngout] here", "Very [bad\ngout] here"),
        ("[ALL] in BALL", "No [ALL] in BALL"),
    ],
)
def test_span_follows_its_words(before, after):
    assert followed(before, after) == [(quote.start, quote.end) for quote in quotes_of(after)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[gout] or gout", "No gout or gout"),
        ("[gout] and [rash]", "gout and itch"),
        ("[gout] and [gout]", "gout"),
        ("gout, and later on [gout]", "gout"),
        ("a [cancer]", "precancerous"),
    ],
)
def test_span_whose_words_are_gone_or_could_be_in_two_places_is_refused(before, after):
    with pytest.raises(TextChanged):
        followed(before, after)
