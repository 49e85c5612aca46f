"""Moving spans and passages along a text."""

from dataclasses import replace

from corpora import Span
from corpora.document import Passage


def moved_span(span: Span, by: int) -> Span:
    fragments = tuple((start + by, end + by) for start, end in span.fragments)
    return replace(span, start=span.start + by, end=span.end + by, fragments=fragments)


def moved_passage(passage: Passage, by: int) -> Passage:
    attributes = dict(passage.attributes)
    match attributes:
        # BioC's sentences are kept as offsets into the whole text.
        case {"sentences": [[int(), int()], *_] as sentences}:
            attributes["sentences"] = [[start + by, end + by] for start, end in sentences]
    return replace(passage, start=passage.start + by, end=passage.end + by, attributes=attributes)
