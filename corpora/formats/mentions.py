"""Checking the mentions that a file states against the text at their offsets."""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from corpora.document import Document, Span
from corpora.files.options import ReadOptions
from corpora.files.sources import Source

Extents = tuple[tuple[int, int], ...]

CHARACTERS = "characters"
BYTES, UTF16 = "UTF-8 bytes", "UTF-16 units"
# How wide a character is to the tools that do not count code points.
WIDTHS: dict[str, Callable[[str], int]] = {
    BYTES: lambda character: len(character.encode(errors="replace")),
    UTF16: lambda character: 1 + (character > "\uffff"),
    "characters without carriage returns": lambda character: character != "\r",
}
UNITS = (CHARACTERS, *WIDTHS)

_BLANK_OR_QUOTE = re.compile("[\\s\"'`´ʼ‘’‚“”„′″«»]")
_TWO_LETTERS = re.compile(r"[^\W_\u3040-\u9fff]{2}")
_DASH = re.compile("[\u00ad\u2010-\u2015\u2212\ufe58\ufe63]")


@dataclass(frozen=True, slots=True)
class StatedMention:
    """A span with the offsets that its file gives, the text that it claims, and its place in the file."""

    span: Span
    stated: str | None
    where: int | str | None


def with_extents(span: Span, extents: Iterable[tuple[int, int]]) -> Span:
    pieces = tuple(extents)
    start, end = min(start for start, _ in pieces), max(end for _, end in pieces)
    return replace(span, start=start, end=end, fragments=pieces if len(pieces) > 1 else ())


def respaced(document: Document, text: str) -> Document:
    """The document with its spans carried over to the same text spaced otherwise."""
    old, new = ([i for i, letter in enumerate(t) if not letter.isspace()] for t in (document.text, text))
    spans = []
    for span in document.spans:
        ranks = [(bisect_left(old, start), bisect_left(old, end)) for start, end in span.extents]
        extents = [(new[first], new[last - 1] + 1) for first, last in ranks if first < last]
        spans.append(with_extents(span, extents) if extents else span)
    return replace(document, text=text, spans=tuple(spans))


def mention_text(text: str, extents: Extents) -> str:
    return " ".join(text[start:end] for start, end in extents)


def one_line(text: str) -> str:
    """Turn tabs and everything that some tool takes for a line end into spaces, keeping offsets."""
    return re.sub(r"[\t-\r\x1c-\x1e\x85\u2028\u2029]", " ", text)


def measure(text: str, unit: str) -> int:
    return len(text) if unit == CHARACTERS else sum(map(_width_of(text, unit), text))


def in_characters(text: str, mentions: Sequence[StatedMention], unit: str) -> list[StatedMention]:
    """Convert offsets counted in `unit`. One that falls inside a character becomes -1."""
    if unit == CHARACTERS or not mentions:
        return list(mentions)
    offsets = array("L", accumulate(map(_width_of(text, unit), text), initial=0))

    def position(offset: int) -> int:
        found = bisect_left(offsets, offset)
        return found if found < len(offsets) and offsets[found] == offset else -1

    return [
        replace(m, span=with_extents(m.span, ((position(s), position(e)) for s, e in m.span.extents)))
        for m in mentions
    ]


def _width_of(text: str, unit: str) -> Callable[[str], int]:
    return {character: WIDTHS[unit](character) for character in set(text)}.__getitem__


def _inside(text: str, span: Span) -> bool:
    return all(0 <= start < end <= len(text) for start, end in span.extents)


def _same(text: str, mention: StatedMention) -> bool:
    span, stated = mention.span, mention.stated
    if not _inside(text, span):
        return False
    if stated is None:
        return True
    found = mention_text(text, span.extents)
    if found == stated or one_line(found) == one_line(stated):
        return True
    # Tools disagree on how to quote a discontinuous mention.
    return bool(span.fragments) and (
        stated == text[span.start : span.end] or "".join(found.split()) == "".join(stated.split())
    )


def agrees(text: str, mention: StatedMention) -> bool:
    """Whether the offsets are right: a character may be swapped for one that looks alike, but none shifted."""
    if _same(text, mention):
        return True
    if not _inside(text, mention.span):
        return False
    found, stated = mention_text(text, mention.span.extents), mention.stated or ""
    return len(found) <= len(stated) and _plainly(found).rstrip() == _plainly(stated).rstrip()


def _plainly(words: str) -> str:
    """One spelling for all spaces and quotation marks, for all dashes, and for twins such as µ and μ."""
    words = _DASH.sub("-", _BLANK_OR_QUOTE.sub(" ", words))
    return "".join(twin if len(twin := unicodedata.normalize("NFKC", c)) == 1 else c for c in words)


def _is_whole(text: str, mention: StatedMention) -> bool:
    """Whether a mention that quotes no text at least cuts no word, and has no space at an end."""
    start, end = mention.span.start, mention.span.end
    if mention.stated is not None or not _inside(text, mention.span):
        return mention.stated is not None
    is_cut = any(at and _TWO_LETTERS.match(text, at - 1) for at in (start, end))
    return not (is_cut or text[start].isspace() or text[end - 1].isspace())


def place_mentions(
    text: str, mentions: Sequence[StatedMention], source: Source, options: ReadOptions
) -> tuple[Span, ...]:
    """Give the spans of one document, in whichever unit fits its mentions best."""
    if all(mention.stated is not None and _same(text, mention) for mention in mentions):
        return tuple(mention.span for mention in mentions)
    if text.isascii() and "\r" not in text:
        return check_mentions(text, mentions, source, options)
    by_unit = {unit: in_characters(text, mentions, unit) for unit in UNITS}
    fits = {
        unit: sum(agrees(text, mention) and _is_whole(text, mention) for mention in placed)
        for unit, placed in by_unit.items()
    }
    unit = max(fits, key=fits.__getitem__)
    note_unit(unit, source, options)
    is_doubtful = fits[CHARACTERS] == fits[UTF16] or fits[unit] < len(mentions)
    if is_doubtful and mentions[0].stated is None and by_unit[CHARACTERS] != by_unit[UTF16]:
        options.warn(
            f"{source.place(mentions[0].where)}: the offsets may count characters or, as a browser's do, "
            f"{UTF16}. They were read as {unit}, so check the mentions that follow an emoji."
        )
    return check_mentions(text, by_unit[unit], source, options)


def note_unit(unit: str, source: Source, options: ReadOptions) -> None:
    if unit != CHARACTERS:
        options.warn_once(f"{source.name}: offsets count {unit}; they were converted to characters.")


def check_mentions(
    text: str, mentions: Sequence[StatedMention], source: Source, options: ReadOptions
) -> tuple[Span, ...]:
    spans = []
    for mention in mentions:
        span, place = mention.span, source.place(mention.where)
        if _same(text, mention):
            spans.append(span)
        elif agrees(text, mention):
            options.warn(
                f"{place}: the mention differs from the text at {span.start}-{span.end} in spaces, "
                "quotation marks, hyphens or other look-alikes only; its offsets were kept."
            )
            spans.append(span)
        elif options.skip_mismatches:
            options.warn(f"{place}: the mention does not match the text at its offsets, and was left out.")
        else:
            raise source.error(
                mention.where,
                f"{_mismatch(text, mention)} Correct it, or leave it out with --skip-mismatches.",
            )
    return tuple(spans)


def _mismatch(text: str, mention: StatedMention) -> str:
    span = mention.span
    if span.start < 0:
        return "the mention's offsets fall outside the text, or inside a character."
    if not _inside(text, span):
        return f"the offsets {span.start}-{span.end} are not a stretch of the text, which has {len(text)} characters."
    found = mention_text(text, span.extents)
    return (
        f"the mention {(mention.stated or '')[:80]!r} does not match the text at {span.start}-{span.end}, "
        f"which is {found[:80]!r}."
    )
