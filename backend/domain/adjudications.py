"""What a project's lead decided where curators differ."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from corpora import Span
from corpora.relations import TypedPair

# A revision's id, and the id of one of its regions.
RegionSource = tuple[int, str | None]


@dataclass(frozen=True, slots=True)
class Adjudication:
    """`settles` are the revisions that the lead saw. `sources` has, for each span, the regions that it stands for.

    `relations` says whether each one that was in question is kept. The other relations of those revisions are.
    """

    task_id: int
    author: str
    settles: tuple[int, ...]
    spans: tuple[Span, ...]
    sources: tuple[tuple[RegionSource, ...], ...]
    made_at: datetime
    id: int = 0
    relations: Mapping[TypedPair, bool] = field(default_factory=dict, hash=False)
