"""What a project's lead decided where curators differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from corpora import Span
from corpora.document import RelationRules

# A revision's id, and the id of one of its regions.
RegionSource = tuple[int, str | None]


@dataclass(frozen=True, slots=True)
class Adjudication:
    """`settles` are the revisions that the lead saw. `sources` has, for each span, the regions that it stands for.

    `verdicts` has the other layers' by name: a row of a key and its value for whatever was in question.
    Those rows have the names of that day, which `renames` brings up to date, and follow its `relation_rules`.
    """

    task_id: int
    author: str
    settles: tuple[int, ...]
    spans: tuple[Span, ...]
    sources: tuple[tuple[RegionSource, ...], ...]
    made_at: datetime
    id: int = 0
    verdicts: Mapping[str, Sequence[Sequence[Any]]] = field(default_factory=dict, hash=False)
    renames: Mapping[str, str] = field(default_factory=dict, hash=False)
    relation_rules: RelationRules = field(default_factory=dict, hash=False)
