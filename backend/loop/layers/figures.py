"""What a layer is given, and gives back, for a report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from corpora import Document
from corpora.scoring import Counts

Json = dict[str, Any]
# Two curators' agreement under one layer, by the name of each measure and then by group.
Measures = Mapping[str, Mapping[str, Counts]]


class Figure(NamedTuple):
    """A count, a share, or None where there is neither. One with a `note` is among a page's headlines."""

    name: str
    value: float | None
    note: str = ""
    sign: str = ""

    def __str__(self) -> str:
        if isinstance(self.value, float):
            return f"{100 * self.value:.1f}{self.sign}"
        return "–" if self.value is None else f"{self.value:,}"


class Tally(NamedTuple):
    """`shares` are of what was suggested, except that of `added`, which is of what was submitted."""

    suggested: int
    counts: Mapping[str, int]
    shares: Mapping[str, float | None]


class Section(NamedTuple):
    """A part of a datasheet. Its table is `numeric` after the first column."""

    heading: str
    sentences: Sequence[str]
    header: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    numeric: bool = True


class Published(NamedTuple):
    """An export as its format holds it. Of one layer's marks, it counts the changes by kind, and those `dropped`."""

    documents: Sequence[Document]
    as_submitted: bool
    suggested: Counter[str]
    dropped: int
