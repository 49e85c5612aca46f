"""When a project is to be retrained, and how."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile

from cronsim import CronSim

from backend.domain.clock import now
from backend.domain.learning.runs import INTERRUPTED, Run, RunKind
from backend.domain.learning.versions import NO_MODEL, STARTER, is_starter
from backend.domain.project_settings import AUTO, ProjectSettings
from backend.domain.projects import Project
from backend.loop.training.sources import LinkedSources, linked
from backend.loop.versions.lineage import find_model, model_labels, serving_version
from backend.store import Store, revisions
from backend.store.mending import mends
from backend.store.training import runs

REQUESTED = "requested"
EARLY = "early corrections"
# By default a training follows when the work has grown by a third, but by no fewer and no more than these.
_SOONEST, LATEST, _GROWTH = 3, 25, 3
# With no labels there is no network to train, and the order of the papers waits on each training.
_LATEST_WITHOUT_LABELS = 10
_REST_AFTER_FAILURE = timedelta(minutes=15)


@dataclass(frozen=True, slots=True)
class Outlook:
    """`cause` is why a training is due now, if one is, and `kind` what the next one will be.

    `due_after` is the number of new corrections that starts one, or 0 if none does.
    """

    cause: str | None
    kind: RunKind
    new_corrections: int
    due_after: int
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
        earlier = revisions.changes_since(session, project.id, 0).count - changes.count
        version = serving_version(session, project)
        # Half-mended work contradicts itself.
        is_mending = any(m.project_id == project.id and not m.problem for m in mends.running(session))
        known = model_labels(session, version)
    sources = linked(store, project, known)
    changed = inputs_changed(store, project, sources)
    trained = [run for run in done if run.version]
    updates = sum(run.cause != EARLY for run in takewhile(lambda run: run.kind == "update", trained))
    full = changed or version == NO_MODEL or 0 < settings.full_every <= updates

    due_after = corrections_due(settings, earlier, has_labels=bool(project.labels))
    if settings.retrain_after == AUTO and full and sources.corpora:
        due_after = LATEST  # Training on whole corpora takes minutes.
    last_tick = schedule_tick(settings.schedule, at, reverse=True)
    waiting_since = changes.first_at
    if changed:
        waiting_since = done[0].started_at if done else project.created_at
    interrupted = bool(history) and history[0].detail == INTERRUPTED
    cause = None
    if project.training_requested_at:
        cause = REQUESTED
    elif interrupted:
        cause, full = "the last training was interrupted", full or history[0].kind == "full"
    elif changed and sources.with_new_labels:
        cause = "new labels in the linked corpora"
    elif 0 < due_after <= changes.count:
        is_early = settings.retrain_after == AUTO and due_after < LATEST
        cause = EARLY if is_early else f"{changes.count} new corrections"
    elif last_tick and waiting_since and waiting_since < last_tick:
        cause = "schedule"
    return Outlook(
        # A request stays due even so, since only a run can answer it.
        cause=cause if cause == REQUESTED or not (refusal(project) or is_mending) else None,
        kind="full" if full else "update",
        new_corrections=changes.count,
        due_after=due_after,
        next_scheduled=schedule_tick(settings.schedule, at),
        last_run=history[0] if history else None,
        resting_until=None if cause == REQUESTED else _rest(history),
    )


def corrections_due(settings: ProjectSettings, earlier: int, *, has_labels: bool = True) -> int:
    """How many new corrections start a training, after so many that the last one had."""
    if isinstance(settings.retrain_after, int):
        return settings.retrain_after
    return min(LATEST if has_labels else _LATEST_WITHOUT_LABELS, max(_SOONEST, earlier // _GROWTH))


def refusal(project: Project) -> str | None:
    """Why the project cannot be trained at all."""
    if not project.schema.is_empty:
        return None
    cause = project.problems.get("config", "Its label config has not been read yet.")
    return f"Project {project.studio_id} cannot be trained, because it has no label to learn. {cause}"


def inputs_changed(store: Store, project: Project, sources: LinkedSources) -> bool:
    """Whether the corpora, dictionaries, vectors or recipe call for a full retraining."""
    if project.trained_inputs:
        return sources.differ_from(project.trained_inputs)
    with store.read() as session:
        model = find_model(session, serving_version(session, project))
    own_recipe = model and project.settings.recipe not in (
        STARTER,
        "default" if is_starter(model.version) else model.recipe,
    )
    own_corpus = any(not corpus.public for corpus in sources.corpora)
    return bool(sources.with_new_labels or own_corpus or project.settings.vectors or own_recipe)


def _rest(history: Sequence[Run]) -> datetime | None:
    """One killed run says nothing about the next; two in a row may mean that memory runs out."""
    failures = list(takewhile(lambda run: run.outcome == "failed", history))
    if not failures or [run.detail for run in failures] == [INTERRUPTED]:
        return None
    return (failures[0].finished_at or failures[0].started_at) + _REST_AFTER_FAILURE


def schedule_tick(schedule: str | None, at: datetime, *, reverse: bool = False) -> datetime | None:
    """The schedule is in this machine's time zone."""
    return next(CronSim(schedule, at.astimezone(), reverse=reverse), None) if schedule else None
