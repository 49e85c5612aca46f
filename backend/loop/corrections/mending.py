"""Mending what release 0.1.0 stored, by reading each revision's original result again."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from sqlalchemy.orm import Session

from backend.domain.projects import Project
from backend.domain.revisions import Revision, SavedResult
from backend.loop.corrections import restores, standing
from backend.loop.corrections.recording import BATCH
from backend.store import Store, annotations, projects, revisions
from corpora import Document

_ASPECTS: dict[str, Callable[[Document], object]] = {
    "spans": lambda document: sorted((span.extents, span.label) for span in document.spans),
    "concept ids": lambda document: {span.id: span.concepts for span in document.spans if span.concepts},
    "attributes": lambda document: {span.id: span.attributes for span in document.spans if span.attributes},
    "relations": lambda document: document.relations,
    "answers about the whole task": lambda document: document.meta,
}


def needs_mending(store: Store, project: Project) -> bool:
    with store.read() as session:
        return revisions.has_unmended(session, project.id)


def mend(store: Store, project: Project, read: Callable[[SavedResult], Revision]) -> None:
    """Revisions keep their ids, so decisions on them stand. What changed is added to `Project.mended`.

    Each batch is whole in itself, so the work can be interrupted, or shared by processes that start together.
    """
    with store.write() as session:
        projects.lock(session, project.id)
        _report(
            session,
            project.id,
            [("work under reused ids", task) for task in restores.untangle(session, project.id)],
        )
    while needs_mending(store, project):
        with store.write() as session:
            projects.lock(session, project.id)
            changes = [
                (aspect, saved.revision.task_id)
                for saved in revisions.unmended(session, project.id, BATCH)
                for aspect in _mend(session, project.id, saved.revision, read(saved))
            ]
            _report(session, project.id, changes)


def _report(session: Session, project_id: int, changes: Iterable[tuple[str, int]]) -> None:
    mended = dict(projects.get(session, project_id).mended)
    for aspect, task_id in changes:
        mended[aspect] = sorted({*mended.get(aspect, ()), task_id})
    projects.change(session, project_id, mended=mended)


def _mend(session: Session, project_id: int, old: Revision, new: Revision) -> list[str]:
    """Store the new reading, and say what it changes in the gold."""
    revisions.mend(session, new)
    state = annotations.get(session, project_id, old.annotation_id)
    if state.revision_id != old.id:
        return []
    state, clock = replace(state, kind=new.kind), projects.tick(session, project_id)
    if state.deleted_at or "reviewed" not in (old.kind, new.kind):
        changed = []
    elif old.document and new.document:
        changed = [aspect for aspect, of in _ASPECTS.items() if of(old.document) != of(new.document)]
    else:
        changed = ["what can be read"]
    annotations.save(session, project_id, state, clock=clock if changed else None)
    standing.relearn(session, project_id, state, clock)
    return changed
