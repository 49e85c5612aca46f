"""Finding regions again by the words that they quote, after their text was edited.

Label Studio keeps a region's offsets when its text changes, so the offsets then point at other words.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from corpora.errors import UserError

Place = tuple[int, int]
# The editor writes a line break inside a region as a backslash and an n.
_BLANK = r"(?:\\n|\s)"


class TextChanged(UserError):
    """Regions no longer lie on the words that they quote."""


@dataclass(frozen=True, slots=True, order=True)
class Quote:
    start: int
    end: int
    words: str

    @property
    def is_whole(self) -> bool:
        """Whether the words are as long as the region. A line break may be quoted as two characters."""
        return abs(self.end - self.start - len(self.words)) <= len(re.findall(r"\\n|[\r\n]", self.words))

    def fits(self, text: str, shift: int = 0) -> bool:
        start, end = self.start + shift, self.end + shift
        return 0 <= start < end <= len(text) and _squeezed(text[start:end]) == _squeezed(self.words)


def follow(quotes: Sequence[Quote], text: str) -> dict[Quote, Place]:
    """The new places of the quotes that have moved. Raises TextChanged unless every one of them is certain."""
    every = sorted({quote for quote in quotes if _squeezed(quote.words)})
    moved = [quote for quote in every if not quote.fits(text)]
    if not moved:
        return {}
    # All are tried first, since a quote that still fits may have slid onto a repeat of its words.
    for group in (every, moved):
        if len(group) > 1 and len(shifts := _common_shifts(group, text)) == 1:
            return {quote: (quote.start + shifts[0], quote.end + shifts[0]) for quote in group}
    held = {(quote.start, quote.end) for quote in every if quote.fits(text)}
    options = [[place for place in _whole_words(quote, text) if place not in held] for quote in moved]
    earliest = _in_order(moved, options, forwards=True)
    # Words that were cut off with the end of the text, or that never filled their region, have not just moved.
    intact = all(quote.start < len(text) and quote.is_whole for quote in moved)
    if intact and earliest and earliest == _in_order(moved, options, forwards=False):
        return earliest
    raise TextChanged(
        f"The text has changed under the region at {moved[0].start}-{moved[0].end}, and it is not certain "
        "where the marked words are now. Mark them again in Label Studio."
    )


def _squeezed(words: str) -> str:
    return re.sub(_BLANK, "", words)


def _occurrences(quote: Quote, text: str) -> list[Place]:
    pattern = f"{_BLANK}*".join(map(re.escape, _squeezed(quote.words)))
    return [found.span(1) for found in re.finditer(f"(?=({pattern}))", text)]


def _whole_words(quote: Quote, text: str) -> list[Place]:
    def inside_a_word(offset: int) -> bool:
        return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()

    return [place for place in _occurrences(quote, text) if not any(map(inside_a_word, place))]


def _common_shifts(quotes: Sequence[Quote], text: str) -> list[int]:
    """The distances by which all the quotes can have moved together."""
    first = quotes[0]
    start = first.start + len(first.words) - len(first.words.lstrip())
    shifts = (found - start for found, _ in _occurrences(first, text))
    return [shift for shift in shifts if all(quote.fits(text, shift) for quote in quotes)]


def _in_order(
    quotes: Sequence[Quote], options: Sequence[Sequence[Place]], *, forwards: bool
) -> dict[Quote, Place] | None:
    """The earliest or the latest places that keep the quotes in their order. If both agree, there are no others."""
    step = 1 if forwards else -1
    places: dict[Quote, Place] = {}
    last = None
    for quote, possible in list(zip(quotes, options, strict=True))[::step]:
        kept = [
            place
            for place in possible[::step]
            if last is None or _sign(place[0] - places[last][0]) == _sign(quote.start - last.start)
        ]
        if not kept:
            return None
        places[quote], last = kept[0], quote
    return places


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
