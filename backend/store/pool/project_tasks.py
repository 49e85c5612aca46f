"""What a pool needs to know of all the project's tasks, wherever they came from."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import Select, case, func, select
from sqlalchemy.orm import Session

from backend.store.tables.corrections import AnnotationRow
from backend.store.tables.projects import DocumentRow, SketchRow, TaskRow
from corpora import Document


def texts(session: Session, project_id: int) -> Iterator[tuple[str, Document]]:
    """Each task's hash, with its document."""
    query = _live(project_id, DocumentRow.text_hash, DocumentRow.body).execution_options(yield_per=200)
    for text_hash, body in session.execute(query):
        yield text_hash, Document(body["text"], meta=body.get("meta", {}))


def with_texts(session: Session, project_id: int, hashes: Collection[str]) -> dict[str, int]:
    """The newest task that has each of these texts."""
    query = _live(project_id, DocumentRow.text_hash, TaskRow.task_id).where(DocumentRow.text_hash.in_(hashes))
    return dict(session.execute(query.order_by(TaskRow.task_id)).all())


def finished(session: Session, project_id: int) -> list[tuple[int, bool]]:
    """The tasks that people have dealt with, the latest first, and whether all of those skipped it."""
    query = (
        select(AnnotationRow.task_id, func.min(case((AnnotationRow.kind == "skipped", 1), else_=0)))
        .filter_by(project_id=project_id, deleted_at=None)
        .where(AnnotationRow.kind.in_(("reviewed", "skipped")))
        .group_by(AnnotationRow.task_id)
        .order_by(func.max(AnnotationRow.annotation_id).desc())
    )
    return [(task_id, bool(skipped)) for task_id, skipped in session.execute(query) if task_id is not None]


def last_id(session: Session, project_id: int, *, stored_before: datetime) -> int:
    query = _live(project_id, func.max(TaskRow.task_id)).where(TaskRow.created_at < stored_before)
    return session.scalar(query) or 0


def known_bands(session: Session, project_id: int, bands: Collection[int]) -> set[int]:
    query = select(SketchRow.band).filter_by(project_id=project_id)
    return set(session.scalars(query.where(SketchRow.band.in_(bands))))


def _live(project_id: int, *columns: Any) -> "Select[*tuple[Any, ...]]":
    query = select(*columns).select_from(TaskRow).join(DocumentRow, TaskRow.document_id == DocumentRow.id)
    return query.where(TaskRow.project_id == project_id, TaskRow.deleted_at.is_(None))
