"""Queries over lessons and the terms that sum them."""

from collections.abc import Collection, Iterable, Iterator
from typing import cast

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from backend.domain.terms import Lesson, Ruling, Term, TermEvidence
from backend.store.tables.terms import LessonRow, TermRow


def replace_lessons(
    session: Session, project_id: int, annotation_id: int, lessons: Iterable[Lesson]
) -> list[Term]:
    """Put these in place of the annotation's earlier lessons, and return the earlier ones."""
    earlier = delete(LessonRow).filter_by(project_id=project_id, annotation_id=annotation_id)
    removed = session.execute(earlier.returning(LessonRow.key, LessonRow.label, LessonRow.evidence)).all()
    for lesson in lessons:
        row = LessonRow(project_id=project_id, annotation_id=annotation_id, task_id=lesson.task_id)
        row.key, row.label, row.evidence = lesson.term.key, lesson.term.label, lesson.term.evidence.to_json()
        session.add(row)
    return [Term(key, label, key, TermEvidence.from_json(evidence)) for key, label, evidence in removed]


def lessons(session: Session, project_id: int, *, keys: Collection[str] | None = None) -> Iterator[Lesson]:
    query = select(LessonRow).filter_by(project_id=project_id).execution_options(yield_per=1000)
    for row in session.scalars(query if keys is None else query.where(LessonRow.key.in_(keys))):
        yield Lesson(row.task_id, Term(row.key, row.label, row.key, TermEvidence.from_json(row.evidence)))


def find(session: Session, project_id: int, keys: Collection[str]) -> list[Term]:
    query = select(TermRow).filter_by(project_id=project_id).where(TermRow.key.in_(keys))
    return [_term(row) for row in session.scalars(query)]


def changed_since(session: Session, project_id: int, clock: int, *, swayed: bool = False) -> list[Term]:
    """With `swayed`, only the terms whose change alters what is suggested."""
    query = select(TermRow).filter_by(project_id=project_id).where(TermRow.changed > clock)
    return [_term(row) for row in session.scalars(query.where(TermRow.swayed > clock) if swayed else query)]


def save(session: Session, project_id: int, terms: Collection[tuple[Term, bool]], *, clock: int) -> None:
    """Store each term, with whether its change alters what is suggested."""
    query = select(TermRow).filter_by(project_id=project_id).where(TermRow.key.in_({t.key for t, _ in terms}))
    rows = {(row.key, row.label): row for row in session.scalars(query)}
    for term, swayed in terms:
        row = rows.get((term.key, term.label))
        if row is None:
            row = TermRow(project_id=project_id, key=term.key, label=term.label, text=term.text, swayed=0)
            session.add(row)
        row.evidence, row.ruling, row.changed = term.evidence.to_json(), term.ruling, clock
        if swayed:
            row.swayed = clock


def _term(row: TermRow) -> Term:
    return Term(
        row.key, row.label, row.text, TermEvidence.from_json(row.evidence), cast(Ruling | None, row.ruling)
    )
