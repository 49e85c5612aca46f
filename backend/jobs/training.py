"""One training run for a project, under its lease."""

import logging

from backend.domain.clock import now
from backend.domain.learning.runs import TrainingOptions, TrainingOutcome
from backend.domain.projects import Project
from backend.jobs.leases import holding
from backend.loop.projects import reload
from backend.loop.training.due import outlook
from backend.loop.training.retraining import retrain
from backend.loop.versions.decisions import count_choices
from backend.loop.versions.models import Models
from backend.store import Store, leases
from backend.store.training import runs
from backend.studio.api import Studio, StudioError
from backend.studio.sync.pulling import pull
from corpora.errors import UserError
from corpora.progress import Progress, silent

log = logging.getLogger(__name__)


def is_due(store: Store, project: Project) -> bool:
    """For the schedule. A run whose process has died is marked failed here, which makes it due again."""
    with store.read() as session:
        if leases.is_held(session, leases.training(project.id)):
            return False
        abandoned = runs.has_unfinished(session, project.id)
    if abandoned:
        with holding(store, leases.training(project.id)) as held, store.write() as session:
            if held:
                runs.fail_unfinished(session, project.id)
    found = outlook(store, project)
    return found.cause is not None and not (found.resting_until and now() < found.resting_until)


def train_project(
    store: Store,
    project: Project,
    options: TrainingOptions | None = None,
    *,
    if_due: bool = False,
    sync: bool = True,
    progress: Progress = silent,
) -> TrainingOutcome:
    """Sync if there is a token, then train."""
    with holding(store, leases.training(project.id)) as held:
        if not held:
            return TrainingOutcome("busy", f"Project {project.studio_id} is being trained already.")
        with store.write() as session:
            runs.fail_unfinished(session, project.id)
            choices = count_choices(session, project.id)
        if sync:
            sync_first(store, project, progress=progress)
        options = options or TrainingOptions()
        return retrain(
            Models(store), project, options, choices_before=choices, if_due=if_due, progress=progress
        )


def sync_first(store: Store, project: Project, *, progress: Progress = silent) -> None:
    if store.settings.label_studio_token is None:
        return
    try:
        with Studio(store.settings) as studio:
            pull(store, studio, project, progress=progress)
    except UserError as error:
        raise StudioError(f"{error} To go on with the corrections already stored, add --no-sync.") from None


def run_scheduled(store: Store, project_id: int) -> None:
    """What the worker's child does. A sync that fails is no reason to leave stored work unlearned."""
    project = reload(store, project_id)
    try:
        outcome = train_project(store, project, if_due=True)
    except StudioError:
        log.warning("Project %s could not be synced, and is trained on what is stored.", project.studio_id)
        outcome = train_project(store, project, if_due=True, sync=False)
    log.info("Training of project %s: %s. %s", project.studio_id, outcome.outcome, outcome.detail)
