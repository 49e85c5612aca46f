"""Keeping a connected project's stored predictions fresh.

A prediction is replaced in place. Deleting it would leave a moment with none, and would fail the submission
of a curator who has it open.
"""

from collections.abc import Collection, Iterator, Sequence

from backend.domain.batches import batches
from backend.domain.projects import Project
from backend.domain.suggestions import version_of
from backend.domain.tasks import Task
from backend.domain.versions import NO_MODEL, is_starter
from backend.loop.projects import reload
from backend.loop.suggesters.serving import SuggestionService, suggestion_for
from backend.store import projects, registry, tasks, terms
from backend.studio import payloads, reading, results
from backend.studio.api import Studio, StudioError

_GROUP = 25
_PATCH_GROUP = 4
_TERMS_WORTH_FILTERING_BY = 100


def stale(
    suggester: SuggestionService, project: Project, page: Sequence[payloads.Task], readable: dict[int, Task]
) -> list[int]:
    """The unannotated tasks of a listing whose prediction is missing or out of date."""
    config = reading.config_of(project.label_config)
    if project.connection is None or config is None:
        return []
    pipeline, title = suggester.pipeline(project), project.connection.title

    def is_fresh(listed: payloads.Task, task: Task) -> bool:
        held = [prediction for prediction in listed.predictions if prediction.model_version == title]
        if not held or not pipeline.is_current(task.prediction):
            return False
        suggestion = suggestion_for(task, pipeline, config.fits)
        wanted = results.prediction(suggestion, task.document, config, version=title)
        return task.suggestion_id == suggestion.id and all(results.is_same(stored, wanted) for stored in held)

    pool = ((listed, readable.get(listed.id or 0)) for listed in page if not listed.is_annotated)
    return [task.id for listed, task in pool if task and not is_fresh(listed, task)]


def rescore(
    suggester: SuggestionService, studio: Studio, project: Project, task_ids: Collection[int]
) -> None:
    """Run the network where need be and publish. The caller sees to it that nobody else rescores these tasks."""
    with suggester.store.read() as session:
        pending = tasks.find(session, project.id, task_ids)
    suggester.ranks(project, list(pending.values()))
    for group in batches(sorted(pending), _GROUP):
        for _ in range(3):
            # A lesson or a promotion that arrives meanwhile may have been written over, so go again.
            project = reload(suggester.store, project.id)
            _publish(suggester, studio, project, group, may_add=True)
            with suggester.store.read() as session:
                if not terms.changed_since(session, project.id, project.clock, swayed=True):
                    break


def patch(suggester: SuggestionService, studio: Studio, project: Project) -> None:
    """Carry new lessons into the predictions that they affect, from the head of the queue, without the network."""
    store = suggester.store
    for group in batches(_affected(suggester, project), _PATCH_GROUP):
        _publish(suggester, studio, project, group, may_add=False)
        with store.read() as session:
            if terms.changed_since(session, project.id, project.clock, swayed=True):
                return  # The head of the queue comes first, so the next call starts there again.
    with store.write() as session:
        projects.change(session, project.id, patched_through=project.clock)


def _affected(suggester: SuggestionService, project: Project) -> Iterator[int]:
    with suggester.store.read() as session:
        swayed = terms.changed_since(session, project.id, project.patched_through, swayed=True)
    if not swayed or (config := reading.config_of(project.label_config)) is None:
        return
    pipeline = suggester.pipeline(project)
    words = {max(term.key.casefold().split(), key=len) for term in swayed}
    with suggester.store.read() as session:
        for task in tasks.pool(
            session, project.id, with_any=words if len(words) < _TERMS_WORTH_FILTERING_BY else ()
        ):
            shown = task.suggestion_id and pipeline.is_current(task.prediction)
            if shown and suggestion_for(task, pipeline, config.fits).id != task.suggestion_id:
                yield task.id


def _publish(
    suggester: SuggestionService, studio: Studio, project: Project, task_ids: Sequence[int], *, may_add: bool
) -> None:
    store, config = suggester.store, reading.config_of(project.label_config)
    if project.connection is None or config is None:
        return
    title = project.connection.title
    with store.read() as session:
        earlier = {
            NO_MODEL,
            *project.connection.former_titles,
            *(m.version for m in registry.versions(session)),
        }
    listed = {task.id: task for task in studio.tasks(project.studio_id, task_ids) if not task.is_annotated}
    readable = reading.read_tasks(store, project, config, list(listed.values()), studio.read_file)
    _, made = suggester.suggest(project, list(readable.values()), config.fits, shown=False)
    missing, shown = [], {}
    for suggestion in sorted(made, key=lambda suggestion: suggestion.rank):
        wanted = results.prediction(suggestion, readable[suggestion.task_id].document, config, version=title)
        predictions = listed[suggestion.task_id].predictions
        # One made under an earlier title, or while the backend was attached by hand, is taken over, not doubled.
        held = [p for p in predictions if p.model_version == title]
        held = held or [p for p in predictions if _is_ours(p.model_version or "", earlier)][-1:]
        if not held and may_add:
            missing.append(wanted | {"task": suggestion.task_id})
        for stored in held:
            if not results.is_same(stored, wanted):
                _replace(studio, stored, wanted | {"task": suggestion.task_id})
        if held or may_add:
            shown[suggestion.task_id] = suggestion.id, suggestion.rank
    if missing:
        studio.add_predictions(project.studio_id, missing)
    with store.write() as session:
        tasks.mark_shown(session, project.id, shown)


def _is_ours(name: str, earlier: Collection[str]) -> bool:
    return name in earlier or version_of(name) in earlier or is_starter(version_of(name))


def _replace(studio: Studio, stored: payloads.Prediction, wanted: dict[str, object]) -> None:
    try:
        with studio.asking("replace a prediction"):
            studio.client.predictions.update(id=stored.id, **wanted)
    except StudioError as error:
        if error.status != 404:  # Otherwise it has just been deleted, and the next sync adds another.
            raise
