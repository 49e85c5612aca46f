"""What follows `connect`: learning from the project's existing work, and scoring its pool."""

from backend.domain.learning.runs import TrainingOutcome
from backend.domain.projects import Project
from backend.jobs.leases import holding
from backend.jobs.syncing import rescore_all, sync
from backend.jobs.training import train_project
from backend.loop.projects import reload
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.training.due import outlook
from backend.store import Store, leases
from backend.studio.api import Studio
from backend.studio.sync.pulling import Pulled
from corpora.progress import Progress, silent


def catch_up(
    store: Store, studio: Studio, project: Project, *, train: bool, progress: Progress = silent
) -> tuple[Pulled, TrainingOutcome | None]:
    suggester = SuggestionService(store)
    served = suggester.models.serve(project).version
    pulled, shares = sync(suggester, studio, project, progress=progress)
    outcome = learn_existing_work(store, project, progress=progress) if train else None
    if suggester.models.serve(reload(store, project.id)).version != served:
        shares = sync(suggester, studio, reload(store, project.id), progress=progress)[1]
    rescore_all(suggester, studio, project, shares, progress=progress)
    return pulled, outcome


def learn_existing_work(
    store: Store, project: Project, *, progress: Progress = silent
) -> TrainingOutcome | None:
    """Train if there is reason to. A worker may have seen the same reason first, and is then waited for."""
    while True:
        project = reload(store, project.id)
        found = outlook(store, project)
        # Connecting again trains only if the schedule would have.
        if not (found.cause or (found.new_corrections and found.last_run is None)):
            return None
        outcome = train_project(store, project, sync=False, progress=progress)
        if outcome.outcome != "busy":
            return outcome
        progress("Waiting for the training that has already begun", 0, None)
        with holding(store, leases.training(project.id), wait=True):
            pass
