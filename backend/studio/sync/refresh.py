"""Keeping a connected project's stored predictions fresh: all of them, or in a large project those seen soon."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

from backend.domain.batches import batches
from backend.domain.projects import Project
from backend.domain.tasks import Task
from backend.loop.projects import reload
from backend.loop.suggesters.serving import SuggestionService, suggestion_for
from backend.store import projects, tasks, taught_terms
from backend.studio import payloads, reading, results
from backend.studio.api import Studio
from backend.studio.label_config import LabelConfig
from backend.studio.sync.front import seen_soon
from backend.studio.sync.publishing import MOST_LISTED, Publisher
from corpora.progress import Progress, silent

_PATCH_GROUP = 4
_TERMS_WORTH_FILTERING_BY = 100


def stale(
    suggester: SuggestionService,
    project: Project,
    page: Sequence[payloads.Task],
    readable: dict[int, Task],
    soon: Collection[int] | None = None,
) -> list[int]:
    """The unannotated tasks of a listing whose prediction is missing or out of date, and any whose is misplaced.

    One that is not among those seen `soon` may be out of date, as long as it fits its text and the config.
    """
    config = reading.config_of(project.label_config)
    if project.connection is None or config is None:
        return []
    pipeline, title = suggester.pipeline(project), project.connection.title

    def is_fresh(listed: payloads.Task, task: Task) -> bool:
        held = [prediction for prediction in listed.predictions if prediction.model_version == title]
        if any(results.is_misplaced(stored, task.document, config) for stored in held):
            return False
        if listed.is_annotated:
            return True
        if not held or task.prediction is None:
            return False
        if soon is not None and task.id not in soon:
            return bool(task.suggestion_id) and all(_has_known_labels(stored, config) for stored in held)
        if not pipeline.is_current(task.prediction):
            return False
        suggestion = suggestion_for(task, pipeline, config.fits)
        wanted = results.prediction(suggestion, task.document, config, version=title)
        return task.suggestion_id == suggestion.id and all(results.is_same(stored, wanted) for stored in held)

    pool = ((listed, readable.get(listed.id or 0)) for listed in page)
    return [task.id for listed, task in pool if task and not is_fresh(listed, task)]


def rescore(
    suggester: SuggestionService,
    studio: Studio,
    project: Project,
    task_ids: Collection[int],
    *,
    progress: Progress = silent,
) -> None:
    """Run the network where need be and publish. The caller sees to it that nobody else rescores these tasks."""
    store, publisher = suggester.store, Publisher(suggester, studio, may_add=True)
    began = project = reload(store, project.id)
    for number, group in enumerate(batches(sorted(task_ids), MOST_LISTED)):
        progress("Scoring unannotated tasks", number * MOST_LISTED, len(task_ids))
        publisher.publish(project := reload(store, project.id), group)
    publisher.flush(project)
    # A lesson that arrived meanwhile may have been written over, so go again.
    for _ in range(3):
        if not _has_new_lessons(suggester, began):
            break
        began = reload(store, project.id)
        soon = seen_soon(suggester, began)
        renew(suggester, studio, began, task_ids if soon is None else soon.intersection(task_ids))


def renew(suggester: SuggestionService, studio: Studio, project: Project, task_ids: Collection[int]) -> None:
    """Replace those of these tasks' predictions that are out of date, from the head of the queue."""
    publisher = Publisher(suggester, studio, may_add=False)
    for group in batches(_outdated(suggester, project, among=task_ids), MOST_LISTED):
        publisher.publish(project, group)


def follow_edits(suggester: SuggestionService, studio: Studio, project: Project, since: datetime) -> datetime:
    """Renew the predictions of tasks whose data was edited, which sends no webhook. Give the next `since`."""
    if (config := reading.config_of(project.label_config)) is None:
        return since
    store, publisher = suggester.store, Publisher(suggester, studio, may_add=False)
    for page in studio.changed_since(project.studio_id, since):
        with store.read() as session:
            shown = tasks.shown(session, project.id, [task.id or 0 for task in page])
        suggested = [task for task in page if shown.get(task.id or 0)]
        readable = reading.read_tasks(store, project, config, suggested, studio)
        for group in batches([id for id, task in readable.items() if not task.stored], MOST_LISTED):
            publisher.publish(project, group)
        since = max([since, *(task.updated_at for task in page if task.updated_at)])
    return since


def patch(suggester: SuggestionService, studio: Studio, project: Project) -> None:
    """Carry new lessons into the predictions that they affect, from the head of the queue."""
    publisher = Publisher(suggester, studio, may_add=False)
    for group in batches(_affected(suggester, project), _PATCH_GROUP):
        publisher.publish(project, group)
        if _has_new_lessons(suggester, project):
            return  # The head of the queue comes first, so the next call starts there again.
    with suggester.store.write() as session:
        projects.change(session, project.id, patched_through=project.clock)


def _has_new_lessons(suggester: SuggestionService, project: Project) -> bool:
    with suggester.store.read() as session:
        return bool(taught_terms.changed_since(session, project.id, project.clock, swayed=True))


def _affected(suggester: SuggestionService, project: Project) -> Iterator[int]:
    """In a large project, each submission also brings other tasks to the front, which have missed earlier lessons."""
    if (soon := seen_soon(suggester, project)) is not None:
        return _outdated(suggester, project, among=soon)
    with suggester.store.read() as session:
        swayed = taught_terms.changed_since(session, project.id, project.patched_through, swayed=True)
    words = {max(term.key.casefold().split(), key=len) for term in swayed}
    with_any = words if len(words) < _TERMS_WORTH_FILTERING_BY else ()
    return _outdated(suggester, project, with_any=with_any) if swayed else iter(())


def _outdated(
    suggester: SuggestionService,
    project: Project,
    *,
    among: Collection[int] | None = None,
    with_any: Collection[str] = (),
) -> Iterator[int]:
    """Unless tasks are named, those that need the network are left to the sync that follows a promotion."""
    if (config := reading.config_of(project.label_config)) is None:
        return
    pipeline = suggester.pipeline(project)
    with suggester.store.read() as session:
        for task in tasks.pool(session, project.id, among=among, with_any=with_any):
            if not task.suggestion_id:
                continue
            if not pipeline.is_current(task.prediction):
                yield from [task.id] if among is not None else []
            elif suggestion_for(task, pipeline, config.fits).id != task.suggestion_id:
                yield task.id


def _has_known_labels(stored: payloads.Prediction, config: LabelConfig) -> bool:
    offered = {(offer.control, offer.value) for text in config.texts for offer in text.offers.values()}
    return all(
        (item.get("from_name"), name) in offered
        for item in stored.result
        if item.get("type") == "labels"
        for name in (item.get("value") or {}).get("labels") or ()
    )
