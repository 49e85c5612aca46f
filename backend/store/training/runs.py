"""Queries over training runs."""

from dataclasses import fields

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.learning.runs import INTERRUPTED, Run, RunKind
from backend.store.tables.training import RunRow


def start(session: Session, project_id: int, *, kind: RunKind, cause: str, clock: int) -> int:
    row = RunRow(project_id=project_id, kind=kind, cause=cause, clock=clock)
    session.add(row)
    session.flush()
    return row.id


def finish(
    session: Session,
    run_id: int,
    outcome: str,
    detail: str,
    *,
    version: str | None = None,
    learned: str | None = None,
) -> bool:
    """False when the run had already been given up for dead."""
    end = update(RunRow).filter_by(id=run_id, outcome=None)
    end = end.values(outcome=outcome, detail=detail, version=version, learned=learned, finished_at=now())
    return session.scalar(end.returning(RunRow.id)) is not None


def has_unfinished(session: Session, project_id: int) -> bool:
    return (
        session.scalar(select(RunRow.id).filter_by(project_id=project_id, outcome=None).limit(1)) is not None
    )


def fail_unfinished(session: Session, project_id: int) -> None:
    unfinished = update(RunRow).filter_by(project_id=project_id, outcome=None)
    session.execute(unfinished.values(outcome="failed", detail=INTERRUPTED, finished_at=now()))


def history(session: Session, project_id: int) -> list[Run]:
    """Newest first."""
    rows = session.scalars(select(RunRow).filter_by(project_id=project_id).order_by(RunRow.id.desc()))
    return [Run(**{field.name: getattr(row, field.name) for field in fields(Run)}) for row in rows]
