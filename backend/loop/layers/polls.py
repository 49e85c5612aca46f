"""What a layer is given, and gives back, when curators' work is made one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from backend.domain.gold.adjudications import Adjudication
from backend.domain.revisions import Revision
from backend.loop.layers.opinions import Place
from corpora import Document, Span


@dataclass(frozen=True)
class Reading:
    """What one annotation says under one layer. A key that it lacks, or whose value is empty, abstains."""

    document: Document
    values: Mapping[Any, Any]
    # The keys whose value Curaloop filled in. They are no vote while a curator's own is to be had.
    derived: Collection[Any] = ()

    def has_say(self, key: Any) -> bool:
        return bool(self.values.get(key))


# What each curator had said, what the lead decided, and the keys that the decision does not reach.
Recalled = tuple[Sequence[Reading], Reading, set[Any]]


@dataclass(frozen=True, slots=True)
class Precedent:
    """A decision, with the revisions that the lead saw. `document` has the kept spans as they read today."""

    decision: Adjudication
    seen: Sequence[Revision]
    document: Document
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
    """A value that the lead can keep for a key. One that is `agreed` is kept without asking.

    Each of the `details` is a label and an id, or else no label and plain words. `facts` describe it in JSON.
    Of the `voters`, which are revisions, `marked_by` have it, though the `abstained` left its concept box empty.
    """

    key: Any
    value: Any
    words: str
    group: str
    details: Sequence[tuple[str, str]]
    facts: Mapping[str, Any]
    span: Span | None = None
    marked_by: Collection[int] = ()
    voters: Collection[int] = ()
    abstained: Collection[int] = ()
    in_gold: bool = False
    agreed: bool = False
