"""Running the mends that are due, one at a time for each project, in a worker, a command or a request."""

import time
from contextlib import suppress

from backend.domain.mends import Mend
from backend.domain.projects import Project
from backend.jobs.failures import cause
from backend.jobs.leases import holding
from backend.store import Store
from backend.store.mending import mends
from backend.studio.api import SET_TOKEN, Studio, StudioError
from backend.studio.mending import carry_out
from corpora.progress import Progress, silent

NEEDS_TOKEN = f"A mend is written into Label Studio, which needs its API. {SET_TOKEN}"
_SMALL = 5  # annotations


def check_reach(store: Store, project: Project) -> None:
    """An order is taken only if it can be carried out."""
    if store.settings.label_studio_token is None:
        raise StudioError(NEEDS_TOKEN)
    with Studio(store.settings) as studio:
        studio.same_project(project)


def prepare(store: Store, project: Project, progress: Progress = silent) -> None:
    """Finish any mend that was cut off, so that the next starts from its result."""
    check_reach(store, project)
    finish(store, project.id, progress)


def due(store: Store, project_id: int | None = None) -> list[Mend]:
    with store.read() as session:
        return [mend for mend in mends.running(session) if project_id in (None, mend.project_id)]


def run(store: Store, studio: Studio, project_id: int, progress: Progress = silent) -> bool:
    """Say whether they are done, and not left to another process that is at work on them.

    One that fails keeps the cause, and stays due.
    """
    with holding(store, f"mend:{project_id}") as held:
        while held and (waiting := due(store, project_id)):
            try:
                carry_out(store, studio, waiting[0], progress)
            except Exception as error:
                with store.write() as session:
                    mends.change(session, waiting[0].id, problem=cause(error))
                raise
    return held


def finish(store: Store, project_id: int, progress: Progress = silent) -> None:
    """Return once the project's mends are done, by this process or by a worker."""
    with Studio(store.settings) as studio:
        while (waiting := due(store, project_id)) and not run(store, studio, project_id, progress):
            with store.read() as session:
                progress(waiting[0].state.capitalize(), *mends.headway(session, waiting[0]))
            time.sleep(0.5)


def run_if_small(store: Store, project: Project) -> None:
    """For a request, which leaves a larger mend to the worker."""
    with store.read() as session:
        headway = [mends.headway(session, mend) for mend in due(store, project.id)]
    if sum(total - done for done, total in headway) <= _SMALL:
        # The mend keeps the cause of a failure, and the worker tries again.
        with suppress(StudioError), Studio(store.settings) as studio:
            run(store, studio, project.id)
