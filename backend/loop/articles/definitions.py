"""Sharing an article's abbreviations among its sections."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee

from backend.domain.sections import section_of
from model.pipeline import Prediction, Step, run
from model.rules.abbreviations import Abbreviation, find_abbreviations

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|[\r\n]")
# The characters of a defining sentence that are kept on either side of the definition.
_CONTEXT = 100


def borrowed_definitions(article: str, start: int, end: int) -> tuple[str, ...]:
    """For each short form that a stretch uses and does not define, the sentence that last defined it, or next does."""
    if end - start == len(article):
        return ()
    chosen: dict[str, Abbreviation] = {}
    for found in find_abbreviations(article):
        if found.start < end or found.short not in chosen:
            chosen[found.short] = found
    text = article[start:end]
    sentences = (
        _sentence(article, found)
        for short, found in chosen.items()
        if not start <= found.start < end and _is_used(short, text)
    )
    return tuple(dict.fromkeys(sentences))


def _is_used(short: str, text: str) -> bool:
    singular = short[:-1] if short.endswith("s") and short[:-1].isupper() else short
    return singular in text and bool(re.search(rf"(?<![^\W_]){re.escape(singular)}s?(?![^\W_])", text))


def _sentence(article: str, found: Abbreviation) -> str:
    start, end = min(found.start, found.long_start), max(found.end, found.long_end)
    before = _SENTENCE_END.split(article[max(0, start - _CONTEXT) : start] + "A")[-1][:-1]
    after = _SENTENCE_END.split(article[end : end + _CONTEXT])[0]
    if len(before) == _CONTEXT:
        before = before.partition(" ")[2]
    if len(after) == _CONTEXT:
        after = after.rpartition(" ")[0]
    return before + article[start:end] + after


def with_definitions(steps: Iterable[Step], predictions: Iterable[Prediction]) -> Iterator[Prediction]:
    """Run steps with each section's borrowed definitions after its text, where they find them as short forms."""
    given, lengthened = tee(predictions)
    for own, found in zip(given, run(steps, map(_lengthened, lengthened)), strict=True):
        text, document = own.document.text, found.document
        spans = tuple(span for span in document.spans if span.end <= len(text))
        yield replace(found, document=replace(document, text=text, spans=spans))


def _lengthened(so_far: Prediction) -> Prediction:
    section = section_of(document := so_far.document)
    text = "\n\n".join((document.text, *(section.definitions if section else ())))
    return replace(so_far, document=replace(document, text=text))
