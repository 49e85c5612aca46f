"""Doubts about spans that were drawn carelessly."""

from collections.abc import Iterator

from backend.reports.audit.findings import Doubt
from corpora import Document
from corpora.tokens import tokenize


def misshapen(document: Document) -> Iterator[Doubt]:
    text = document.text
    for span in document.spans:
        mention = text[span.start : span.end]
        if mention != mention.strip():
            weight, reason = 0.99, "The span starts or ends with white space."
        elif _splits_word(text, span.start) or _splits_word(text, span.end):
            weight, reason = 0.9, "The span starts or ends inside a word."
        elif mention[0] in ",;:.)" or mention[-1] in ",;:(" or mention.count("(") != mention.count(")"):
            weight, reason = 0.7, "The span has stray punctuation or half a pair of brackets."
        else:
            continue
        yield Doubt("shape", span.start, span.end, span.label, weight, reason)


def _splits_word(text: str, offset: int) -> bool:
    """By the tokeniser, which knows the scripts that put no space between words."""
    around = text[offset - 1 : offset + 1] if offset else ""
    return len(around) == 2 and around.isalnum() and len(tokenize(around)) == 1
