"""Queries over annotations and their revisions."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, cast

from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.renames import renamed
from backend.domain.revisions import Kind, Loss, Revision
from backend.store import projects
from backend.store.tables.adjudications import AdjudicationRow
from backend.store.tables.corrections import AnnotationRow, RevisionRow
from backend.store.tables.projects import DocumentRow
from corpora.formats.jsonl.records import from_json, to_json


@dataclass(frozen=True, slots=True)
class Changes:
    """How often the gold changed after some tick of the project's clock, and when it first did."""

    count: int
    first_at: datetime | None


def history(session: Session, project_id: int, annotation_id: int) -> list[Revision]:
    """An annotation's revisions, oldest first."""
    return list(_revisions(session, project_id, RevisionRow.annotation_id == annotation_id, as_of=None))


def every(
    session: Session, project_id: int, *, task_id: int | None = None, as_of: datetime | None = None
) -> Iterator[Revision]:
    """All revisions made by that time, by task and then oldest first."""
    conditions = [RevisionRow.task_id == task_id] if task_id is not None else []
    return _revisions(session, project_id, *conditions, as_of=as_of)


def readable_times(session: Session, project_id: int, ids: Collection[int]) -> set[tuple[int, datetime]]:
    """The states of these annotations that need not be stored again."""
    query = select(RevisionRow.annotation_id, RevisionRow.made_at).filter_by(project_id=project_id)
    query = query.where(RevisionRow.annotation_id.in_(ids), RevisionRow.kind != "unreadable")
    return {(annotation_id, made_at) for annotation_id, made_at in session.execute(query)}


def append(
    session: Session, project_id: int, revision: Revision, *, document_id: int | None, original: Sequence[Any]
) -> Revision:
    body = to_json(revision.document) if revision.document else {}
    row = RevisionRow(
        project_id=project_id,
        annotation_id=revision.annotation_id,
        task_id=revision.task_id,
        document_id=document_id,
        kind=revision.kind,
        author=revision.author,
        made_at=revision.made_at,
        seconds=revision.seconds,
        ground_truth=revision.ground_truth,
        marks={key: body[key] for key in ("spans", "relations", "labels", "meta") if key in body},
        suggestion_id=revision.suggestion_id,
        original=list(original),
        updated_by=revision.updated_by,
        created_at=revision.created_at,
    )
    session.add(row)
    session.flush()
    return replace(revision, id=row.id)


def make_standing(session: Session, project_id: int, revision: Revision, *, clock: int) -> bool:
    """Let this revision stand for its annotation, and say whether the annotation still exists."""
    row = _annotation(session, project_id, revision.annotation_id)
    if row.deleted_at is None and "reviewed" in (row.kind, revision.kind):
        row.changed, row.changed_at = clock, now()
    row.task_id, row.revision_id, row.kind = revision.task_id, revision.id, revision.kind
    return row.deleted_at is None


def mark_deleted(session: Session, project_id: int, annotation_id: int, *, clock: int) -> None:
    row = _annotation(session, project_id, annotation_id)
    if row.deleted_at is None:
        row.deleted_at = now()
        if row.kind == "reviewed":
            row.changed, row.changed_at = clock, row.deleted_at


def live_ids(
    session: Session,
    project_id: int,
    *,
    task_ids: Collection[int] | None = None,
    stored_before: datetime | None = None,
) -> set[int]:
    query = select(AnnotationRow.annotation_id).filter_by(project_id=project_id, deleted_at=None)
    if task_ids is not None:
        query = query.where(AnnotationRow.task_id.in_(task_ids))
    if stored_before is not None:
        query = query.where(AnnotationRow.created_at < stored_before)
    return set(session.scalars(query))


def counts(session: Session, project_id: int) -> dict[str, int]:
    """Annotations by kind, the deleted ones apart."""
    gone = AnnotationRow.deleted_at.is_not(None)
    query = select(AnnotationRow.kind, gone, func.count()).filter_by(project_id=project_id)
    totals = dict.fromkeys(("reviewed", "skipped", "unreviewed", "unreadable", "deleted"), 0)
    for kind, deleted, number in session.execute(query.group_by(AnnotationRow.kind, gone)):
        if kind:
            totals["deleted" if deleted else kind] += number
    return totals


def changes_since(session: Session, project_id: int, clock: int) -> Changes:
    found = [
        session.execute(
            select(func.count(), func.min(time)).where(table.project_id == project_id, table.changed > clock)
        ).one()
        for table, time in (
            (AnnotationRow, AnnotationRow.changed_at),
            (AdjudicationRow, AdjudicationRow.made_at),
        )
    ]
    return Changes(sum(number for number, _ in found), min((at for _, at in found if at), default=None))


def _annotation(session: Session, project_id: int, annotation_id: int) -> AnnotationRow:
    row = session.get(AnnotationRow, (project_id, annotation_id))
    if row is None:
        row = AnnotationRow(project_id=project_id, annotation_id=annotation_id)
        session.add(row)
    return row


def _revisions(
    session: Session, project_id: int, *conditions: ColumnElement[bool], as_of: datetime | None
) -> Iterator[Revision]:
    same = and_(
        AnnotationRow.project_id == project_id, AnnotationRow.annotation_id == RevisionRow.annotation_id
    )
    query = (
        select(RevisionRow, DocumentRow.body, AnnotationRow.deleted_at, AnnotationRow.lost)
        .outerjoin(DocumentRow, RevisionRow.document_id == DocumentRow.id)
        .join(AnnotationRow, same)
        .where(RevisionRow.project_id == project_id, *conditions)
    )
    if as_of is not None:
        query = query.where(RevisionRow.made_at <= as_of)
    # With no statistics SQLite would walk the whole project in task order to find one annotation.
    order = (RevisionRow.made_at, RevisionRow.id)
    query = query.order_by(*order) if conditions else query.order_by(RevisionRow.task_id, *order)
    renames = projects.renames(session, project_id)
    for row, body, deleted_at, lost in session.execute(query.execution_options(yield_per=200)):
        readable = row.kind != "unreadable" and body is not None
        yield Revision(
            annotation_id=row.annotation_id,
            task_id=row.task_id,
            kind=cast(Kind, row.kind),
            made_at=row.made_at,
            document=renamed(from_json(body | row.marks), renames) if readable else None,
            author=row.author,
            seconds=row.seconds,
            ground_truth=row.ground_truth,
            suggestion_id=row.suggestion_id,
            id=row.id,
            deleted=deleted_at is not None and (as_of is None or deleted_at <= as_of),
            updated_by=row.updated_by,
            created_at=row.created_at,
            lost=cast(Loss | None, lost),
        )
