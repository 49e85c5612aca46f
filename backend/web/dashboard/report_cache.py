"""Working reports out away from the request threads, one at a time, and keeping the results."""

import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, TypeVar

from cachetools import LRUCache, cachedmethod
from werkzeug.exceptions import TooManyRequests

from backend.domain.clock import now
from backend.domain.projects import Project
from backend.loop.suggesters.serving import SuggestionService
from backend.reports.audit import SecondOpinion
from backend.reports.snapshot import GoldSnapshot, read_snapshot

T = TypeVar("T")

PATIENCE_SECONDS = 3.0
_PROJECTS_KEPT = 4
_ERRANDS = 2


class NotReady(Exception):
    """A report is being worked out for the first time."""

    def __init__(self, project: Project) -> None:
        self.project = project


@dataclass(frozen=True, slots=True)
class Report(Generic[T]):
    """`outdated` is when the value was made, if the project has changed since."""

    value: T
    outdated: datetime | None = None


@dataclass(frozen=True, slots=True)
class _StampedReport:
    stamp: Hashable
    at: datetime
    value: Any


@dataclass(slots=True)
class _ProjectReports:
    """All that is kept for one project."""

    second_opinion: SecondOpinion
    snapshot: GoldSnapshot | None = None
    reading: threading.Lock = field(default_factory=threading.Lock)
    made: dict[str, _StampedReport] = field(default_factory=dict)
    running: dict[str, Future[None]] = field(default_factory=dict)


class ReportCache:
    """Two threads do all the work: one for reports that only count, and one for those that run a model."""

    def __init__(self, suggester: SuggestionService) -> None:
        self.suggester, self.store = suggester, suggester.store
        self._counting = ThreadPoolExecutor(1, "reports")
        self._modelling = ThreadPoolExecutor(1, "model-reports")
        self._projects = LRUCache[int, _ProjectReports](_PROJECTS_KEPT)
        self._lock = threading.Lock()
        self._errands = threading.BoundedSemaphore(_ERRANDS)

    def report(
        self, project: Project, name: str, make: Callable[[], T], *, also: Hashable = None, slow: bool = False
    ) -> Report[T]:
        """What `make` gives for the project as it is now or, if that takes long, the last that it gave.

        `also` is whatever the report depends on besides the project's gold, terms and settings.
        """
        kept = self._of(project)
        stamp = project.clock, project.labels, project.settings.model_dump_json(), project.title, also

        def work() -> None:
            kept.made[name] = _StampedReport(stamp, now(), make())

        with self._lock:
            made, running = kept.made.get(name), kept.running.get(name)
            if made and made.stamp == stamp:
                return Report(made.value)
            # A failure stays until a request has seen it.
            if running is None or (running.done() and running.exception() is None):
                running = kept.running[name] = (self._modelling if slow else self._counting).submit(work)
        if wait([running], PATIENCE_SECONDS).done and running.exception():
            kept.running.pop(name, None)
            running.result()
        if (made := kept.made.get(name)) is None:
            raise NotReady(project)
        return Report(made.value, None if made.stamp == stamp else made.at)

    def snapshot(self, project: Project) -> GoldSnapshot:
        """For use within `make`."""
        kept = self._of(project)
        with kept.reading:
            kept.snapshot = read_snapshot(self.store, project, earlier=kept.snapshot)
            return kept.snapshot

    def second_opinion(self, project: Project) -> SecondOpinion:
        return self._of(project).second_opinion

    @contextmanager
    def errand(self) -> Iterator[None]:
        """For slow work that a request does itself, which must leave threads for Label Studio's requests."""
        if not self._errands.acquire(timeout=PATIENCE_SECONDS):
            raise TooManyRequests(
                "Other exports or trials are running. Try again in a moment.", retry_after=5
            )
        try:
            yield
        finally:
            self._errands.release()

    @cachedmethod(
        lambda self: self._projects, key=lambda _, project: project.id, lock=lambda self: self._lock
    )
    def _of(self, project: Project) -> _ProjectReports:
        return _ProjectReports(SecondOpinion(self.store, self.suggester.models))
