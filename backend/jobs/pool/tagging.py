"""The pieces into which tagging a pool is shared out, and a command's wait for them."""

import time
from collections.abc import Callable
from functools import partial

from backend.domain.projects import Project
from backend.jobs.leases import holding
from backend.loop.pool import tagging
from backend.loop.projects import note_problem, reload
from backend.loop.suggesters.serving import SuggestionService
from backend.store import Store, leases
from corpora.errors import UserError
from corpora.progress import Progress

_LOOK_EVERY = 0.5  # seconds

# A piece of work, with the name of its lease.
Piece = tuple[str, Callable[[], None]]


def pieces(suggester: SuggestionService, project: Project) -> list[Piece]:
    return [
        (f"pool:{project.id}:tag:{shard.start}", partial(tagging.tag_shard, suggester, project, shard))
        for shard in tagging.due(suggester.store, project)
    ]


def follow(store: Store, project: Project, progress: Progress) -> tagging.TaggingStatus:
    """Wait until the pool is tagged. While no worker runs, this process takes the pieces itself."""
    suggester = SuggestionService(store)
    note_problem(store, project, "tagging", None)
    while (status := tagging.status(store, project := reload(store, project.id))) and not status.is_complete:
        if status.is_stopped:
            raise UserError("The tagging has been stopped.")
        progress("Tagging the pool", status.tagged, status.documents)
        with store.read() as session:
            has_worker = leases.count_workers(session) > 0
        if has_worker and (problem := project.problems.get("tagging")):
            raise UserError(f"{problem} The workers will try again.")
        if has_worker or not _take_piece(suggester, project):
            time.sleep(_LOOK_EVERY)
    if status is None:
        raise UserError(f"The pool of project {project.studio_id} is not being tagged.")
    return status


def _take_piece(suggester: SuggestionService, project: Project) -> bool:
    for lease, work in pieces(suggester, project):
        with holding(suggester.store, lease) as held:
            if held:
                work()
                return True
    return False
