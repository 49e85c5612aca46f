"""Model versions, and the decisions about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from backend.domain.clock import now

# What users call the starter that comes with Curaloop. In release 0.1.0 this was also its version.
STARTER = "starter"
NO_MODEL = "none"
# A rollback is stored once, under the version that serves after it. Reports call that one `restored`.
Action = Literal["pinned", "promoted", "rejected", "rolled back", "restored", "upgraded"]


def is_starter(version: str) -> bool:
    """Whether this is the starter of any release."""
    return version.partition("-")[0] == STARTER


@dataclass(frozen=True, slots=True)
class ModelVersion:
    version: str
    project_id: int | None
    parent: str | None
    language: str
    recipe: str
    labels: tuple[str, ...]
    created_at: datetime = field(default_factory=now)
    damage: str | None = None
    pruned_at: datetime | None = None

    @property
    def usable(self) -> bool:
        return self.damage is None and self.pruned_at is None


@dataclass(frozen=True, slots=True)
class Decision:
    action: Action
    version: str
    previous: str | None
    reason: str
    figures: Mapping[str, Any] = field(default_factory=dict)
    made_at: datetime = field(default_factory=now)
