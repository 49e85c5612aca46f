"""Looking spans up by their place in a text."""

from collections.abc import Iterable

from corpora.document import Span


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
