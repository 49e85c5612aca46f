"""Annotations as they are handed over to be recorded, whether a webhook or a listing brought them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from backend.domain.projects import Project
from backend.domain.tasks import Task
from backend.loop.intake.recording import Submission
from backend.studio import payloads, reading
from backend.studio.label_config import LabelConfig
from backend.studio.sync.restores import Arrival, place


def submissions(
    project: Project,
    config: LabelConfig | None,
    work: Iterable[tuple[payloads.Task, payloads.Annotation]],
    readable: Mapping[int, Task],
    action: str | None = None,
) -> Iterator[Submission]:
    """`action` is that of the webhook, if there was one."""
    arrival: Arrival = "listed" if not action else "updated" if action == "ANNOTATION_UPDATED" else "created"
    for listed, annotation in work:
        [found] = reading.submissions(
            project,
            config,
            listed,
            readable.get(listed.id or 0),
            [annotation],
            live=action is not None,
            in_bulk=action == "ANNOTATIONS_CREATED",
        )
        revision = replace(
            found.revision, task_created_at=listed.created_at, task_updated_at=listed.updated_at
        )
        unquoted = frozenset(str(item.get("id")) for item in annotation.result if _is_unquoted(item))
        yield replace(
            found,
            revision=revision,
            is_new=arrival == "created",
            place=partial(place, arrival=arrival),
            unquoted=unquoted,
        )


def _is_unquoted(item: Mapping[str, object]) -> bool:
    value = item.get("value")
    return item.get("type") == "labels" and isinstance(value, dict) and "text" not in value
