"""Model versions, and the decisions about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from backend.domain.clock import now

STARTER = "starter"
NO_MODEL = "none"
Action = Literal["pinned", "promoted", "rejected", "rolled back"]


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
