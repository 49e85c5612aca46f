"""Doubts where finished work breaks a guideline."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from backend.loop.memory.lessons import as_written
from backend.loop.mending.rules import Breach, is_about
from backend.reports.audit.findings import Doubt
from corpora import Document


def broken(document: Document, breaches: Iterable[Breach]) -> Iterator[Doubt]:
    for breach in breaches:
        old, span, rule = breach.patch.old, breach.patch.span, breach.guideline.rule
        if rule.pattern:
            rule = replace(rule, words=as_written(document.text[span.start : span.end]), pattern="")
        # Where one guideline leads to another, the last alone does not mend the mention.
        cure = rule if is_about(rule, span, document.text) else None
        yield Doubt(
            "guideline", span.start, span.end, old.label if old else None, 1, str(breach.guideline), cure=cure
        )


def elsewhere(doubts: Iterable[Doubt], breaches: Iterable[Breach]) -> Iterator[Doubt]:
    places = [breach.patch.span for breach in breaches]
    return (d for d in doubts if not any(span.start < d.end and d.start < span.end for span in places))
