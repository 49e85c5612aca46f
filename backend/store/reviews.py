"""Queries over how many curators have reviewed each task."""

from collections import Counter

from sqlalchemy import Text, cast, func, select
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
