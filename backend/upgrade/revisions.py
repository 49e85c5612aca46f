"""Putting a new reading in place of each revision that release 0.1.0 stored, and noting what that changes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.loop.intake import standing
from backend.loop.intake.recording import BATCH
from backend.loop.mention_index import changing_gold
from backend.store import Store, annotations, mention_index, projects, revisions
from backend.store.tables.corrections import RevisionRow
from backend.store.tables.projects import DocumentRow
from backend.upgrade.reused_ids import untangle
from corpora import Document
from corpora.formats.jsonl.records import from_json

_ASPECTS: dict[str, Callable[[Document], object]] = {
    "spans": lambda document: sorted((span.extents, span.label) for span in document.spans),
    "concept ids": lambda document: {span.id: span.concepts for span in document.spans if span.concepts},
    "attributes": lambda document: {span.id: span.attributes for span in document.spans if span.attributes},
    "relations": lambda document: document.relations,
    "answers about the whole task": lambda document: document.answers,
}


@dataclass(frozen=True, slots=True)
class SavedResult:
    """A revision, with Label Studio's own result and the task's document that it was read from."""

    revision: Revision
    original: Sequence[Any]
    task_document: Document | None


def needs_mending(store: Store, project: Project) -> bool:
    with store.read() as session:
        query = select(RevisionRow.id).filter_by(project_id=project.id, concepts_editable=None)
        return session.scalar(query.limit(1)) is not None


def mend(store: Store, project: Project, read: Callable[[SavedResult], Revision]) -> None:
    """Revisions keep their ids, so decisions on them stand. What changed is added to `Project.mended`.

    Each batch is whole in itself, so the work can be interrupted, or shared by processes that start together.
    """
    with changing_gold(store, project) as session:
        _report(
            session,
            project.id,
            [("work under reused ids", task) for task in untangle(session, project.id)],
        )
    while needs_mending(store, project):
        with changing_gold(store, project) as session:
            changes = [
                (aspect, saved.revision.task_id)
                for saved in _unmended(session, project.id)
                for aspect in _mend(session, project.id, saved.revision, read(saved))
            ]
            _report(session, project.id, changes)


def _unmended(session: Session, project_id: int) -> list[SavedResult]:
    """The next few, with their labels as they were stored."""
    query = select(RevisionRow.id, RevisionRow.original, DocumentRow.body).outerjoin(DocumentRow)
    query = query.where(RevisionRow.project_id == project_id, RevisionRow.concepts_editable.is_(None))
    rows = session.execute(query.order_by(RevisionRow.id).limit(BATCH))
    results = {id: (original, from_json(body) if body else None) for id, original, body in rows}
    found = revisions.matching(session, project_id, RevisionRow.id.in_(results), as_of=None, renames={})
    return [SavedResult(revision, *results[revision.id]) for revision in found]


def _report(session: Session, project_id: int, changes: Iterable[tuple[str, int]]) -> None:
    mended = dict(projects.get(session, project_id).mended)
    for aspect, task_id in changes:
        mended[aspect] = sorted({*mended.get(aspect, ()), task_id})
    projects.change(session, project_id, mended=mended)


def _mend(session: Session, project_id: int, old: Revision, new: Revision) -> list[str]:
    """Store the new reading, and say what it changes in the gold."""
    session.execute(update(RevisionRow).filter_by(id=new.id).values(revisions.as_read(new)))
    mention_index.outdate(session, project_id, new.task_id)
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
