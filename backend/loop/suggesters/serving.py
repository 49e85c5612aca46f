"""Suggestions for a project's tasks, made from its serving model and term memory, and stored."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlalchemy.orm import Session

from backend.domain.digests import digest
from backend.domain.projects import Project
from backend.domain.suggestions import Suggestion
from backend.domain.tasks import CachedPrediction, Task
from backend.loop.memory.term_memory import Memory
from backend.loop.pool.ranking import sketch
from backend.loop.suggesters.pipeline import Policy, rank, read, suggest
from backend.loop.versions.models import Models
from backend.store import Store, projects, suggestions, tasks, terms
from corpora import Document, Span

# Whether a curator's screen has a place for this span of this document.
Fits = Callable[[Document, Span], bool]
Bands = dict[int, set[int]]  # Each task's `sketch`.

_MEMORIES_KEPT = 32


class SuggestionService:
    """One for a process. It holds the models and term memories in use, and learns of changes from the store."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.models = Models(store)
        self._memories: OrderedDict[int, tuple[int, Memory]] = OrderedDict()
        self._lock = threading.Lock()

    def memory(self, project: Project) -> Memory:
        """The project's term memory as of this moment, at the cost of reading what has changed."""
        with self._lock, self.store.read() as session:
            seen, memory = self._memories.pop(project.id, (0, Memory()))
            clock = projects.clock(session, project.id)
            if clock < seen:  # The database has been restored from a backup.
                seen, memory = 0, Memory()
            if clock > seen:
                memory.update(terms.changed_since(session, project.id, seen))
            self._memories[project.id] = clock, memory
            if len(self._memories) > _MEMORIES_KEPT:
                self._memories.popitem(last=False)
        return memory

    def read(self, project: Project, pending: Sequence[Task]) -> None:
        """Run the serving model over the tasks that it has not read, and store its readings."""
        _, fresh, bands = self._read(project, pending)
        if fresh:
            with self.store.write() as session:
                projects.lock(session, project.id)
                _keep_readings(session, project, fresh, bands)

    def suggest(
        self, project: Project, pending: Sequence[Task], fits: Fits, *, shown: bool
    ) -> tuple[Policy, list[Suggestion]]:
        """Each task's suggestion, stored before it is sent. With `shown`, also note that curators now get it.

        A curator may be waiting, so there is one commit, and all slow work comes before its transaction.
        """
        policy, fresh, bands = self._read(project, pending)
        memory = self.memory(project)
        ready = {task.id: task for task in (*pending, *fresh)}
        spans = {id: _spans(task, policy, memory, fits) for id, task in ready.items()}
        with self.store.write() as session:
            projects.lock(session, project.id)
            if fresh:
                ready |= {task.id: task for task in _keep_readings(session, project, fresh, bands)}
            made = [_suggestion(task, policy, spans[id]) for id, task in ready.items()]
            kept = suggestions.keep(session, project.id, made)
            if shown:
                tasks.mark_shown(session, project.id, {s.task_id: (s.id, s.rank) for s in kept})
        return policy, kept

    def _read(self, project: Project, pending: Sequence[Task]) -> tuple[Policy, list[Task], Bands]:
        """The tasks that lacked the serving model's reading, each with it, and their sketches."""
        served = self.models.serve(project)
        stale = [task for task in pending if not served.policy.is_current(task.reading)]
        readings = read([task.document for task in stale], served.tagger, served.policy)
        fresh = [replace(task, reading=reading) for task, reading in zip(stale, readings, strict=True)]
        return served.policy, fresh, {task.id: sketch(task.document.text) for task in fresh}


def compose(task: Task, policy: Policy, memory: Memory, fits: Fits) -> Suggestion:
    """The suggestion for a task that has been read. Its id changes when what a curator gets would."""
    return _suggestion(task, policy, _spans(task, policy, memory, fits))


def _keep_readings(session: Session, project: Project, fresh: Sequence[Task], bands: Bands) -> list[Task]:
    repeats = tasks.count_near_duplicates(session, project.id, bands)
    counted = [replace(task, reading=replace(_reading(task), repeats=repeats[task.id])) for task in fresh]
    tasks.keep(session, project.id, counted)
    return counted


def _spans(task: Task, policy: Policy, memory: Memory, fits: Fits) -> tuple[Span, ...]:
    found = suggest(task.document.text, _reading(task), policy, memory)
    return tuple(span for span in found if fits(task.document, span))


def _suggestion(task: Task, policy: Policy, spans: tuple[Span, ...]) -> Suggestion:
    text = task.document.text
    place, text_digest = rank(text, _reading(task), policy), digest(text)
    content = [(span.start, span.end, span.label, span.concepts) for span in spans]
    name = digest([task.id, text_digest, policy.version, content, round(place, 3)])[:12]
    return Suggestion(name, task.id, text_digest, policy.version, spans, place)


def _reading(task: Task) -> CachedPrediction:
    if task.reading is None:
        raise ValueError(f"Task {task.id} has not been read")
    return task.reading
