"""Label Studio's projects, tasks and annotations, in Curaloop's terms."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from backend.domain.clock import now
from backend.domain.digests import digest
from backend.domain.projects import Project, ProjectKey
from backend.domain.provenance import without_hints
from backend.domain.revisions import Kind, Revision
from backend.domain.tasks import Task
from backend.loop.intake.recording import Submission
from backend.loop.projects import ObservedProject
from backend.store import Store, tasks
from backend.studio import payloads
from backend.studio.annotations import is_explicit, read_annotation
from backend.studio.api import Studio, StudioError
from backend.studio.label_config import LabelConfig, parse
from backend.studio.results import carried_suggestion
from corpora import Document
from corpora.errors import UserError
from corpora.files.limits import check_length
from corpora.formats.label_studio.controls import ConfigError
from corpora.formats.label_studio.items import Item, mark_of
from corpora.formats.label_studio.line_extras import restore_lines
from corpora.formats.label_studio.quotes import TextChanged
from corpora.formats.label_studio.tasks import read_data

log = logging.getLogger(__name__)


def config_of(xml: str) -> LabelConfig | None:
    try:
        return parse(xml)
    except ConfigError:
        return None


def observed(key: ProjectKey, config: str) -> ObservedProject:
    try:
        parsed = parse(config)
        return ObservedProject(key, config, parsed.labels, relation_types=parsed.relation_types)
    except ConfigError as error:
        return ObservedProject(key, config, None, problem=str(error))


def observed_project(project: payloads.Project) -> ObservedProject:
    return replace(
        observed(project.key, project.label_config),
        title=project.title,
        updated_at=project.updated_at,
        tasks=project.task_number,
        annotations=project.total_annotations_number,
        required_overlap=project.maximum_annotations,
    )


def read_document(data: object, project: Project, config: LabelConfig, studio: Studio | None) -> Document:
    """Label Studio is asked only for a text that is a file."""
    if not isinstance(data, Mapping):
        raise UserError("The task has no data.")
    for key in {text.key for text in config.texts if text.is_url}:
        if studio is None:
            raise UserError(
                "The task's text is a file, which is only read with CURALOOP_LABEL_STUDIO_TOKEN set."
            )
        data = {**data, key: studio.read_file(read_data(data, [key]).text, project.studio_id)}
    document = read_data(data, config.keys)
    check_length(len(document.text))
    return document


def read_tasks(
    store: Store,
    project: Project,
    config: LabelConfig,
    listed: Sequence[payloads.Task],
    studio: Studio | None,
) -> dict[int, Task]:
    """The tasks that can be read, by id. One whose data has not changed comes from the store."""
    with store.read() as session:
        stored = tasks.find(session, project.id, [task.id for task in listed if task.id is not None])
    shape = [(text.key, text.is_url) for text in config.texts]
    found = {}
    for task in listed:
        if task.id is None:
            continue
        source = digest([task.data, shape])
        if task.id in stored and stored[task.id].source == source:
            found[task.id] = stored[task.id]
            continue
        try:
            found[task.id] = Task(task.id, read_document(task.data, project, config, studio), source)
        except StudioError:
            raise
        except UserError as error:
            log.warning("Task %s of project %s cannot be read: %s", task.id, project.studio_id, error)
    return found


def read_again(
    revision: Revision, original: Sequence[Item], document: Document, config: LabelConfig
) -> Revision:
    """A stored revision as today's reader finds it in Label Studio's own result. `document` is its task's.

    It stays as it was if the result no longer fits the config, and is unreadable if its spans are on other words.
    """
    if revision.document is None:
        return revision
    try:
        read = read_annotation(original, document, config)
    except TextChanged:
        return revision if revision.kind == "skipped" else replace(revision, kind="unreadable", document=None)
    except UserError:
        return revision
    imported = carried_suggestion(original) and not any(map(_was_predicted, original))
    kind = "reviewed" if revision.kind == "unreviewed" and imported else revision.kind
    spans = tuple(map(without_hints, read.spans))
    return replace(revision, kind=kind, document=replace(read, spans=spans, labels=revision.document.labels))


def submissions(
    project: Project,
    config: LabelConfig | None,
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
        if task and config:
            try:
                document = read_annotation(annotation.result, task.document, config)
                document = restore_lines(document, mark_of({"meta": listed.meta}))
                labels = _labels(project, config, listed, annotation, document, live)
                document = replace(
                    document, labels=labels, relation_types=_relation_types(config, listed, annotation)
                )
            except UserError as error:
                log.warning("Annotation %s of task %s cannot be read: %s", annotation.id, listed.id, error)
                # A skip is a skip, whatever it left on the screen.
                document = task.document if kind == "skipped" else None
        revision = Revision(
            annotation_id=annotation.id,
            task_id=listed.id,
            kind=kind if document or kind == "skipped" else "unreadable",
            made_at=_made_at(annotation, listed, live),
            document=document,
            author=annotation.completed_by,
            updated_by=annotation.updated_by,
            created_at=annotation.created_at,
            seconds=annotation.lead_time,
            ground_truth=annotation.ground_truth,
            suggestion_id=carried_suggestion(annotation.result),
            explicit=any(map(is_explicit, annotation.result)),
        )
        yield Submission(
            revision,
            task,
            annotation.result if task else [*annotation.result, {"type": "task", "data": listed.data}],
            _prefilled_at(annotation, listed),
            concepts_editable=bool(config and config.has_concept_box),
        )


def _made_at(annotation: payloads.Annotation, task: payloads.Task, live: bool) -> datetime:
    """An edit with no time of its own must not pass for the state before it. Saving it moved its task's time."""
    if annotation.saved_at or not live:
        return annotation.updated_at
    return task.updated_at or now()


def _labels(
    project: Project,
    config: LabelConfig,
    task: payloads.Task,
    annotation: payloads.Annotation,
    document: Document,
    live: bool,
) -> tuple[str, ...]:
    """An annotation says nothing about a label that was added after it, or that the file it came in lacked."""
    offered = [label.name for label in config.labels]
    silent = {label.name for label in project.labels if label.since and label.since > annotation.updated_at}
    match mark_of({"meta": task.meta}):
        case {"fields": {"labels": list(exported)}} if not annotation.lead_time:
            silent |= {name for name in offered if name not in exported}
    unknown = set() if live else silent - {span.label for span in document.spans}
    return tuple(name for name in offered if name not in unknown)


def _relation_types(
    config: LabelConfig, task: payloads.Task, annotation: payloads.Annotation
) -> tuple[str, ...]:
    """The config's types. An annotation that nobody spent time on was imported, and has those that its file named."""
    if annotation.lead_time:
        return config.relation_types
    match mark_of({"meta": task.meta}):
        case {"fields": {"relation_types": list(exported)}}:
            return tuple(name for name in config.relation_types if name in exported)
    return ()


def _is_converted(annotation: payloads.Annotation) -> bool:
    """A prediction made an annotation in bulk has no editor, no time spent, and no origin on its regions."""
    touched = (
        annotation.updated_by or annotation.lead_time or any("origin" in item for item in annotation.result)
    )
    return not touched and bool(annotation.parent_prediction or any(map(_was_predicted, annotation.result)))


def _was_predicted(item: Item) -> bool:
    """A region of an export may keep a suggestion's id, but not the `meta` that a prediction gives it."""
    return (
        carried_suggestion([item]) is not None and item.get("type") == "labels" and "of" not in mark_of(item)
    )


def _prefilled_at(annotation: payloads.Annotation, task: payloads.Task) -> datetime | None:
    """When the task was opened, if its only prediction was shown and no region shows it to be another's."""
    foreign = any(str(i.get("origin")).startswith("prediction") and not mark_of(i) for i in annotation.result)
    if annotation.parent_prediction is None or task.total_predictions > 1 or foreign:
        return None
    first_saved = min(
        filter(None, (annotation.created_at, annotation.draft_created_at, annotation.updated_at))
    )
    return first_saved - timedelta(seconds=annotation.lead_time or 0)
