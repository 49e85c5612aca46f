import re
from dataclasses import replace

import pytest

from corpora import Document, Span, catalogue, score
from model.rules.negation import RELIABILITY, NegationStep, find_negations, mark_negations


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


def test_scores_are_the_rules_hit_rates_on_the_training_documents(real_data):
    hits = {rule: [] for rule in RELIABILITY}
    for language in ("en", "es"):
        gold = [d for d in catalogue.load(f"diann-{language}", folder=real_data) if d.split != "test"]
        marked = [mark_negations(document, language=language) for document in gold]
        assert score(gold, marked).exact.negated.recall > 0.8
        for document, prediction in zip(gold, marked, strict=True):
            wanted = {(span.start, span.end, span.label) for span in document.spans}
            for span in (span for span in prediction.spans if span.label != "Disability"):
                rule = span.provenance["rule"].split()[0]
                hits[span.label, rule].append((span.start, span.end, span.label) in wanted)
    rates = {rule: (sum(right) + 1) / (len(right) + 2) for rule, right in hits.items()}
    assert rates == pytest.approx(RELIABILITY, abs=0.005)


def test_step_keeps_a_given_scope_with_its_disability_and_speaks_the_projects_labels():
    document = parse("{<Lacking> [ataxia]}, {<lacking> sight}, and without [deafness].")
    renamed = tuple(replace(span, label=span.label.lower()) for span in document.spans)
    step = NegationStep("en", {"disability": "Disability", "negation": "Negation", "scope": "Scope"})
    spans = step.apply(replace(document, spans=renamed)).spans
    assert [(document.text[s.start : s.end], s.label) for s in spans if s.label != "disability"] == [
        *(("Lacking ataxia", "scope"), ("Lacking", "negation")),
        *(("without deafness", "scope"), ("without", "negation")),
    ]
