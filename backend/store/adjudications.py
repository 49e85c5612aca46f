"""Queries over adjudications."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from backend.domain.adjudications import Adjudication
from backend.store.tables.adjudications import AdjudicationRow
from corpora.formats.jsonl.records import span_from_json, span_to_json


def add(session: Session, project_id: int, decision: Adjudication, *, clock: int) -> None:
    row = AdjudicationRow(project_id=project_id, task_id=decision.task_id, author=decision.author)
    row.settles, row.marks = list(decision.settles), {"spans": [span_to_json(s) for s in decision.spans]}
    row.changed, row.made_at = clock, decision.made_at
    session.add(row)


def latest(session: Session, project_id: int, *, as_of: datetime | None = None) -> dict[int, Adjudication]:
    """The last adjudication of each task."""
    query = select(AdjudicationRow).filter_by(project_id=project_id).order_by(AdjudicationRow.id)
    return {
        row.task_id: Adjudication(
            row.task_id,
            row.author,
            tuple(row.settles),
            tuple(map(span_from_json, row.marks["spans"])),
            row.made_at,
        )
        for row in session.scalars(query.where(AdjudicationRow.made_at <= as_of) if as_of else query)
    }
