"""What a layer is given, and gives back."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from backend.domain.adjudications import Adjudication
from backend.domain.revisions import Revision
from backend.loop.layers.opinions import Place
from corpora import Document, Span
from corpora.scoring import LabelScores

# Two curators' agreement under one layer, by the name of each measure.
Measures = Mapping[str, LabelScores]


@dataclass(frozen=True)
class Reading:
    """What one annotation says under one layer. A key that it lacks, or whose value is empty, abstains."""

    document: Document
    values: Mapping[Any, Any]
    # The keys whose value Curaloop filled in. They are no vote while a curator's own is to be had.
    derived: Collection[Any] = ()

    def has_say(self, key: Any) -> bool:
        return bool(self.values.get(key))


@dataclass(frozen=True, slots=True)
class Precedent:
    """A decision with the revisions that the lead saw, and the spans that they kept, as those read today."""

    decision: Adjudication
    seen: Sequence[Revision]
    text: str
    # By the place at which the lead saw it, the regions that stand behind each span.
    kept: Mapping[Place, Sequence[Span]]


@dataclass(frozen=True, slots=True)
class Poll:
    """One layer's outcome on a task. `values` has every key, with None for one that lost.

    `readings` are the curators' in order of precedence, and `earlier` those that the lead saw and then the lead's
    own. It was `led` if the first curator prevails under every label, and otherwise perhaps `voted` on.
    """

    values: Mapping[Any, Any]
    readings: Sequence[Reading]
    earlier: Sequence[Reading]
    led: bool
    voted: bool


@dataclass(frozen=True, slots=True)
class Option:
    """A value that the lead can keep for a key. Of the `voters`, which are revisions, `marked_by` have it.

    Each of the `details` is a label and an id, or else no label and plain words. `facts` describe it in JSON.
    """

    key: Any
    value: Any
    words: str
    group: str
    details: Sequence[tuple[str, str]]
    facts: Mapping[str, Any] = field(hash=False)
    span: Span | None = None
    marked_by: tuple[int, ...] = ()
    voters: tuple[int, ...] = ()
    # Those among `marked_by` who left the concept box empty.
    abstained: tuple[int, ...] = ()
    in_gold: bool = False
    # Whether it is kept without asking.
    agreed: bool = False


class Change(NamedTuple):
    """What became of one suggested or added thing, and the group to which it moved, if it did."""

    group: str
    kind: str
    moved_to: str | None = None


@dataclass(frozen=True, slots=True)
class Tally:
    """`shares` are of what was suggested, except that of `added`, which is of what was submitted."""

    suggested: int
    counts: Mapping[str, int]
    shares: Mapping[str, float | None]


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


@dataclass(frozen=True, slots=True)
class Section:
    """A part of a datasheet. Its table is `numeric` after the first column."""

    heading: str
    sentences: Sequence[str]
    header: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    numeric: bool = True


@dataclass(frozen=True, slots=True)
class Published:
    """An export. `documents` are as its format holds them, and `suggested` counts one layer's changes by kind."""

    documents: Sequence[Document]
    format: str
    as_submitted: bool
    suggested: Counter[str]
    # How many of the layer's marks the format has no place for.
    dropped: int
