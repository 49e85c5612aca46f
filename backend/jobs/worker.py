"""The worker: it asks the database what is due, and runs the jobs. Any number may run side by side."""

import logging
import secrets
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta

from backend.domain.clock import now
from backend.jobs import children, mending, syncing, training
from backend.jobs.failures import cause, report
from backend.jobs.leases import holding
from backend.jobs.pool.pooling import PoolJobs
from backend.jobs.queue import open_queue
from backend.loop.fact_index import curated
from backend.loop.projects import note_problem, reload
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions.decisions import follow_starter_everywhere
from backend.loop.versions.pruning import forget_removed_models
from backend.process_memory import share_one_heap
from backend.store import Store, leases, projects
from backend.store.library import corpora
from backend.store.serving.stamps import training_stamps
from backend.studio.api import Studio, StudioError
from backend.studio.sync import refresh
from corpora.errors import UserError

log = logging.getLogger(__name__)

_RETRY = timedelta(seconds=20)
# A burst of imports or deletions asks for one sync, not for one each.
_SETTLE = timedelta(seconds=1)
_CLOCK_SKEW = timedelta(minutes=1)
_PAUSE_AFTER_ERROR = 5  # seconds
_TIME_TO_FINISH = 3  # seconds


class Worker:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._suggester = SuggestionService(store)
        self._huey = open_queue(store)
        self._sync = self._huey.task(name="sync", priority=1)(self._run_sync)
        self._rescore = self._huey.task(name="rescore")(self._run_rescore)
        self._pools = PoolJobs(self._suggester)
        self._queues = [self._huey] * bool(store.settings.label_studio_token) + [self._pools.huey]
        self._trainer: subprocess.Popen[bytes] | None = None
        self._trained_last = 0  # The project of the running trainer, or of the last one.
        self._resting_until: dict[int, datetime] = {}
        self._not_due: dict[int, object] = {}  # Each project's stamp when it was last found not to be due.
        self._edits_since: dict[int, datetime] = {}
        self._looked_at = self._trust_leases_at = now()
        self._stopping = threading.Event()
        self._studio: Studio | None = None
        self._resources = ExitStack()

    def run(self, stopping: threading.Event) -> bool:
        """Work until told to stop, and say whether every job then came to its end."""
        self._stopping = stopping
        share_one_heap()
        steps = [(self._tidy, 60.0), (self._take_jobs, 0.3), (self._pools.schedule, 0.5)]
        steps += [(lambda: self._pools.search(stopping.is_set), 2.0)]
        if self._store.settings.label_studio_token:
            # Patches and top-ups have threads of their own, so that they wait behind nothing.
            steps += [(self._schedule_syncs, 0.5), (self._patch, 0.15), (self._follow_edits, 3.0)]
            steps += [(lambda: self._pools.top_up(self._api), 0.5), (self._mend, 1.0)]
        threads = [threading.Thread(target=self._repeat, args=step, daemon=True) for step in steps]
        with holding(self._store, leases.WORKER + secrets.token_hex(4)), self._resources:
            with self._store.write() as session:
                for project in projects.all_projects(session):  # To find what happened while none was up.
                    projects.change(session, project.id, sync_due_at=now())
            follow_starter_everywhere(self._store)
            corpora.discard_editions(self._store, ())  # Of imports that were killed.
            for thread in threads:
                thread.start()
            log.info("The worker has started.")
            try:
                self._repeat(self._start_training, 2.0)
            finally:
                if self._trainer:
                    children.stop(self._trainer)
            deadline = time.monotonic() + _TIME_TO_FINISH
            for thread in threads:
                thread.join(max(0, deadline - time.monotonic()))
        return not any(thread.is_alive() for thread in threads)

    def _start_training(self) -> None:
        at = now()
        # After a laptop's sleep or an outage every lease has run out, and the living need time to renew theirs.
        if at > self._looked_at + leases.TERM / 2:
            self._trust_leases_at = at + leases.TERM / 4
        self._looked_at = at
        if self._is_training() or at < self._trust_leases_at:
            return
        # A schedule goes by whole minutes.
        stamps = {id: (stamp, at.timestamp() // 60) for id, stamp in training_stamps(self._store).items()}
        changed = [id for id, stamp in stamps.items() if stamp != self._not_due.get(id)]
        # In turns: a busy project is often due again when its training ends.
        for id in sorted(changed, key=lambda id: (id <= self._trained_last, id)):
            if at < self._resting_until.get(id, at):
                continue
            try:
                with self._store.read() as session:
                    project, is_busy = projects.get(session, id), leases.is_held(session, leases.training(id))
                # Start Training can arrive just before the annotation that set it off.
                if is_busy or ((asked := project.training_requested_at) and at < asked + _SETTLE):
                    continue
                if training.is_due(self._store, project):
                    self._trainer = children.spawn(self._store.settings, "run-training", str(id))
                    self._trained_last = id
                    return
                self._not_due[id] = stamps[id]
            except UserError as error:  # One project's trouble must not keep the others waiting.
                report(error)
                self._resting_until[id] = now() + _RETRY

    def _is_training(self) -> bool:
        if (child := self._trainer) is None:
            return False
        if child.poll() is None:
            return True
        children.stop(child)
        self._trainer = None
        if child.returncode > 0:  # It may have failed before it could record a run, and would again at once.
            self._resting_until[self._trained_last] = now() + _RETRY
        return False

    def _schedule_syncs(self) -> None:
        interval = timedelta(minutes=self._store.settings.sync_minutes)
        with self._store.read() as session:
            due = projects.due_for_sync(session, now() - _SETTLE)
        for project in due:
            with self._store.write() as session:
                claimed = projects.claim_sync(session, project, next_at=now() + interval)
            if claimed:
                self._sync(project.id)

    def _take_jobs(self) -> None:
        """What Label Studio holds comes before any pool."""
        while not self._stopping.is_set():
            for queue in self._queues:
                if job := queue.dequeue():
                    queue.execute(job)
                    break
            else:
                return

    def _run_sync(self, project_id: int) -> None:
        with self._retried(project_id):
            project = reload(self._store, project_id)
            for share in syncing.sync(self._suggester, self._api(), project)[1]:
                self._rescore(project_id, share)

    def _run_rescore(self, project_id: int, share: list[int]) -> None:
        with self._retried(project_id):
            syncing.rescore(self._suggester, self._api(), project_id, share)

    def _patch(self) -> None:
        with self._store.read() as session:
            behind = projects.unpatched(session)
        for project in behind:
            if "sync" not in project.problems:
                with self._retried(project.id), holding(self._store, f"patch:{project.id}") as held:
                    if held:
                        refresh.patch(self._suggester, self._api(), reload(self._store, project.id))

    def _mend(self) -> None:
        for project_id in dict.fromkeys(mend.project_id for mend in mending.due(self._store)):
            try:
                mending.run(self._store, self._api(), project_id)
            except Exception as error:  # One project's trouble must not keep the others waiting.
                report(error)
                self._stopping.wait(_PAUSE_AFTER_ERROR)

    def _follow_edits(self) -> None:
        with self._store.read() as session:
            in_use = set(leases.projects_in_use(session))
            watched = [projects.get(session, id) for id in projects.every_id(session) if id in in_use]
        for project in watched:
            if project.connection and project.synced_at and "sync" not in project.problems:
                since = project.synced_at - _CLOCK_SKEW
                since = max(since, self._edits_since.get(project.id, since))
                with self._retried(project.id):
                    since = refresh.follow_edits(self._suggester, self._api(), project, since)
                    self._edits_since[project.id] = since

    def _tidy(self) -> None:
        with self._store.write() as session:
            leases.clear_expired(session)
        forget_removed_models(self._store)
        with self._store.read() as session:
            every = projects.all_projects(session)
        for project in every:
            curated.catch_up(self._store, project)

    @contextmanager
    def _retried(self, project_id: int) -> Iterator[None]:
        """A failure shows in `status`, and the project is soon due for a sync, which finds all that is left."""
        try:
            yield
        except Exception as error:
            report(error)
            with self._store.read() as session:
                if project_id not in projects.every_id(session):
                    return
            project = reload(self._store, project_id)
            note_problem(self._store, project, "sync", f"The last sync failed. {cause(error)}")
            # A project that Label Studio no longer has is looked for at the usual interval.
            if not (isinstance(error, StudioError) and error.status == 404):
                with self._store.write() as session:
                    projects.change(session, project_id, sync_due_at=now() + _RETRY)

    def _repeat(self, step: Callable[[], None], seconds: float) -> None:
        while not self._stopping.is_set():
            try:
                step()
            except Exception as error:
                report(error)
                self._stopping.wait(_PAUSE_AFTER_ERROR)
            self._stopping.wait(seconds)

    def _api(self) -> Studio:
        if self._studio is None:
            self._studio = self._resources.enter_context(Studio(self._store.settings))
        return self._studio
