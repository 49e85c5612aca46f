"""Finding the spans of one version of a task's text in another."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from corpora import Span


def carried(spans: Iterable[Span], old: str, new: str) -> Iterator[Span]:
    """Each span at its place in the new text. One whose words were changed is left out."""
    if old == new:
        yield from spans
        return
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    for span in spans:
        words = re.compile(f"(?={re.escape(old[span.start : span.end])})")
        before, after = ([found.start() for found in words.finditer(text)] for text in (old, new))
        if len(before) == len(after):
            start = after[before.index(span.start)]
        elif span.end <= head:
            start = span.start
        elif span.start >= len(old) - tail:
            start = span.start + len(new) - len(old)
        else:
            continue
        yield replace(span, start=start, end=start + span.end - span.start)


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((offset for offset, (a, b) in pairs if a != b), min(len(one), len(other)))
