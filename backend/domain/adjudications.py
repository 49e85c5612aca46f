"""What a project's lead decided where curators differ."""

from dataclasses import dataclass
from datetime import datetime

from corpora import Span

# A revision's id, and the id of one of its regions.
RegionSource = tuple[int, str | None]


@dataclass(frozen=True, slots=True)
class Adjudication:
    """`settles` are the revisions that the lead saw. `sources` has, for each span, the regions that it stands for."""

    task_id: int
    author: str
    settles: tuple[int, ...]
    spans: tuple[Span, ...]
    sources: tuple[tuple[RegionSource, ...], ...]
    made_at: datetime
    id: int = 0
