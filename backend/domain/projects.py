"""A Label Studio project as Curaloop knows it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from backend.domain.project_settings import ProjectSettings

FIRST_RELEASE = "0.1.0"
RELEASE = "0.2.0"


@dataclass(frozen=True, slots=True)
class ProjectKey:
    """Label Studio's id with the creation time in Unix seconds, since a reinstalled one uses the ids again."""

    studio_id: int
    created: int


@dataclass(frozen=True, slots=True)
class Label:
    """A label of the config. `since` is when it was added, unless it has always been there.

    `former` has the names that `project set --rename` has joined to it.
    """

    name: str
    alias: str | None = None
    since: datetime | None = None
    former: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """All that a setting or a model may call it, its own name first."""
        return tuple(filter(None, (self.name, self.alias, *self.former)))


@dataclass(frozen=True, slots=True)
class Connection:
    """What `connect` set up, and what it found there before."""

    title: str
    url: str
    sampling_before: str | None = None
    model_version_before: str | None = None
    showed_predictions_before: bool = True
    interactive_before: bool = False
    made_backend: bool = True
    made_webhook: bool = True


@dataclass(frozen=True, slots=True)
class Project:
    id: int
    key: ProjectKey
    title: str
    label_config: str
    config_at: datetime | None
    labels: tuple[Label, ...]
    settings: ProjectSettings
    given_settings: Mapping[str, Any]
    hand_settings: Mapping[str, Any]
    connection: Connection | None
    problems: Mapping[str, str]
    reported_tasks: int | None
    reported_annotations: int | None
    clock: int
    patched_through: int
    trained_inputs: str
    training_requested_at: datetime | None
    sync_due_at: datetime
    synced_at: datetime | None
    created_at: datetime
    made_by: str
    # How many curators Label Studio asks to annotate each task.
    required_overlap: int
    # Label Studio's names for the ids in `Revision.author` and `updated_by`. No export may hold them.
    curator_names: Mapping[str, str]

    @property
    def studio_id(self) -> int:
        return self.key.studio_id

    @property
    def label_names(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.labels)
