"""Tag schemes: spans of tokens written as one tag a token, and read back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

OUTSIDE = "O"


class TokenSpan(NamedTuple):
    """Tokens `start` up to, but not including, `end`."""

    start: int
    end: int
    label: str


class Scheme(Protocol):
    def tags(self, labels: Sequence[str]) -> list[str]:
        """Every tag for these labels, with `OUTSIDE` first."""

    def allows(self, previous: str, following: str) -> bool:
        """Whether one tag may follow another. The edges of a sentence count as `OUTSIDE`."""

    def encode(self, spans: Iterable[TokenSpan], length: int) -> list[str]:
        """The tags of a sentence of `length` tokens."""

    def decode(self, tags: Sequence[str]) -> list[TokenSpan]:
        """The spans of any sequence of tags, well formed or not."""


@dataclass(frozen=True, slots=True)
class FlatScheme:
    """IOB2 or, when it marks ends, IOBES. Of spans that overlap, it keeps the longest."""

    marks_ends: bool

    def tags(self, labels: Sequence[str]) -> list[str]:
        prefixes = "BIES" if self.marks_ends else "BI"
        return [OUTSIDE, *(f"{prefix}-{label}" for label in labels for prefix in prefixes)]

    def allows(self, previous: str, following: str) -> bool:
        is_open = previous[0] in "BI"
        if following[0] in "IE":
            return is_open and previous[2:] == following[2:]
        return not (is_open and self.marks_ends)

    def encode(self, spans: Iterable[TokenSpan], length: int) -> list[str]:
        tags = [OUTSIDE] * length
        for start, end, label in sorted(spans, key=lambda span: (span[0] - span[1], span)):
            if start >= end or any(tag != OUTSIDE for tag in tags[start:end]):
                continue
            tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
            if self.marks_ends:
                tags[end - 1] = f"{'S' if end - start == 1 else 'E'}-{label}"
        return tags

    def decode(self, tags: Sequence[str]) -> list[TokenSpan]:
        """Like conlleval, let a stray I or E open a span, so that IOB1, IOB2 and IOBES all read alike."""
        spans: list[TokenSpan] = []
        previous = OUTSIDE
        for index, tag in enumerate(tags):
            if tag[0] in "IE" and previous[0] in "BI" and previous[2:] == tag[2:]:
                spans[-1] = spans[-1]._replace(end=index + 1)
            elif tag != OUTSIDE:
                spans.append(TokenSpan(index, index + 1, tag[2:]))
            previous = tag
        return spans


IOB2 = FlatScheme(marks_ends=False)
IOBES = FlatScheme(marks_ends=True)
