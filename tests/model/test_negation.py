import re

import pytest

from corpora import Document, Span
from model.negation import find_negations, mark_negations


def parse(marked):
    """In the examples, [...] is a disability, <...> a negation and {...} a scope."""
    text, starts, spans = "", [], []
    for piece in re.split(r"([][<>{}])", marked):
        if piece in ("[", "<", "{"):
            starts.append(len(text))
        elif label := {"]": "Disability", ">": "Negation", "}": "Scope"}.get(piece):
            spans.append(Span(starts.pop(), len(text), label))
        else:
            text += piece
    return Document(text, spans=tuple(spans))


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Drivers {<without> [deafness]} were faster than those with [deafness]."),
        ("en", "Drivers {<WITHOUT>\u00a0[deafness]} were faster."),
        ("en", "Farmers {with <no> [visual impairment]} enrolled."),
        ("en", "She did {<not> have [aphasia] or fever at discharge}, and went home."),
        ("en", "He showed {<no> [ataxia], [deafness] or [blindness]}."),
        ("en", "He showed {<no> [ataxia]}, [deafness] being his only problem."),
        ("en", "A boy {<without> rash or [deafness]} and a girl {<without> [ataxia]}."),
        ("en", "Drivers with and without [deafness] were compared."),
        ("en", "There was no difference in [deafness], and no family history of [ataxia]."),
        ("en", "He said no. [Deafness] was found later."),
        ("en", "In piano [deafness] matters."),
        ("es", "Los conductores {<sin> [sordera]} fueron más rápidos."),
        ("es", "La niña {<no> presentaba [afasia] ni fiebre al alta}."),
        ("es", "Apareció {en <ausencia de> [ceguera]}."),
        ("es", "Grupos con y sin [sordera]; personas sin hogar con [ceguera]."),
        ("de", "Kinder ohne [Taubheit], no [deafness]."),
    ],
)
def test_rules_mark_exactly_the_negated_disabilities(language, marked):
    document = parse(marked)
    found = mark_negations(document, language=language).spans
    assert sorted((s.start, s.end, s.label) for s in found) == sorted(
        (s.start, s.end, s.label) for s in document.spans
    )


def test_scope_goes_when_its_disability_does():
    assert mark_negations(parse("Drivers {<without> deafness}."), language="en").spans == ()


def test_doubt_about_the_disability_lowers_the_scores():
    def scores(score):
        spans = [Span(3, 9, "Disability", score=score)]
        return [span.score for span in find_negations("No ataxia.", spans, language="en")]

    assert scores(0.5) == pytest.approx([score / 2 for score in scores(None)])
    assert len(scores(0.5)) == 2
