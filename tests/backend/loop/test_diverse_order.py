import re

from backend.loop.ranking import Prospect, diverse
from corpora import Span


def prospect(text, score=0.6, **options):
    spans = [Span(*found.span(), "Disease", score=score) for found in re.finditer(r"\w+itis", text)]
    return Prospect(text, 0.05, 0.1, spans=spans, **options)


def test_distinct_terms_come_before_repeats_of_one():
    assert diverse(prospect("Otitis and uveitis")) < diverse(prospect("Otitis and otitis"))


def test_doubtful_terms_come_before_sure_ones():
    assert (
        diverse(prospect("Otitis", 0.5))
        < diverse(prospect("Otitis", 0.99))
        < diverse(prospect("Otitis", None))
    )


def test_terms_are_charged_by_the_word():
    assert diverse(prospect("Otitis was seen")) < diverse(prospect("Otitis was seen again and again"))


def test_each_further_copy_comes_later():
    first, second, third = (diverse(prospect("Otitis", repeats=repeats)) for repeats in range(3))
    assert 0 < first < second < third < 1
