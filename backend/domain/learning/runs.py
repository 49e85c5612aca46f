"""Training runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

INTERRUPTED = "The training was interrupted."
RunKind = Literal["update", "full"]


@dataclass(frozen=True, slots=True)
class Run:
    """`clock` is the project's when the run read its corrections. A run in progress has no outcome."""

    id: int
    kind: str
    cause: str
    clock: int
    outcome: str | None
    version: str | None
    detail: str
    started_at: datetime
    finished_at: datetime | None
    # A digest of the corrections that it trained on.
    learned: str | None = None


@dataclass(frozen=True, slots=True)
class TrainingOptions:
    """What one training does otherwise than its project's settings say. With `again` it needs nothing new."""

    kind: RunKind | None = None
    recipe: str | None = None
    overrides: Mapping[str, str] = field(default_factory=dict)
    vectors: Sequence[str] = ()
    seed: int = 0
    again: bool = False

    @property
    def insist(self) -> bool:
        """Whether the same corrections are to be trained on once more."""
        return bool(self.again or self.kind or self.recipe or self.overrides or self.vectors)


@dataclass(frozen=True, slots=True)
class TrainingOutcome:
    outcome: Literal["promoted", "rejected", "not-due", "busy", "failed"]
    detail: str
    version: str | None = None
    kind: str | None = None
    figures: Mapping[str, Any] = field(default_factory=dict)
