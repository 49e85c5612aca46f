"""What follows `connect`: learning from the project's existing work, and scoring its pool."""

from backend.jobs.syncing import sync_and_rescore
from backend.jobs.training import train_project
from backend.loop.due import outlook
from backend.loop.projects import reload
from backend.loop.retraining import Choices, Outcome
from backend.loop.serving import Suggester
from backend.store import Store
from backend.store.projects import Project
from backend.studio.api import Studio
from backend.studio.sync import Pulled, pull
from corpora.progress import Progress, silent


def catch_up(
    store: Store, studio: Studio, project: Project, *, train: bool, progress: Progress = silent
) -> tuple[Pulled, Outcome | None]:
    pulled = pull(store, studio, project, progress=progress)
    project = reload(store, project.id)
    found, outcome = outlook(store, project), None
    # Connecting again trains only if the schedule would have.
    if train and (found.cause or (found.new_corrections and found.last_run is None)):
        outcome = train_project(store, project, Choices(), sync=False, progress=progress)
    sync_and_rescore(Suggester(store), studio, project, progress=progress)
    return pulled, outcome
