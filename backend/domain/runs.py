"""Training runs."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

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
