"""When a project is to be retrained, and how."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile

from cronsim import CronSim

from backend.domain.clock import now
from backend.domain.projects import Project
from backend.domain.runs import INTERRUPTED, Run, RunKind
from backend.domain.versions import NO_MODEL, STARTER
from backend.loop.training.sources import linked
from backend.loop.versions.models import model_labels, serving_version
from backend.store import Store, registry, revisions, runs

REQUESTED = "requested"
_REST_AFTER_FAILURE = timedelta(minutes=15)


@dataclass(frozen=True, slots=True)
class Outlook:
    """`cause` is why a training is due now, if one is, and `kind` what the next one will be."""

    cause: str | None
    kind: RunKind
    new_corrections: int
    next_scheduled: datetime | None
    last_run: Run | None
    # After a failure the schedule waits until then, since a run at once would fail in the same way.
    resting_until: datetime | None


def outlook(store: Store, project: Project, *, at: datetime | None = None) -> Outlook:
    at, settings = at or now(), project.settings
    with store.read() as session:
        history = runs.history(session, project.id)
        done = [run for run in history if run.outcome not in (None, "failed")]
        changes = revisions.changes_since(session, project.id, done[0].clock if done else 0)
        version = serving_version(session, project)
        model, labels = registry.find(session, version), model_labels(session, version)
    sources = linked(store, project, labels)
    untaught = bool(sources.with_new_labels)
    if project.trained_inputs:
        inputs_changed = sources.differ_from(project.trained_inputs)
    else:
        same_recipe = settings.recipe == (model.recipe if model else "default") or version == NO_MODEL
        own = any(not corpus.public for corpus in sources.corpora) or settings.vectors
        inputs_changed = bool(untaught or own or not (same_recipe or settings.recipe == STARTER))
    trained = [run for run in done if run.version]
    updates = len(list(takewhile(lambda run: run.kind == "update", trained)))
    full = inputs_changed or version == NO_MODEL or 0 < settings.full_every <= updates

    last_tick = _tick(settings.schedule, at, reverse=True)
    waiting_since = changes.first_at
    if inputs_changed:
        waiting_since = done[0].started_at if done else project.created_at
    interrupted = bool(history) and history[0].detail == INTERRUPTED
    cause = None
    if project.training_requested_at:
        cause = REQUESTED
    elif interrupted:
        cause, full = "the last training was interrupted", full or history[0].kind == "full"
    elif untaught and inputs_changed:
        cause = "new labels in the linked corpora"
    elif 0 < settings.retrain_after <= changes.count:
        cause = f"{changes.count} new corrections"
    elif last_tick and waiting_since and waiting_since < last_tick:
        cause = "schedule"
    return Outlook(
        cause=cause if project.labels else None,
        kind="full" if full else "update",
        new_corrections=changes.count,
        next_scheduled=_tick(settings.schedule, at),
        last_run=history[0] if history else None,
        resting_until=None if cause == REQUESTED else _rest(history),
    )


def _rest(history: Sequence[Run]) -> datetime | None:
    """One killed run says nothing about the next; two in a row may mean that memory runs out."""
    failures = list(takewhile(lambda run: run.outcome == "failed", history))
    if not failures or [run.detail for run in failures] == [INTERRUPTED]:
        return None
    return (failures[0].finished_at or failures[0].started_at) + _REST_AFTER_FAILURE


def _tick(schedule: str | None, at: datetime, *, reverse: bool = False) -> datetime | None:
    """The schedule is in this machine's time zone."""
    return next(CronSim(schedule, at.astimezone(), reverse=reverse), None) if schedule else None
