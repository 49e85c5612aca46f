"""Queries over the phrases that the lead has rejected as terms of a label."""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from backend.domain.learning.term_evidence import Term
from backend.store import projects
from backend.store.tables.lessons import RejectedPhraseRow


def under(session: Session, project_id: int, label: str) -> list[str]:
    """As they were written, the latest first."""
    return list(dict.fromkeys(row.text for row in _rows(session, project_id, label)))


def add(session: Session, project_id: int, terms: Iterable[Term]) -> None:
    for term in terms:
        key = term.key.casefold()
        session.merge(RejectedPhraseRow(project_id=project_id, label=term.label, key=key, text=term.text))
        session.flush()


def remove(session: Session, project_id: int, label: str, keys: Iterable[str]) -> int:
    folded = set(map(str.casefold, keys))
    rows = [row for row in _rows(session, project_id, label) if row.key in folded]
    for row in rows:
        session.delete(row)
    return len(rows)


def _rows(session: Session, project_id: int, label: str) -> list[RejectedPhraseRow]:
    renames, row = projects.renames(session, project_id), RejectedPhraseRow
    query = select(row).filter_by(project_id=project_id).order_by(row.made_at.desc(), row.key)
    return [one for one in session.scalars(query) if renames.get(one.label, one.label) == label]
