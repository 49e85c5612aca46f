"""Queries over how many curators have reviewed each task."""

from collections import Counter

from sqlalchemy import Text, case, cast, func, select
from sqlalchemy.orm import Session

from backend.store.tables.corrections import AnnotationRow, RevisionRow


def count_tasks(session: Session, project_id: int) -> Counter[int]:
    """The number of tasks, by how many curators have reviewed them. Work of no known author counts singly."""
    curator = func.coalesce(RevisionRow.author, "#" + cast(AnnotationRow.annotation_id, Text))
    query = (
        select(func.count(curator.distinct()))
        .select_from(AnnotationRow)
        .where(AnnotationRow.project_id == project_id, AnnotationRow.kind == "reviewed")
        .where(AnnotationRow.deleted_at.is_(None))
        .join(RevisionRow, RevisionRow.id == AnnotationRow.revision_id)
    )
    return Counter(session.scalars(query.group_by(AnnotationRow.task_id)))


def count_skipped(session: Session, project_id: int) -> int:
    """The tasks that somebody has skipped and nobody has annotated."""
    query = select(AnnotationRow.task_id).filter_by(project_id=project_id, deleted_at=None)
    query = query.where(AnnotationRow.kind.is_not(None)).group_by(AnnotationRow.task_id)
    skipped = query.having(func.min(case((AnnotationRow.kind == "skipped", 1), else_=0)) == 1)
    return session.scalars(select(func.count()).select_from(skipped.subquery())).one()
