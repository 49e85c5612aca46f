"""The worker: it asks the database what is due, and runs the jobs. Any number may run side by side."""

import logging
import secrets
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from backend.jobs import children, syncing, training
from backend.jobs.leases import holding
from backend.jobs.queue import open_queue
from backend.loop.projects import note_problem, reload
from backend.loop.serving import Suggester
from backend.store import Store, leases, projects
from backend.store.projects import Project
from backend.store.tables.base import now
from backend.studio import refresh
from backend.studio.api import Studio, StudioError
from corpora.errors import UserError

log = logging.getLogger(__name__)

_RETRY = timedelta(seconds=20)
# A burst of imports or deletions asks for one sync, not for one each.
_SETTLE = timedelta(seconds=1)
_PAUSE_AFTER_ERROR = 5  # seconds


class Worker:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._suggester = Suggester(store)
        self._huey = open_queue(store)
        self._sync = self._huey.task(name="sync", priority=1)(self._run_sync)
        self._rescore = self._huey.task(name="rescore")(self._run_rescore)
        self._trainer: subprocess.Popen[bytes] | None = None
        self._studio: Studio | None = None
        self._resources = ExitStack()

    def run(self, stopping: threading.Event) -> None:
        """Work until told to stop. Patches have a thread of their own, so that they wait behind nothing."""
        with holding(self._store, leases.WORKER + secrets.token_hex(4)), self._resources:
            with self._store.write() as session:
                for project in projects.all_projects(session):  # To find what happened while none was up.
                    projects.change(session, project.id, sync_due_at=now())
            steps = [(self._start_training, 2.0)]
            if self._store.settings.label_studio_token:
                steps += [(self._schedule_syncs, 0.5), (self._take_jobs, 0.3), (self._patch, 0.15)]
            for step, seconds in steps[1:]:
                threading.Thread(target=_repeat, args=(step, seconds, stopping), daemon=True).start()
            log.info("The worker has started.")
            try:
                _repeat(*steps[0], stopping)
            finally:
                if self._trainer:
                    children.stop(self._trainer)

    def _start_training(self) -> None:
        if self._trainer and self._trainer.poll() is None:
            return
        if self._trainer:
            children.stop(self._trainer)
            self._trainer = None
        with self._store.read() as session:
            every = [projects.get(session, project_id) for project_id in projects.every_id(session)]
        for project in every:
            # Start Training can arrive just before the annotation that set it off.
            asked = project.training_requested_at
            if not (asked and now() < asked + _SETTLE) and training.is_due(self._store, project):
                self._trainer = children.spawn(self._store.settings, "run-training", str(project.id))
                return

    def _schedule_syncs(self) -> None:
        interval = timedelta(minutes=self._store.settings.sync_minutes)
        for project in self._projects():
            if project.sync_due_at + _SETTLE <= now():
                with self._store.write() as session:
                    claimed = projects.claim_sync(session, project, next_at=now() + interval)
                if claimed:
                    self._sync(project.id)

    def _take_jobs(self) -> None:
        while job := self._huey.dequeue():
            self._huey.execute(job)

    def _run_sync(self, project_id: int) -> None:
        with self._retried(project_id) as project:
            try:
                studio = self._api()
            except StudioError as error:
                note_problem(self._store, project, "sync", f"The last sync failed. {error}")
                raise
            for share in syncing.sync(self._suggester, studio, project)[1]:
                self._rescore(project_id, share)

    def _run_rescore(self, project_id: int, share: list[int]) -> None:
        with self._retried(project_id):
            syncing.rescore(self._suggester, self._api(), project_id, share)

    def _patch(self) -> None:
        for project in self._projects():
            if (
                project.connection
                and project.clock > project.patched_through
                and "sync" not in project.problems
            ):
                with holding(self._store, f"patch:{project.id}") as held:
                    if held:
                        refresh.patch(self._suggester, self._api(), reload(self._store, project.id))

    @contextmanager
    def _retried(self, project_id: int) -> Iterator[Project]:
        """After a failure the project is soon due again, and that sync finds all that is left to do."""
        project = reload(self._store, project_id)
        try:
            yield project
        except Exception as error:
            _report(error)
            # A project that Label Studio no longer has is looked for at the usual interval.
            if not (isinstance(error, StudioError) and error.status == 404):
                with self._store.write() as session:
                    projects.change(session, project_id, sync_due_at=now() + _RETRY)

    def _projects(self) -> list[Project]:
        with self._store.read() as session:
            return projects.all_projects(session)

    def _api(self) -> Studio:
        if self._studio is None:
            self._studio = self._resources.enter_context(Studio(self._store.settings))
        return self._studio


def _repeat(step: Callable[[], None], seconds: float, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            step()
        except Exception as error:
            _report(error)
            stopping.wait(_PAUSE_AFTER_ERROR)
        stopping.wait(seconds)


def _report(error: Exception) -> None:
    if isinstance(error, UserError):
        log.warning("A job failed and will be tried again. %s", error)
    else:
        log.error("A job failed and will be tried again.", exc_info=error)
