"""Queries over adjudications."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from backend.domain.gold.adjudications import Adjudication
from backend.domain.schema.renames import renamed_rules, renamed_spans
from backend.store import mention_index, projects
from backend.store.tables.adjudications import AdjudicationRow
from corpora.formats.jsonl.records import span_from_json, span_to_json


def add(session: Session, project_id: int, decision: Adjudication, *, clock: int) -> None:
    row = AdjudicationRow(project_id=project_id, task_id=decision.task_id, author=decision.author)
    row.settles = list(decision.settles)
    row.marks = {
        "spans": [span_to_json(span) for span in decision.spans],
        "sources": decision.sources,
        **decision.verdicts,
    }
    if rules := projects.relation_rules(session, project_id):
        row.marks |= {"rules": [[type, rule.directed, rule.joins] for type, rule in rules.items()]}
    row.changed, row.made_at = clock, decision.made_at
    mention_index.outdate(session, project_id, decision.task_id)
    session.add(row)


def latest(
    session: Session,
    project_id: int,
    *,
    task_ids: Collection[int] | None = None,
    as_of: datetime | None = None,
) -> dict[int, Adjudication]:
    """The last adjudication of each task."""
    query = select(AdjudicationRow).filter_by(project_id=project_id).order_by(AdjudicationRow.id)
    if task_ids is not None:
        query = query.where(AdjudicationRow.task_id.in_(task_ids))
    if as_of is not None:
        query = query.where(AdjudicationRow.made_at <= as_of)
    renames = projects.renames(session, project_id)
    return {
        row.task_id: Adjudication(
            task_id=row.task_id,
            author=row.author,
            settles=tuple(row.settles),
            spans=renamed_spans(map(span_from_json, row.marks["spans"]), renames),
            sources=tuple(tuple(map(tuple, sources)) for sources in row.marks["sources"]),
            made_at=row.made_at,
            id=row.id,
            verdicts={
                name: rows for name, rows in row.marks.items() if name not in ("spans", "sources", "rules")
            },
            renames=renames,
            relation_rules=renamed_rules(row.marks.get("rules", ()), renames),
        )
        for row in session.scalars(query)
    }
