"""Queries over annotations and their revisions."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, cast

from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import Session

from backend.domain.mends import Mending
from backend.domain.revisions import Kind, Loss, Revision
from backend.domain.schema.renames import renamed, renamed_relations
from backend.store import mention_index, projects
from backend.store.tables.adjudications import AdjudicationRow
from backend.store.tables.corrections import AnnotationRow, RevisionRow
from backend.store.tables.projects import DocumentRow
from corpora.document import Document, Relation, answers_from_meta
from corpora.formats.jsonl.records import from_json, to_json
from corpora.relations import under_rules


@dataclass(frozen=True, slots=True)
class Changes:
    """How often the gold changed after some tick of the project's clock, and when it first did."""

    count: int
    first_at: datetime | None


def history(session: Session, project_id: int, annotation_id: int) -> list[Revision]:
    """An annotation's revisions, oldest first."""
    return list(matching(session, project_id, RevisionRow.annotation_id == annotation_id, as_of=None))


def every(
    session: Session, project_id: int, *, task_id: int | None = None, as_of: datetime | None = None
) -> Iterator[Revision]:
    """All revisions made by that time, by task and then oldest first."""
    conditions = [RevisionRow.task_id == task_id] if task_id is not None else []
    return matching(session, project_id, *conditions, as_of=as_of)


def of_tasks(session: Session, project_id: int, task_ids: Collection[int]) -> list[Revision]:
    """By task and then oldest first."""
    found = matching(session, project_id, RevisionRow.task_id.in_(task_ids), as_of=None)
    return sorted(found, key=lambda revision: revision.task_id)


def get(
    session: Session, project_id: int, revision_id: int, *, renames: Mapping[str, str] | None = None
) -> Revision:
    [revision] = matching(session, project_id, RevisionRow.id == revision_id, as_of=None, renames=renames)
    return revision


def original(session: Session, revision_id: int) -> list[Any]:
    """Label Studio's own result."""
    return list(session.scalars(select(RevisionRow.original).filter_by(id=revision_id)).one())


def readable(session: Session, project_id: int, ids: Collection[int]) -> set[tuple[int, int, datetime]]:
    """The states of these annotations that need not be stored again, by annotation, task and time."""
    query = select(RevisionRow.annotation_id, RevisionRow.task_id, RevisionRow.made_at)
    query = query.filter_by(project_id=project_id).where(RevisionRow.annotation_id.in_(ids))
    rows = session.execute(query.where(RevisionRow.kind != "unreadable"))
    return {(annotation_id, task_id, made_at) for annotation_id, task_id, made_at in rows}


def append(
    session: Session, project_id: int, revision: Revision, *, document_id: int | None, original: Sequence[Any]
) -> Revision:
    row = RevisionRow(
        project_id=project_id,
        annotation_id=revision.annotation_id,
        task_id=revision.task_id,
        document_id=document_id,
        author=revision.author,
        made_at=revision.made_at,
        seconds=revision.seconds,
        ground_truth=revision.ground_truth,
        suggestion_id=revision.suggestion_id,
        original=list(original),
        updated_by=revision.updated_by,
        created_at=revision.created_at,
        task_created_at=revision.task_created_at,
        task_updated_at=revision.task_updated_at,
        mend=revision.mend.to_json() if revision.mend else None,
        **as_read(revision),
    )
    mention_index.outdate(session, project_id, revision.task_id)
    session.add(row)
    session.flush()
    return replace(revision, id=row.id)


def every_label(session: Session, project_id: int) -> set[str]:
    """All labels and types of relation that any revision has used or was offered, as they were stored."""
    query = select(RevisionRow.marks).filter_by(project_id=project_id).execution_options(yield_per=200)
    return {
        label
        for marks in session.scalars(query)
        for label in (
            *(marks.get("labels") or ()),
            *(marks.get("relation_types") or ()),
            *(span["label"] for span in marks.get("spans", ())),
        )
    }


def people(session: Session, project_id: int) -> set[str]:
    """Everyone who has made or saved an annotation."""
    query = select(RevisionRow.author, RevisionRow.updated_by).filter_by(project_id=project_id).distinct()
    return {person for row in session.execute(query) for person in row if person}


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


def as_read(revision: Revision) -> dict[str, Any]:
    """The columns that come from reading the result."""
    body = to_json(revision.document) if revision.document else {}
    return {
        "kind": revision.kind,
        "marks": {
            key: body[key]
            for key in ("spans", "relations", "labels", "relation_types", "meta")
            if key in body
        },
        "concepts_editable": revision.concepts_editable,
        "lost_relations": [[lost.type, *lost.arguments] for lost in revision.lost_relations] or None,
    }


def _document(body: dict[str, Any], marks: dict[str, Any]) -> Document:
    return answers_from_meta(from_json(body | marks), body.get("meta", {}))


def matching(
    session: Session,
    project_id: int,
    *conditions: ColumnElement[bool],
    as_of: datetime | None,
    renames: Mapping[str, str] | None = None,
) -> Iterator[Revision]:
    """Under the present names of their labels, unless other `renames` are given, and the present rules."""
    same = and_(
        AnnotationRow.project_id == project_id, AnnotationRow.annotation_id == RevisionRow.annotation_id
    )
    query = (
        select(
            RevisionRow, DocumentRow.body, AnnotationRow.deleted_at, AnnotationRow.lost, AnnotationRow.on_page
        )
        .outerjoin(DocumentRow, RevisionRow.document_id == DocumentRow.id)
        .join(AnnotationRow, same)
        .where(RevisionRow.project_id == project_id, *conditions)
    )
    if as_of is not None:
        query = query.where(RevisionRow.made_at <= as_of)
    # With no statistics SQLite would walk the whole project in task order to find one annotation.
    order = (RevisionRow.made_at, RevisionRow.id)
    query = query.order_by(*order) if conditions else query.order_by(RevisionRow.task_id, *order)
    renames = projects.renames(session, project_id) if renames is None else renames
    rules = projects.relation_rules(session, project_id)
    with session.execute(query.execution_options(yield_per=200)) as rows:
        for row, body, deleted_at, lost, on_page in rows:
            readable = row.kind != "unreadable" and body is not None
            drawn = renamed(_document(body, row.marks), renames) if readable else None
            yield Revision(
                annotation_id=row.annotation_id,
                task_id=row.task_id,
                kind=cast(Kind, row.kind),
                made_at=row.made_at,
                document=drawn and under_rules(drawn, rules),
                lines_as_drawn=drawn.relations if drawn and rules else (),
                author=row.author,
                seconds=row.seconds,
                ground_truth=row.ground_truth,
                suggestion_id=row.suggestion_id,
                id=row.id,
                deleted=deleted_at is not None and (as_of is None or deleted_at <= as_of),
                updated_by=row.updated_by,
                created_at=row.created_at,
                lost=cast(Loss | None, lost),
                on_page=on_page,
                mend=Mending.from_json(row.mend, renames) if row.mend else None,
                concepts_editable=bool(row.concepts_editable),
                task_created_at=row.task_created_at,
                task_updated_at=row.task_updated_at,
                lost_relations=renamed_relations(
                    (Relation(type, tuple(ids)) for type, *ids in row.lost_relations or ()), renames
                ),
            )
