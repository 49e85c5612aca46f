"""Queries over lessons and the terms that sum them."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from sqlalchemy import Select, delete, insert, select, update
from sqlalchemy.orm import Session

from backend.domain.learning.term_evidence import Lesson, Term, TermEvidence
from backend.store.mending import guidelines
from backend.store.tables.lessons import LessonRow, TermRow

_LESSON = (
    LessonRow.task_id,
    LessonRow.annotation_id,
    LessonRow.key,
    LessonRow.label,
    LessonRow.evidence,
    LessonRow.forgotten,
)


def take_lessons(session: Session, project_id: int, annotation_id: int) -> list[Lesson]:
    """Remove an annotation's lessons, and return them."""
    query = delete(LessonRow).filter_by(project_id=project_id, annotation_id=annotation_id)
    return [_lesson(*row) for row in session.execute(query.returning(*_LESSON))]


def add_lessons(session: Session, project_id: int, lessons: Iterable[Lesson]) -> None:
    rows = [
        {"project_id": project_id, "annotation_id": lesson.annotation_id, "task_id": lesson.task_id}
        | {"key": lesson.term.key, "label": lesson.term.label, "evidence": lesson.term.evidence.to_json()}
        | {"forgotten": lesson.forgotten}
        for lesson in lessons
    ]
    if rows:
        session.execute(insert(LessonRow), rows)


def lessons(session: Session, project_id: int, *, named: tuple[str, str] | None = None) -> Iterator[Lesson]:
    """All of the project's, or those of the term with this key and label."""
    query = select(*_LESSON).filter_by(project_id=project_id).execution_options(yield_per=1000)
    if named:
        query = query.filter_by(key=named[0], label=named[1])
    return (_lesson(*row) for row in session.execute(query))


def mark_lessons(session: Session, project_id: int, term: Term, *, forgotten: bool) -> None:
    query = update(LessonRow).filter_by(project_id=project_id, key=term.key, label=term.label)
    session.execute(query.values(forgotten=forgotten))


def find(session: Session, project_id: int, keys: Collection[str]) -> list[Term]:
    query = select(TermRow).filter_by(project_id=project_id).where(TermRow.key.in_(keys))
    return _terms(session, project_id, query)


def ruled(session: Session, project_id: int) -> list[Term]:
    query = (
        select(TermRow)
        .filter_by(project_id=project_id)
        .where(TermRow.key.in_(guidelines.ruled_keys(project_id)))
    )
    return [term for term in _terms(session, project_id, query) if term.is_ruled]


def changed_since(session: Session, project_id: int, clock: int, *, swayed: bool = False) -> list[Term]:
    """With `swayed`, only the terms whose change alters what is suggested."""
    query = select(TermRow).filter_by(project_id=project_id).where(TermRow.changed > clock)
    return _terms(session, project_id, query.where(TermRow.swayed > clock) if swayed else query)


def save(session: Session, project_id: int, terms: Collection[tuple[Term, bool]], *, clock: int) -> None:
    """Store each term, with whether its change alters what is suggested."""
    query = select(TermRow).filter_by(project_id=project_id).where(TermRow.key.in_({t.key for t, _ in terms}))
    rows = {(row.key, row.label): row for row in session.scalars(query)}
    for term, swayed in terms:
        row = rows.get((term.key, term.label))
        if row is None:
            row = TermRow(project_id=project_id, key=term.key, label=term.label, text=term.text, swayed=0)
            session.add(row)
        row.evidence, row.forgotten, row.changed = term.evidence.to_json(), term.forgotten, clock
        if swayed:
            row.swayed = clock
    guidelines.save_rulings(session, project_id, [term for term, _ in terms])


def add_missing(session: Session, project_id: int, term: Term) -> None:
    if session.get(TermRow, (project_id, term.key, term.label)) is None:
        names = {"key": term.key, "label": term.label, "text": term.text}
        session.add(TermRow(project_id=project_id, **names, evidence={}, changed=0, swayed=0))


def sway(session: Session, project_id: int, keys: Collection[str], *, clock: int) -> None:
    """Note that a guideline has altered what is suggested for these terms."""
    query = update(TermRow).filter_by(project_id=project_id).where(TermRow.key.in_(keys))
    session.execute(query.values(changed=clock, swayed=clock))


def _lesson(
    task_id: int, annotation_id: int, key: str, label: str, evidence: dict[str, Any], forgotten: bool
) -> Lesson:
    return Lesson(task_id, Term(key, label, key, TermEvidence.from_json(evidence)), annotation_id, forgotten)


def _terms(session: Session, project_id: int, query: Select[Any]) -> list[Term]:
    found = [
        Term(row.key, row.label, row.text, TermEvidence.from_json(row.evidence), forgotten=row.forgotten)
        for row in session.scalars(query)
    ]
    return guidelines.with_rulings(session, project_id, found)
