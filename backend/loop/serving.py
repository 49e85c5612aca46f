"""Suggestions for a project's tasks, made from its serving model and term memory, and stored."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import replace

from backend.loop.memory import Memory
from backend.loop.models import Models
from backend.loop.ranking import sketch
from backend.loop.suggest import Policy, rank, read, suggest
from backend.store import Store, projects, suggestions, tasks, terms
from backend.store.projects import Project
from backend.store.suggestions import Suggestion
from backend.store.tasks import Task, digest
from corpora import Document, Span

# Whether a curator's screen has a place for this span of this document.
Fits = Callable[[Document, Span], bool]

_MEMORIES_KEPT = 32


class Suggester:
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

    def read(self, project: Project, pending: Sequence[Task]) -> tuple[Policy, list[Task]]:
        """Give each task the serving model's reading, running the network where it has none, and store them."""
        served = self.models.serve(project)
        stale = [task for task in pending if not served.policy.is_current(task.reading)]
        readings = read([task.document for task in stale], served.tagger, served.policy)
        fresh = {task.id: reading for task, reading in zip(stale, readings, strict=True)}
        if fresh:
            bands = {task.id: sketch(task.document.text) for task in stale}
            with self.store.write() as session:
                projects.get(session, project.id, lock=True)
                repeats = tasks.count_near_duplicates(session, project.id, bands)
                fresh = {id: replace(reading, repeats=repeats[id]) for id, reading in fresh.items()}
                tasks.keep(session, project.id, [replace(task, reading=fresh[task.id]) for task in stale])
        return served.policy, [replace(task, reading=fresh.get(task.id, task.reading)) for task in pending]

    def keep(self, project: Project, made: Sequence[Suggestion], *, shown: bool) -> list[Suggestion]:
        """Store suggestions before they are sent. With `shown`, also note that curators now get them."""
        with self.store.write() as session:
            projects.get(session, project.id, lock=True)
            kept = suggestions.keep(session, project.id, made)
            if shown:
                tasks.mark_shown(session, project.id, {s.task_id: (s.id, s.rank) for s in kept})
        return kept


def compose(task: Task, policy: Policy, memory: Memory, fits: Fits) -> Suggestion:
    """The suggestion for a task that has been read. Its id changes when what a curator gets would."""
    if task.reading is None:
        raise ValueError(f"Task {task.id} has not been read")
    text = task.document.text
    spans = tuple(span for span in suggest(text, task.reading, policy, memory) if fits(task.document, span))
    place, text_digest = rank(text, task.reading, policy), digest(text)
    content = [(span.start, span.end, span.label, span.concepts) for span in spans]
    name = digest([task.id, text_digest, policy.version, content, round(place, 3)])[:12]
    return Suggestion(name, task.id, text_digest, policy.version, spans, place)
