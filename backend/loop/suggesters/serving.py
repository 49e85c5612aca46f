"""Suggestions for a project's tasks, made by its pipeline and stored."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from cachetools import LRUCache
from sqlalchemy.orm import Session

from backend.domain.digests import digest
from backend.domain.projects import Project
from backend.domain.suggestions import Suggestion
from backend.domain.tasks import CachedPrediction, Task
from backend.loop.memory.term_memory import TermMemory
from backend.loop.pool.ranking import rank, sketch
from backend.loop.suggesters.pipeline import Pipeline, pipeline_for
from backend.loop.suggesters.settings import ServingSettings
from backend.loop.versions.models import Models
from backend.store import Store, projects, suggestions, tasks, terms
from corpora import Document, Span

# Whether a curator's screen has a place for this span of this document.
Fits = Callable[[Document, Span], bool]

_MEMORIES_KEPT = 32


class SuggestionService:
    """One for a process. It holds the models and term memories in use, and learns of changes from the store."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.models = Models(store)
        self._memories = LRUCache[int, tuple[int, TermMemory]](_MEMORIES_KEPT)
        self._lock = threading.Lock()

    def memory(self, project: Project) -> TermMemory:
        """The project's term memory as of this moment, at the cost of reading what has changed."""
        with self._lock, self.store.read() as session:
            seen, memory = self._memories.get(project.id, (0, TermMemory()))
            clock = projects.clock(session, project.id)
            if clock < seen:  # The database has been restored from a backup.
                seen, memory = 0, TermMemory()
            if clock > seen:
                memory.update(terms.changed_since(session, project.id, seen))
            self._memories[project.id] = clock, memory
        return memory

    def pipeline(self, project: Project) -> Pipeline:
        """What makes this project's suggestions at this moment."""
        served = self.models.serve(project)
        pipeline = pipeline_for(self.store, project, served.version, served.tagger)
        return replace(pipeline, memory=self.memory(project))

    def ranks(self, project: Project, pending: Sequence[Task]) -> dict[int, float]:
        """Each task's place in the queue. The predictions that this takes are cached, but nothing is suggested."""
        pipeline = self.pipeline(project)
        fresh, bands = _start(pipeline, pending)
        if fresh:
            with self.store.write() as session:
                projects.lock(session, project.id)
                fresh = _keep_predictions(session, project, fresh, bands)
        return {task.id: _rank(task, pipeline) for task in _merged(pending, fresh)}

    def suggest(
        self, project: Project, pending: Sequence[Task], fits: Fits, *, shown: bool
    ) -> tuple[ServingSettings, list[Suggestion]]:
        """Each task's suggestion, stored before it is sent. With `shown`, also note that curators now get it.

        A curator may be waiting, so there is one commit, and all slow work comes before its transaction.
        """
        pipeline = self.pipeline(project)
        fresh, bands = _start(pipeline, pending)
        spans = {task.id: _spans(task, pipeline, fits) for task in _merged(pending, fresh)}
        with self.store.write() as session:
            projects.lock(session, project.id)
            if fresh:
                fresh = _keep_predictions(session, project, fresh, bands)
            made = [_suggestion(task, pipeline, spans[task.id]) for task in _merged(pending, fresh)]
            kept = suggestions.keep(session, project.id, made)
            if shown:
                tasks.mark_shown(session, project.id, {s.task_id: (s.id, s.rank) for s in kept})
        return pipeline.settings, kept

    def suggest_unstored(
        self, project: Project, documents: Sequence[Document], fits: Fits
    ) -> list[Suggestion]:
        """Suggestions for documents that are not the project's tasks."""
        pipeline = self.pipeline(project)
        pairs = zip(documents, pipeline.start(documents), strict=True)
        return [suggestion_for(Task(0, document, "", cached), pipeline, fits) for document, cached in pairs]


def suggestion_for(task: Task, pipeline: Pipeline, fits: Fits) -> Suggestion:
    """The suggestion for a task with a cached prediction. Its id changes when what a curator gets would."""
    return _suggestion(task, pipeline, _spans(task, pipeline, fits))


def _start(pipeline: Pipeline, pending: Sequence[Task]) -> tuple[list[Task], dict[int, set[int]]]:
    """The tasks that lacked a current prediction, each with one, and their sketches."""
    stale = [task for task in pending if not pipeline.is_current(task.prediction)]
    found = pipeline.start([task.document for task in stale])
    fresh = [replace(task, prediction=cached) for task, cached in zip(stale, found, strict=True)]
    return fresh, {task.id: sketch(task.document.text) for task in fresh}


def _merged(pending: Iterable[Task], fresh: Iterable[Task]) -> Iterable[Task]:
    return {task.id: task for task in (*pending, *fresh)}.values()


def _keep_predictions(
    session: Session, project: Project, fresh: Sequence[Task], bands: dict[int, set[int]]
) -> list[Task]:
    repeats = tasks.count_near_duplicates(session, project.id, bands)
    counted = [replace(task, prediction=replace(_cached(task), repeats=repeats[task.id])) for task in fresh]
    tasks.keep(session, project.id, counted)
    return counted


def _spans(task: Task, pipeline: Pipeline, fits: Fits) -> tuple[Span, ...]:
    found = pipeline.finish(task.document, _cached(task))
    return tuple(span for span in found.spans if fits(task.document, span))


def _rank(task: Task, pipeline: Pipeline) -> float:
    return rank(task.document.text, _cached(task), pipeline.settings.strategy)


def _suggestion(task: Task, pipeline: Pipeline, spans: tuple[Span, ...]) -> Suggestion:
    version, place, text = pipeline.settings.version, _rank(task, pipeline), digest(task.document.text)
    content = [(s.start, s.end, s.label, s.concepts, [(c.id, c.name) for c in s.candidates]) for s in spans]
    name = digest([task.id, text, version, content, round(place, 3)])[:12]
    return Suggestion(name, task.id, text, version, spans, place)


def _cached(task: Task) -> CachedPrediction:
    if task.prediction is None:
        raise ValueError(f"Task {task.id} has no cached prediction")
    return task.prediction
