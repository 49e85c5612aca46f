"""Suggestions for a project's tasks, made by its pipeline and stored."""

import threading
from collections.abc import Callable, Iterable, Mapping, MutableMapping, Sequence
from dataclasses import replace
from typing import Any

from cachetools import LRUCache, TTLCache

from backend.domain.digests import digest
from backend.domain.projects import Project
from backend.domain.suggestions import Line, Suggestion
from backend.domain.tasks import CachedPrediction, Task
from backend.loop.layers import LAYERS
from backend.loop.memory.term_memory import TermMemory
from backend.loop.mending.rules import Guidelines
from backend.loop.pool.ranking import rank, sketch
from backend.loop.suggesters.blind import is_blind
from backend.loop.suggesters.from_file import FROM_FILE, suggested_by_file
from backend.loop.suggesters.pipeline import Pipeline, pipeline_for
from backend.loop.suggesters.relations import lines
from backend.loop.suggesters.settings import ServingSettings
from backend.loop.versions.models import Models
from backend.store import Store, projects, tasks, taught_terms
from backend.store.mending import guidelines
from backend.store.serving import suggestions
from backend.store.serving.stamps import stamp
from corpora import Document, Span

# Whether a curator's screen has a place for this span of this document.
Fits = Callable[[Document, Span], bool]
_Found = tuple[tuple[Span, ...], tuple[Line, ...], Mapping[str, Any], str]

_PROJECTS_KEPT = 32
# A vocabulary that could not be opened is tried again after this long.
_SECONDS_KEPT = 60
# The rank of a task that has been moved ahead is divided by this.
_AHEAD = 1000


class SuggestionService:
    """One for a process. It holds the models and term memories in use, and learns of changes from the store."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.models = Models(store)
        self._memories = LRUCache[int, tuple[int, TermMemory]](_PROJECTS_KEPT)
        self._guidelines = LRUCache[int, tuple[int, Guidelines]](_PROJECTS_KEPT)
        # By project, each with what it was worked out from. A pipeline is kept without its model, which is large.
        self._pipelines: MutableMapping[int, tuple[object, Pipeline]] = TTLCache(
            _PROJECTS_KEPT, _SECONDS_KEPT
        )
        self._lock = threading.Lock()

    def memory(self, project: Project) -> TermMemory:
        """The project's term memory as of this moment, at the cost of reading what has changed."""
        return self._memory(project, stamp(self.store, project.id).clock)

    def guidelines(self, project: Project) -> Guidelines:
        """All that stand, its pins and blocks too. They are read again only once the project's clock has moved."""
        clock = stamp(self.store, project.id).clock
        with self._lock:
            seen, standing = self._guidelines.get(project.id, (None, None))
            if standing is None or seen != clock:
                with self.store.read() as session:
                    standing = Guidelines(guidelines.standing(session, project.id))
                self._guidelines[project.id] = clock, standing
        return standing

    def pipeline(self, project: Project) -> Pipeline:
        """What makes this project's suggestions at this moment. While nothing changes, that takes one query."""
        now = stamp(self.store, project.id)
        basis = now.sources, shape_of(project)
        with self._lock:
            known, pipeline = self._pipelines.get(project.id, (None, None))
        tagger = self.models.loaded(pipeline.settings.version) if pipeline else None
        if known != basis or pipeline is None or tagger is None:
            served = self.models.serve(project)
            pipeline, tagger = pipeline_for(self.store, project, served.version, served.tagger), served.tagger
            with self._lock:
                self._pipelines[project.id] = basis, replace(pipeline, tagger=None)
        return replace(pipeline, tagger=tagger, memory=self._memory(project, now.clock))

    def ranks(self, project: Project, pending: Sequence[Task]) -> dict[int, float]:
        """Each task's place in the queue. The predictions that this takes are cached, but nothing is suggested."""
        pipeline = self.pipeline(project)
        fresh, bands = _start(pipeline, pending)
        if fresh:
            with self.store.write() as session:
                projects.lock(session, project.id)
                tasks.keep_sketches(session, project.id, bands)
                tasks.keep(session, project.id, fresh)
        return {task.id: _rank(task, pipeline) for task in _merged(pending, fresh)}

    def suggest(
        self, project: Project, pending: Sequence[Task], fits: Fits, *, shown: bool
    ) -> tuple[ServingSettings, list[Suggestion]]:
        """Each task's suggestion, stored before it is sent. With `shown`, also note that curators now get it.

        A curator may be waiting, so there is one commit, and all slow work comes before its transaction.
        """
        pipeline = self.pipeline(project)
        fresh, bands = _start(pipeline, pending)
        found = {task.id: _found(task, pipeline, fits) for task in _merged(pending, fresh)}
        with self.store.write() as session:
            projects.lock(session, project.id)
            made = [_suggestion(task, pipeline, found[task.id]) for task in _merged(pending, fresh)]
            kept = suggestions.keep(session, project.id, made)
            now_shown = {s.task_id: (s.id, s.rank) for s in kept if shown}
            if fresh:
                tasks.keep_sketches(session, project.id, bands)
                tasks.keep(session, project.id, fresh, shown=now_shown)
            tasks.mark_shown(session, project.id, {id: now_shown[id] for id in now_shown.keys() - bands})
        return pipeline.settings, kept

    def suggest_unstored(
        self, project: Project, documents: Sequence[Document], fits: Fits
    ) -> list[Suggestion]:
        """Suggestions for documents that are not the project's tasks."""
        pipeline = self.pipeline(project)
        pairs = zip(documents, pipeline.start(documents), strict=True)
        return [suggestion_for(Task(0, document, "", cached), pipeline, fits) for document, cached in pairs]

    def _memory(self, project: Project, clock: int) -> TermMemory:
        with self._lock:
            seen, memory = self._memories.get(project.id, (0, TermMemory()))
            if clock != seen:
                with self.store.read() as session:
                    clock = projects.clock(session, project.id)
                    if clock < seen:  # The database has been restored from a backup.
                        seen, memory = 0, TermMemory()
                    memory.update(taught_terms.changed_since(session, project.id, seen))
                    memory.guidelines = Guidelines(guidelines.beyond_rulings(session, project.id))
            self._memories[project.id] = clock, memory
        return memory


def shape_of(project: Project) -> object:
    """All in a project's own row that its suggestions depend on."""
    return project.key, project.label_config, project.labels, project.relation_types, project.settings


def suggestion_for(task: Task, pipeline: Pipeline, fits: Fits) -> Suggestion:
    """The suggestion for a task with a cached prediction. Its id changes when what a curator gets would."""
    return _suggestion(task, pipeline, _found(task, pipeline, fits))


def _start(pipeline: Pipeline, pending: Sequence[Task]) -> tuple[list[Task], dict[int, set[int]]]:
    """The tasks that lacked a current prediction, each with one, and their sketches."""
    stale = [task for task in pending if not pipeline.is_current(task.prediction)]
    found = pipeline.start([task.document for task in stale])
    fresh = [replace(task, prediction=cached) for task, cached in zip(stale, found, strict=True)]
    return fresh, {task.id: sketch(task.document.text) for task in fresh}


def _merged(pending: Iterable[Task], fresh: Iterable[Task]) -> Iterable[Task]:
    return {task.id: task for task in (*pending, *fresh)}.values()


def _found(task: Task, pipeline: Pipeline, fits: Fits) -> _Found:
    if is_blind(task.id, pipeline.settings.blind):
        return (), (), {}, pipeline.settings.version
    given = suggested_by_file(task.document, pipeline)
    found = given or pipeline.finish(task.document, _cached(task))
    spans = tuple(span for span in found.spans if fits(task.document, span))
    drawn = lines(replace(found, spans=spans)) if found.relations else ()
    return spans, drawn, found.answers, FROM_FILE if given else pipeline.settings.version


def _rank(task: Task, pipeline: Pipeline) -> float:
    place = rank(task.document.text, _cached(task), pipeline.settings.strategy, pipeline.settings.favoured)
    return place / _AHEAD if task.ahead else place


def _suggestion(task: Task, pipeline: Pipeline, found: _Found) -> Suggestion:
    spans, drawn, answers, version = found
    place, text = _rank(task, pipeline), digest(task.document.text)
    blind, rules = is_blind(task.id, pipeline.settings.blind), pipeline.settings.relation_rules
    unnamed = Suggestion(
        "",
        task.id,
        text,
        version,
        spans,
        place,
        relations=drawn,
        blind=blind,
        relation_rules=rules,
        answers=answers,
    )
    shown = unnamed.document(task.document.text)
    content = "blind" if blind else [layer.shown(shown) for layer in LAYERS]
    return replace(unnamed, id=digest([task.id, text, version, content, round(place, 3)])[:12])


def _cached(task: Task) -> CachedPrediction:
    if task.prediction is None:
        raise ValueError(f"Task {task.id} has no cached prediction")
    return task.prediction
