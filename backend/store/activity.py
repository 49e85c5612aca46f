"""Queries that reports ask about who has worked on what."""

from collections.abc import Container

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from backend.store.tables.adjudications import AdjudicationRow
from backend.store.tables.corrections import AnnotationRow, RevisionRow
from backend.store.tables.library import CorpusDocumentRow, CorpusRow


def changed_tasks(session: Session, project_id: int, clock: int) -> set[int]:
    """The tasks whose gold has changed since this tick of the project's clock."""
    return {
        task_id
        for table in (AnnotationRow, AdjudicationRow)
        for task_id in session.scalars(
            select(table.task_id).where(table.project_id == project_id, table.changed > clock)
        )
        if task_id is not None
    }


def count_reviewed_tasks(session: Session, project_id: int) -> int:
    query = select(func.count(AnnotationRow.task_id.distinct())).filter_by(project_id=project_id)
    return session.scalars(query.filter_by(kind="reviewed", deleted_at=None)).one()


def authors(session: Session, project_id: int) -> list[str]:
    """In the order in which their work was first stored, which later work cannot change."""
    query = select(RevisionRow.author).filter_by(project_id=project_id).group_by(RevisionRow.author)
    return [name for name in session.scalars(query.order_by(func.min(RevisionRow.id))) if name is not None]


def corpus_overlap(session: Session, hashes: Container[str]) -> dict[str, int]:
    """How many of these texts each imported corpus has."""
    query = select(CorpusRow.name, CorpusDocumentRow.text_hash).distinct()
    query = query.join(CorpusDocumentRow, CorpusRow.edition == CorpusDocumentRow.edition)
    found: dict[str, int] = {}
    for name, text in session.execute(query.execution_options(yield_per=1000)):
        if text in hashes:
            found[name] = found.get(name, 0) + 1
    return found
