"""A worker's share of the work on pools: scoring and tagging them a shard at a time, and topping up their queues."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial

from backend.domain.clock import now
from backend.domain.projects import Project
from backend.jobs import syncing
from backend.jobs.failures import cause, report
from backend.jobs.leases import holding
from backend.jobs.pool import searching, tagging
from backend.jobs.pool.tagging import Piece
from backend.jobs.queue import open_queue
from backend.loop.pool import queueing, scoring, shortlist
from backend.loop.projects import note_problem, reload, request_sync
from backend.loop.suggesters.serving import SuggestionService
from backend.store import leases, projects
from backend.store.pool import pools, queued
from backend.studio.api import Studio, StudioError
from backend.studio.sync import feeding
from corpora.errors import UserError

_RETRY = timedelta(seconds=20)
# How often Label Studio is asked about a claim that has had no answer.
_LOOK_AGAIN = timedelta(seconds=5)
_FAILURES = {
    "pool": "The pool could not be scored.",
    "tagging": "The pool could not be tagged.",
    "queue": "The queue could not be topped up.",
}


class PoolJobs:
    """A job names no shard. It takes the most urgent one that is free, so none is wasted after a promotion."""

    def __init__(self, suggester: SuggestionService) -> None:
        self._suggester, self._store = suggester, suggester.store
        # A queue of its own, since a worker with no token for Label Studio can take these jobs too.
        self.huey = open_queue(self._store, "curaloop-pool")
        self._score = self.huey.task(name="score")(self._run_score)
        self._resting_until: dict[tuple[str, int], datetime] = {}
        self._scored_last = 0

    def schedule(self) -> None:
        """Keep one job waiting for as long as there is free work, so that every idle worker joins in."""
        if not self.huey.pending_count() and any(self._free_pieces()):
            self._score()

    def score_next(self) -> bool:
        """Do one piece of work, and say whether there was any."""
        for topic, project, (lease, work) in self._free_pieces():
            with holding(self._store, lease) as held:
                if held:
                    self._scored_last = project.id
                    with self._retried(project, topic):
                        work()
                        note_problem(self._store, project, topic, None)
                    return True
        return False

    def top_up(self, studio: Callable[[], Studio]) -> None:
        for project in self._active("queue"):
            with self._retried(project, "queue"):
                if self._needs_top_up(project):
                    self._top_up(studio(), project)
                note_problem(self._store, project, "queue", None)

    def search(self, is_stopping: Callable[[], bool]) -> None:
        for project in self._active("search"):
            searching.fetch_due(self._store, project, is_stopping)

    def _run_score(self) -> None:
        if self.score_next():
            self._score()

    def _free_pieces(self) -> Iterator[tuple[str, Project, Piece]]:
        """Every project's shortlist comes first, since curators wait for it. Then come tagging and the other scores."""
        urgent, tagged, later = (list[tuple[str, Project, Piece]]() for _ in range(3))
        for project in self._in_turn("pool"):
            with self._retried(project, "pool"):
                first, then = self._pieces(project)
                urgent += [("pool", project, piece) for piece in first]
                later += [("pool", project, piece) for piece in then]
        for project in self._in_turn("tagging"):
            with self._retried(project, "tagging"):
                tagged += [("tagging", project, piece) for piece in tagging.pieces(self._suggester, project)]
        for topic, project, piece in urgent + tagged + later:
            if not self._is_held(piece[0]):
                yield topic, project, piece

    def _in_turn(self, topic: str) -> list[Project]:
        return sorted(self._active(topic), key=lambda each: (each.id <= self._scored_last, each.id))

    def _pieces(self, project: Project) -> tuple[list[Piece], list[Piece]]:
        store, suggester = self._store, self._suggester
        needs, name = scoring.needs(store, project), f"pool:{project.id}"
        urgent: list[Piece] = [
            (f"{name}:shortlist:{shard}", partial(scoring.rescore, suggester, project, numbers))
            for shard, numbers in needs.stale.items()
        ]
        if needs.redraw:
            # Curators who work faster than lists are drawn must still find some of each one scored.
            is_unscored = all(listed.rank is None for listed in needs.shortlist)
            urgent.insert(int(is_unscored), (f"{name}:draw", partial(shortlist.redraw, store, project)))
        # A training needs the processor, and would outdate the scores.
        unscored = [] if self._is_held(leases.training(project.id)) else needs.unscored
        return urgent, [
            (f"{name}:shard:{shard.start}", partial(scoring.score_shard, suggester, project, shard))
            for shard in unscored
        ]

    def _needs_top_up(self, project: Project) -> bool:
        with self._store.read() as session:
            is_unanswered = queued.open_claims(session, project.id) or pools.get(session, project.id).wanted
            is_full = queueing.task_counts(session, project).queued >= project.settings.queue
        if is_unanswered and not self._is_resting("claims", project):
            return True
        return not is_full and queueing.room(self._store, project, scoring.needs(self._store, project)) > 0

    def _top_up(self, studio: Studio, project: Project) -> None:
        with holding(self._store, f"pool:{project.id}:queue") as held:
            if not held:
                return
            self._resting_until["claims", project.id] = now() + _LOOK_AGAIN
            new = feeding.top_up(self._store, studio, project, scoring.needs(self._store, project))
        if new and project.connection:
            try:
                syncing.rescore(self._suggester, studio, project.id, new)
            except StudioError:
                request_sync(self._store, project)
                raise

    def _is_resting(self, topic: str, project: Project) -> bool:
        return (until := self._resting_until.get((topic, project.id))) is not None and now() < until

    def _is_held(self, lease: str) -> bool:
        with self._store.read() as session:
            return leases.is_held(session, lease)

    def _active(self, topic: str) -> list[Project]:
        with self._store.read() as session:
            pooled = pools.project_ids(session)
            return [
                project
                for project in (projects.all_projects(session) if pooled else ())
                if project.id in pooled
                and (topic == "tagging" or queueing.is_active(project, pools.get(session, project.id)))
                and not self._is_resting(topic, project)
            ]

    @contextmanager
    def _retried(self, project: Project, topic: str) -> Iterator[None]:
        """A failure shows in `status`, and keeps no other project waiting."""
        try:
            yield
        except Exception as error:
            report(error)
            self._resting_until[topic, project.id] = now() + _RETRY
            with suppress(UserError):  # The project has been purged.
                message = f"{_FAILURES[topic]} {cause(error)}"
                note_problem(self._store, reload(self._store, project.id), topic, message)
