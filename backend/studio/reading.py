"""Label Studio's projects, tasks and annotations, in Curaloop's terms."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from backend.domain.digests import digest
from backend.domain.projects import Project, ProjectKey
from backend.domain.revisions import Kind, Revision
from backend.domain.tasks import Task
from backend.loop.corrections.recording import Submission
from backend.loop.projects import ObservedProject
from backend.store import Store, tasks
from backend.studio import payloads
from backend.studio.api import StudioError
from backend.studio.label_config import ConfigError, LabelConfig, parse
from backend.studio.results import carried_suggestion
from corpora import Document, Span
from corpora.errors import UserError
from corpora.files.limits import check_length
from corpora.formats.label_studio.regions import read_regions
from corpora.formats.label_studio.tasks import read_data

log = logging.getLogger(__name__)

ReadFile = Callable[[str], str]


def layout_of(config: str) -> LabelConfig | None:
    try:
        return parse(config)
    except ConfigError:
        return None


def sighting(key: ProjectKey, config: str) -> ObservedProject:
    try:
        return ObservedProject(key, config, parse(config).labels)
    except ConfigError as error:
        return ObservedProject(key, config, None, problem=str(error))


def project_sighting(project: payloads.Project) -> ObservedProject:
    return replace(
        sighting(project.key, project.label_config),
        title=project.title,
        updated_at=project.updated_at,
        tasks=project.task_number,
        annotations=project.total_annotations_number,
    )


def read_document(data: object, layout: LabelConfig, read_file: ReadFile | None) -> Document:
    if not isinstance(data, Mapping):
        raise UserError("The task has no data.")
    for key in {text.key for text in layout.texts if text.is_url}:
        if read_file is None:
            raise UserError(
                "The task's text is a file, which is only read with CURALOOP_LABEL_STUDIO_TOKEN set."
            )
        data = {**data, key: read_file(read_data(data, [key]).text)}
    document = read_data(data, layout.keys)
    check_length(len(document.text))
    return document


def read_tasks(
    store: Store,
    project: Project,
    layout: LabelConfig,
    listed: Sequence[payloads.Task],
    read_file: ReadFile | None,
) -> dict[int, Task]:
    """The tasks that can be read, by id. One whose data has not changed comes from the store."""
    with store.read() as session:
        stored = tasks.find(session, project.id, [task.id for task in listed if task.id is not None])
    shape = [(text.key, text.is_url) for text in layout.texts]
    found = {}
    for task in listed:
        if task.id is None:
            continue
        source = digest([task.data, shape])
        if task.id in stored and stored[task.id].source == source:
            found[task.id] = stored[task.id]
            continue
        try:
            found[task.id] = Task(task.id, read_document(task.data, layout, read_file), source)
        except StudioError:
            raise
        except UserError as error:
            log.warning("Task %s of project %s cannot be read: %s", task.id, project.studio_id, error)
    return found


def read_spans(
    result: Iterable[Mapping[str, Any]], document: Document, layout: LabelConfig
) -> tuple[Span, ...]:
    """The spans of a draft or a prediction, or none if it does not fit the document."""
    try:
        return _marked(list(result), document, layout, check_text=False).spans
    except UserError:
        return ()


def submissions(
    project: Project,
    layout: LabelConfig | None,
    listed: payloads.Task,
    task: Task | None,
    annotations: Iterable[payloads.Annotation],
    *,
    live: bool,
    in_bulk: bool = False,
) -> Iterator[Submission]:
    """`live` says that the config and the text are those that the curator had, as in a webhook."""
    for annotation in annotations:
        if listed.id is None:
            raise payloads.Malformed("task.id: Field required")
        kind: Kind = "reviewed"
        if annotation.was_cancelled:
            kind = "skipped"
        elif in_bulk or (not live and _is_converted(annotation)):
            kind = "unreviewed"
        document = None
        if task and layout:
            try:
                document = _marked(annotation.result, task.document, layout, check_text=not live)
                document = replace(document, labels=_labels(project, layout, annotation, document, live))
            except UserError as error:
                log.warning("Annotation %s of task %s cannot be read: %s", annotation.id, listed.id, error)
                # A skip is a skip, whatever it left on the screen.
                document = task.document if kind == "skipped" else None
        revision = Revision(
            annotation_id=annotation.id,
            task_id=listed.id,
            kind=kind if document or kind == "skipped" else "unreadable",
            made_at=annotation.updated_at,
            document=document,
            author=None if annotation.completed_by is None else str(annotation.completed_by),
            seconds=annotation.lead_time,
            ground_truth=annotation.ground_truth,
            suggestion_id=carried_suggestion(annotation.result),
        )
        yield Submission(
            revision,
            task,
            annotation.result if task else [*annotation.result, {"type": "task", "data": listed.data}],
            _prefilled_at(annotation, listed),
            concepts_editable=bool(layout and any(text.concept_control for text in layout.texts)),
        )


def _marked(
    result: Sequence[Mapping[str, Any]], document: Document, layout: LabelConfig, *, check_text: bool
) -> Document:
    ours = [item for item in result if str(item.get("to_name")) not in layout.other_targets]
    spans, relations = read_regions(
        ours, document.text, layout.ranges(document), aliases=layout.names_by_alias, check_text=check_text
    )
    # A changed region keeps the score of what was predicted, which says nothing of the curator's span.
    return replace(document, spans=tuple(replace(span, score=None) for span in spans), relations=relations)


def _labels(
    project: Project, layout: LabelConfig, annotation: payloads.Annotation, document: Document, live: bool
) -> tuple[str, ...]:
    """An annotation says nothing about a label that was added after it."""
    later = {label.name for label in project.labels if label.since and label.since > annotation.updated_at}
    unknown = set() if live else later - {span.label for span in document.spans}
    return tuple(label.name for label in layout.labels if label.name not in unknown)


def _is_converted(annotation: payloads.Annotation) -> bool:
    """A prediction made an annotation in bulk has no editor, no time spent, and no origin on its regions."""
    touched = (
        annotation.updated_by or annotation.lead_time or any("origin" in item for item in annotation.result)
    )
    return not touched and bool(annotation.parent_prediction or carried_suggestion(annotation.result))


def _prefilled_at(annotation: payloads.Annotation, task: payloads.Task) -> datetime | None:
    """When the task was opened, if its only prediction was shown and no region shows it to be another's."""
    foreign = any(str(item.get("origin")).startswith("prediction") for item in annotation.result)
    if annotation.parent_prediction is None or task.total_predictions > 1 or foreign:
        return None
    first_saved = min(
        filter(None, (annotation.created_at, annotation.draft_created_at, annotation.updated_at))
    )
    return first_saved - timedelta(seconds=min(max(annotation.lead_time or 0, 0), 1e8))
