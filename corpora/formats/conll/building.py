"""A document from tokens and their tags."""

import re
from collections.abc import Iterator
from dataclasses import replace

from corpora.document import Document, Span
from corpora.files import limits

TAG = re.compile(r"[Oo]|([BIESLU])|([BIESLUbieslu])[-_](\S.*)", re.DOTALL)
# The label of a corpus that tags with a bare B and I.
_UNNAMED = "Entity"


class DocumentBuilder:
    """Joins tokens by spaces and sentences by line breaks, decoding IOB1, IOB2, IOBES and BILOU alike."""

    def __init__(self, id: str | None = None) -> None:
        self.id = id
        self._length = 0
        self._pieces: list[str] = []
        self._spans: list[Span] = []
        self._gap = ""
        self._open: str | None = None

    def add(self, token: str, tag: re.Match[str]) -> None:
        """Add a token, with its tag as `TAG` matched it."""
        prefix, label = (tag[1] or tag[2] or "O").upper(), tag[3] or _UNNAMED
        start = self._length + len(self._gap)
        self._pieces += [self._gap, token]
        self._length, self._gap = start + len(token), " "
        limits.check_length(self._length)
        if prefix in "IEL" and self._open == label:
            self._spans[-1] = replace(self._spans[-1], end=self._length)
        elif prefix != "O":
            self._spans.append(Span(start, self._length, label))
        self._open = label if prefix in "BI" else None

    def end_sentence(self) -> None:
        self._gap, self._open = "\n" if self._length else "", None

    def finish(self) -> Iterator[Document]:
        if self._length or self.id:
            yield Document("".join(self._pieces), id=self.id, spans=tuple(self._spans))
