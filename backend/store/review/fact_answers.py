"""Queries over curators' answers about predicted facts."""

from dataclasses import asdict
from typing import cast

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from backend.domain.fact_answers import FactAnswer, Verdict
from backend.store.tables.fact_answers import FactAnswerRow


def every(session: Session, project_id: int) -> list[FactAnswer]:
    """The oldest first."""
    rows = session.scalars(select(FactAnswerRow).filter_by(project_id=project_id).order_by(FactAnswerRow.id))
    return [
        FactAnswer(
            row.lot,
            row.curator,
            cast(Verdict, row.verdict),
            row.fact["document"],
            tuple(row.fact["pair"]),
            row.fact["doubt"],
            row.tagging,
            row.version,
        )
        for row in rows
    ]


def put(session: Session, project_id: int, answer: FactAnswer) -> None:
    """It replaces the curator's earlier answer about that fact."""
    remove(session, project_id, answer.lot, answer.curator)
    columns = asdict(answer)
    fact = {name: columns.pop(name) for name in ("document", "pair", "doubt")}
    session.add(FactAnswerRow(project_id=project_id, fact=fact, **columns))


def remove(session: Session, project_id: int, lot: int, curator: str) -> None:
    session.execute(delete(FactAnswerRow).filter_by(project_id=project_id, lot=lot, curator=curator))
