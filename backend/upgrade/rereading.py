"""Reading again, once after an upgrade, the results that release 0.1.0 stored."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.loop.intake.relations import annotated_relation_types
from backend.loop.projects import observe, reload
from backend.store import Store, projects
from backend.studio import reading
from backend.studio.label_config import LabelConfig
from backend.upgrade.revisions import SavedResult, mend, needs_mending
from corpora import Document


def read_stored_work_again(store: Store) -> Iterator[Project]:
    """Mend each project that needs it, and give it. One whose config cannot be read waits until it can."""
    with store.read() as session:
        every = [projects.get(session, project_id) for project_id in projects.every_id(session)]
    for project in every:
        if needs_mending(store, project) and (config := reading.config_of(project.label_config)):
            project = observe(store, reading.observed(project.key, project.label_config))
            mend(store, project, partial(_read, project, config))
            yield reload(store, project.id)


def _read(project: Project, config: LabelConfig, saved: SavedResult) -> Revision:
    revision = _read_result(project, config, saved)
    if revision.document is None:
        return revision
    offered = replace(revision.document, relation_types=config.relation_types if revision.seconds else ())
    types = annotated_relation_types(replace(revision, document=offered), project, Document(""))
    return replace(revision, document=replace(offered, relation_types=types))


def _read_result(project: Project, config: LabelConfig, saved: SavedResult) -> Revision:
    revision = replace(saved.revision, concepts_editable=config.has_concept_box)
    if saved.task_document is None:
        return revision
    if revision.kind != "unreadable":
        return reading.read_again(revision, saved.original, saved.task_document, config)
    if not (revision.seconds or any("origin" in item for item in saved.original)):
        return revision  # It may be a prediction that nobody reviewed, which only a sync can tell.
    labels = tuple(
        label.name for label in project.labels if not label.since or label.since < revision.made_at
    )
    blank = replace(revision, kind="reviewed", document=replace(saved.task_document, labels=labels))
    read = reading.read_again(blank, saved.original, saved.task_document, config)
    return revision if read is blank else read
