"""Finding terms in text by whole tokens, in a set that grows without being rebuilt."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from corpora import Span
from corpora.text.tokens import tokenize

LONGEST_TERM = 16  # tokens
_LONGEST_KEY = 300  # characters


def term_key(mention: str) -> str | None:
    """What the spellings of a term share, or None for a stretch that is no term."""
    words = tokenize(mention).words
    key = " ".join(map(_folded, words))
    fits = len(words) <= LONGEST_TERM and len(key) <= _LONGEST_KEY
    return key if fits and key.isprintable() and any(map(str.isalnum, key)) else None


def _folded(word: str) -> str:
    """Case tells "AS" from "as" and "ALL" from "all"; in longer words it means nothing."""
    is_short_form = len(word) <= 2 or (len(word) <= 5 and word[1:] != word[1:].lower())
    return word if is_short_form else word.casefold()


@dataclass(frozen=True, slots=True)
class Occurrence:
    start: int
    end: int
    key: str


class Phrases:
    def __init__(self, keys: Iterable[str] = ()) -> None:
        self._keys: set[str] = set()
        self._openings: set[str] = set()
        for key in keys:
            self.add(key)

    def add(self, key: str) -> None:
        words = key.split(" ")
        self._openings.update(" ".join(words[:length]) for length in range(1, len(words) + 1))
        self._keys.add(key)

    def find(self, text: str) -> Iterator[Occurrence]:
        """Every occurrence, overlapping ones included."""
        if not self._keys:
            return
        tokens = tokenize(text)
        words = list(map(_folded, tokens.words))
        for first, key in enumerate(words):
            last = first
            while key in self._openings:
                if key in self._keys:
                    yield Occurrence(tokens.starts[first], tokens.ends[last], key)
                last += 1
                if last == len(words):
                    break
                key = f"{key} {words[last]}"


class Layer:
    """Spans on one text, with a quick answer to which of them touch a stretch."""

    _CELL = 64

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self._cells: dict[int, list[Span]] = {}
        for span in spans:
            self.add(span)

    def add(self, span: Span) -> None:
        for cell in self._covering(span.start, span.end):
            self._cells.setdefault(cell, []).append(span)

    def remove(self, span: Span) -> None:
        for cell in self._covering(span.start, span.end):
            self._cells[cell].remove(span)

    def touching(self, start: int, end: int) -> list[Span]:
        near = (span for cell in self._covering(start, end) for span in self._cells.get(cell, ()))
        return list({id(span): span for span in near if span.start < end and start < span.end}.values())

    def spans(self) -> tuple[Span, ...]:
        every = {id(span): span for cell in self._cells.values() for span in cell}
        return tuple(sorted(every.values(), key=lambda span: (span.start, -span.end, span.label)))

    def _covering(self, start: int, end: int) -> range:
        return range(start // self._CELL, (end - 1) // self._CELL + 1)
