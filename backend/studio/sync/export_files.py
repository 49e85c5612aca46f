"""Label Studio's JSON export of a project, as a listing of its tasks."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from backend.domain.clock import now
from backend.domain.projects import Project
from backend.studio import payloads
from corpora.errors import UserError
from corpora.files.finding import find_sources
from corpora.files.json_values import is_array, stream_json

# Label Studio names the file for the minute, in UTC, in which it was made.
_NAMED_TIME = re.compile(r"project-\d+-at-(\d{4}(?:-\d\d){4})-")


def read_tasks(path: Path, project: Project) -> Iterator[payloads.Task]:
    advice = "Export the project from Label Studio in the format JSON."
    for source in find_sources(path):
        if not is_array(source):
            raise UserError(f"{source.name} is not a list of tasks. {advice}")
        for number, raw in enumerate(stream_json(source, "item"), 1):
            if not isinstance(raw, dict) or not {"id", "data", "annotations"} <= raw.keys():
                raise UserError(f"{source.name}: task {number} lacks its id, data or annotations. {advice}")
            if raw.get("project", project.studio_id) != project.studio_id:
                raise UserError(
                    f"{source.name} is an export of project {raw['project']}, not {project.studio_id}."
                )
            with source.at(f"task {number}"):
                task = payloads.check(payloads.Task, raw)
            yield task


def made_after(path: Path, project: Project) -> datetime:
    """The latest time that the file is known to follow. All of it is read, so a fault anywhere shows here."""
    newest = datetime.fromtimestamp(project.key.created, UTC)
    for task in read_tasks(path, project):
        newest = max(newest, task.updated_at or newest, *(a.updated_at for a in task.annotations))
    return max(newest, _named_time(path) or newest)


def saved_at(path: Path) -> datetime:
    """When the file seems to have been made. Copying it may have made that later, so nothing is deleted by it."""
    return _named_time(path) or min(now(), datetime.fromtimestamp(path.stat().st_mtime, UTC))


def _named_time(path: Path) -> datetime | None:
    if named := _NAMED_TIME.match(path.name):
        with suppress(ValueError):
            return min(now(), datetime.strptime(named[1], "%Y-%m-%d-%H-%M").replace(tzinfo=UTC))
    return None
