"""Queries that reports ask about who has worked on what."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass

from sqlalchemy import Text, case, cast, func, select
from sqlalchemy.orm import Session

from backend.store.tables.adjudications import AdjudicationRow
from backend.store.tables.corrections import AnnotationRow, RevisionRow
from backend.store.tables.library import CorpusDocumentRow, CorpusRow
from backend.store.tables.projects import DocumentRow, TaskRow


@dataclass(frozen=True, slots=True)
class ListedText:
    """A task's text as Label Studio last listed it. `is_newest` says that no other has been stored since."""

    text: str
    is_newest: bool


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


def users(session: Session, project_id: int) -> list[str]:
    """Those who made or edited annotations, in the order in which their work was first stored."""
    pairs = select(RevisionRow.author, RevisionRow.updated_by).filter_by(project_id=project_id)
    pairs = pairs.group_by(RevisionRow.author, RevisionRow.updated_by).order_by(func.min(RevisionRow.id))
    return list(dict.fromkeys(user for pair in session.execute(pairs) for user in pair if user is not None))


def edited_texts(session: Session, project_id: int) -> dict[int, ListedText]:
    """The tasks whose data has been stored in more than one version."""
    versions = select(DocumentRow.task_id, func.max(DocumentRow.id).label("newest"))
    edited = versions.filter_by(project_id=project_id).group_by(DocumentRow.task_id)
    found = edited.having(func.count() > 1).subquery()
    query = (
        select(TaskRow.task_id, DocumentRow.body, DocumentRow.id == found.c.newest)
        .join(DocumentRow, TaskRow.document_id == DocumentRow.id)
        .join(found, found.c.task_id == TaskRow.task_id)
        .where(TaskRow.project_id == project_id)
    )
    return {task: ListedText(body["text"], is_newest) for task, body, is_newest in session.execute(query)}


def corpus_overlap(session: Session, hashes: Container[str]) -> dict[str, int]:
    """How many of these texts each imported corpus has."""
    query = select(CorpusRow.name, CorpusDocumentRow.text_hash).distinct()
    query = query.join(CorpusDocumentRow, CorpusRow.edition == CorpusDocumentRow.edition)
    found: dict[str, int] = {}
    for name, text in session.execute(query.execution_options(yield_per=1000)):
        if text in hashes:
            found[name] = found.get(name, 0) + 1
    return found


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
