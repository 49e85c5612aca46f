"""Doubts about spans that were drawn carelessly."""

from collections.abc import Iterator

from backend.reports.audit.findings import Doubt
from corpora import Document
from corpora.text.tokens import tokenize


def misshapen(document: Document) -> Iterator[Doubt]:
    text = document.text
    for span in document.spans:
        mention = text[span.start : span.end]
        if mention != mention.strip():
            weight, reason = 0.99, "The span starts or ends with white space."
        elif cuts := [cut for offset in (span.start, span.end) if (cut := _cut(text, offset))]:
            # Names are often glued to numbers, as the chemical is in "5-HT6 receptor".
            weight, reason = (
                0.9 if any(map(str.isalpha, cuts)) else 0.5,
                "The span starts or ends inside a word.",
            )
        elif mention[0] in ",;:.)" or mention[-1] in ",;:(" or mention.count("(") != mention.count(")"):
            weight, reason = 0.7, "The span has stray punctuation or half a pair of brackets."
        else:
            continue
        yield Doubt("shape", span.start, span.end, span.label, weight, reason)


def _cut(text: str, offset: int) -> str | None:
    """The characters on both sides, if they are of one token. Some scripts put no space between words."""
    around = text[offset - 1 : offset + 1] if offset else ""
    return around if len(around) == 2 and around.isalnum() and len(tokenize(around)) == 1 else None
