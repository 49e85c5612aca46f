"""Working reports out away from the request threads, one at a time, and keeping the results."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, TypeVar

from werkzeug.exceptions import TooManyRequests

from backend.domain.clock import now
from backend.domain.projects import Project
from backend.loop.suggesters.serving import SuggestionService
from backend.reports.audit import Reader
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
class _Made:
    stamp: Hashable
    at: datetime
    value: Any


@dataclass(slots=True)
class _Drawer:
    """All that is kept for one project."""

    reader: Reader
    snapshot: GoldSnapshot | None = None
    reading: threading.Lock = field(default_factory=threading.Lock)
    made: dict[str, _Made] = field(default_factory=dict)
    running: dict[str, Future[None]] = field(default_factory=dict)


class ReportCache:
    """Two threads do all the work: one for reports that only count, and one for those that run a model."""

    def __init__(self, suggester: SuggestionService) -> None:
        self.suggester, self.store = suggester, suggester.store
        self._counting = ThreadPoolExecutor(1, "reports")
        self._modelling = ThreadPoolExecutor(1, "model-reports")
        self._drawers: OrderedDict[int, _Drawer] = OrderedDict()
        self._lock = threading.Lock()
        self._errands = threading.BoundedSemaphore(_ERRANDS)

    def report(
        self, project: Project, name: str, make: Callable[[], T], *, also: Hashable = None, slow: bool = False
    ) -> Report[T]:
        """What `make` gives for the project as it is now or, if that takes long, the last that it gave.

        `also` is whatever the report depends on besides the project's gold, terms and settings.
        """
        drawer = self._drawer(project)
        stamp = project.clock, project.labels, project.settings.model_dump_json(), project.title, also

        def work() -> None:
            drawer.made[name] = _Made(stamp, now(), make())

        with self._lock:
            made, running = drawer.made.get(name), drawer.running.get(name)
            if made and made.stamp == stamp:
                return Report(made.value)
            # A failure stays until a request has seen it.
            if running is None or (running.done() and running.exception() is None):
                running = drawer.running[name] = (self._modelling if slow else self._counting).submit(work)
        if wait([running], PATIENCE_SECONDS).done and running.exception():
            drawer.running.pop(name, None)
            running.result()
        if (made := drawer.made.get(name)) is None:
            raise NotReady(project)
        return Report(made.value, None if made.stamp == stamp else made.at)

    def snapshot(self, project: Project) -> GoldSnapshot:
        """For use within `make`."""
        drawer = self._drawer(project)
        with drawer.reading:
            drawer.snapshot = read_snapshot(self.store, project, earlier=drawer.snapshot)
            return drawer.snapshot

    def reader(self, project: Project) -> Reader:
        return self._drawer(project).reader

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

    def _drawer(self, project: Project) -> _Drawer:
        with self._lock:
            drawer = self._drawers.pop(project.id, None) or _Drawer(Reader(self.store, self.suggester.models))
            self._drawers[project.id] = drawer
            if len(self._drawers) > _PROJECTS_KEPT:
                self._drawers.popitem(last=False)
        return drawer
