"""Queries over the PubMed searches that fill a pool."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from backend.domain.learning.pools import Search
from backend.store.tables.pool import SearchRow


def every(session: Session, project_id: int) -> list[Search]:
    return [
        Search(
            id=row.id,
            query=row.asked["query"],
            pmids=row.asked["pmids"],
            full_text=row.full_text,
            saved=row.saved,
            fetched_at=row.fetched_at,
            added=row.outcome.get("added", 0),
            notes=row.outcome.get("notes", ()),
            failed_at=row.failed_at,
            problem=row.outcome.get("problem"),
            refused=row.outcome.get("refused", False),
        )
        for row in session.scalars(select(SearchRow).filter_by(project_id=project_id).order_by(SearchRow.id))
    ]


def exists(session: Session, search_id: int) -> bool:
    return session.scalar(select(SearchRow.id).filter_by(id=search_id)) is not None


def add(
    session: Session,
    project_id: int,
    query: str | None,
    pmids: Sequence[str],
    *,
    full_text: bool,
    saved: bool,
) -> int:
    asked = {"query": query, "pmids": list(pmids)}
    row = SearchRow(project_id=project_id, asked=asked, full_text=full_text, saved=saved)
    session.add(row)
    session.flush()
    return row.id


def note_fetch(session: Session, search_id: int, began: datetime, added: int, notes: Sequence[str]) -> None:
    outcome = {"added": added, "notes": list(notes)}
    row = update(SearchRow).filter_by(id=search_id)
    session.execute(row.values(fetched_at=began, failed_at=None, outcome=outcome))


def note_failure(session: Session, search_id: int, at: datetime, problem: str, *, refused: bool) -> None:
    outcome = {"problem": problem, "refused": refused}
    session.execute(update(SearchRow).filter_by(id=search_id).values(failed_at=at, outcome=outcome))


def remove(session: Session, search_id: int) -> None:
    session.execute(delete(SearchRow).filter_by(id=search_id))
