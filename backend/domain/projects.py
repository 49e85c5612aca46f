"""A Label Studio project as Curaloop knows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Literal, Self

from backend.domain.clock import now
from backend.domain.project_settings import ProjectSettings
from backend.domain.schema import Label, Schema

RELEASE = "0.3.0"
# A sync that was made during a gap counts for this much of what follows it: the time to start a server.
_GRACE = timedelta(minutes=2)

# Why a webhook was refused: it lacked the password, or called the server by a name that it does not know.
Refusal = Literal["password", "address"]


@dataclass(frozen=True, slots=True)
class ProjectKey:
    """Label Studio's id with the creation time in Unix seconds, since a reinstalled one uses the ids again."""

    studio_id: int
    created: int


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
    former_titles: Sequence[str] = ()

    @property
    def titles(self) -> tuple[str, ...]:
        """Every name under which predictions have been stored."""
        return (self.title, *self.former_titles)

    def renamed(self, title: str) -> Self:
        return replace(self, title=title, former_titles=[old for old in self.titles if old != title])


@dataclass(frozen=True, slots=True)
class Gap:
    """A stretch of time within which webhooks were refused, or no server was there to take them."""

    since: datetime
    until: datetime


@dataclass(frozen=True)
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
    # How many curators Label Studio asks to annotate each task.
    required_overlap: int
    # Label Studio's names for the ids in `Revision.author` and `updated_by`. No export may hold them.
    curator_names: Mapping[str, str]
    # When a server was last known to be running, and why the project's last webhook was refused, if it was.
    listened_at: datetime | None
    gap: Gap | None
    refusal: Refusal | None
    # The tasks that changed when an earlier release's revisions were read again, by what changed in them.
    mended: Mapping[str, Sequence[int]]
    # The config's types of relation. Each `since` is when Curaloop first saw it there.
    relation_types: tuple[Label, ...] = ()

    @property
    def studio_id(self) -> int:
        return self.key.studio_id

    @property
    def label_names(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.labels)

    @property
    def relation_names(self) -> tuple[str, ...]:
        return tuple(type.name for type in self.relation_types)

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.labels, self.settings, self.relation_types, self.label_config)

    def uncovered(self, *, is_served: bool) -> Gap | None:
        """The stretch within which work may have been missed. It lasts until now if no server is running."""
        return self.unsynced(
            self.gap_from(self.listened_at) if self.listened_at and not is_served else self.gap
        )

    def gap_from(self, since: datetime) -> Gap:
        """From then until now, joined to the earlier gap if no sync has covered that."""
        earlier = self.unsynced(self.gap)
        return Gap(min(since, earlier.since) if earlier else since, now())

    def unsynced(self, gap: Gap | None) -> Gap | None:
        if gap is None or self.synced_at is None or self.synced_at <= gap.since:
            return gap
        return Gap(self.synced_at, gap.until) if self.synced_at + _GRACE < gap.until else None
