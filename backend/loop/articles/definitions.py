"""Sharing an article's abbreviations among its sections."""

import re
from dataclasses import dataclass, replace

from backend.domain.sections import section_of
from corpora import Document
from model.pipeline import DocumentStep
from model.rules.abbreviations import Abbreviation, find_abbreviations

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|[\r\n]")
# The characters of a defining sentence that are kept on either side of the definition.
_CONTEXT = 100
_OWN_LENGTH = "curaloop_own_length"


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


@dataclass(frozen=True)
class BorrowDefinitionsStep(DocumentStep):
    """Puts a section's borrowed definitions after its text, where every step that reads short forms finds them."""

    cacheable: bool = False

    def apply(self, document: Document) -> Document:
        section = section_of(document)
        if not (section and section.definitions):
            return document
        return replace(
            document,
            text="\n\n".join((document.text, *section.definitions)),
            meta={**document.meta, _OWN_LENGTH: len(document.text)},
        )


@dataclass(frozen=True)
class ReturnDefinitionsStep(DocumentStep):
    """Takes the borrowed definitions away again, with the spans that were found in them."""

    cacheable: bool = False

    def apply(self, document: Document) -> Document:
        meta = dict(document.meta)
        if not isinstance(length := meta.pop(_OWN_LENGTH, None), int):
            return document
        spans = tuple(span for span in document.spans if span.end <= length)
        return replace(document, text=document.text[:length], spans=spans, meta=meta)
