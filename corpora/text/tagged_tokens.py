"""Spans as one IOB2 tag a token, with tokens cut so that every span keeps its exact ends."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

from corpora.document import Span
from corpora.text.tokens import Tokens, tokenize


def cut_tokens(text: str, spans: Iterable[Span]) -> Tokens:
    cuts = sorted({offset for span in spans for offset in (span.start, span.end)})
    whole = tokenize(text)
    pieces = [
        piece
        for start, end in zip(whole.starts, whole.ends, strict=True)
        for piece in pairwise((start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end))
    ]
    return Tokens([text[start:end] for start, end in pieces], [s for s, _ in pieces], [e for _, e in pieces])


def iob2_tags(tokens: Tokens, spans: Sequence[Span]) -> tuple[list[str], list[Span]]:
    """Give the tags and the spans that they hold. Of spans that overlap, the longest is kept."""
    tags, kept = ["O"] * len(tokens), []
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
        first, last = tokens.covering(span.start, span.end)
        if set(tags[first:last]) == {"O"}:
            tags[first:last] = [f"B-{span.label}", *[f"I-{span.label}"] * (last - first - 1)]
            kept.append(span)
    return tags, kept
