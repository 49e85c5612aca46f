"""Queries over a pool's own row, which is also its lock."""

from dataclasses import asdict, fields
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from backend.domain.learning.pools import Draw, Pool, Tagging
from backend.store import projects
from backend.store.tables.pool import PoolRow


def get(session: Session, project_id: int, *, lock: bool = False) -> Pool:
    """With `lock`, the pool's other writers wait until the transaction ends. Webhooks are not among them."""
    row = session.get(PoolRow, project_id, with_for_update=lock or None, populate_existing=True)
    if row is None:
        return Pool()
    values = {field.name: getattr(row, field.name) for field in fields(Pool)}
    values["draw"] = row.draw and Draw(**row.draw)
    values["tagging"] = row.tagging and Tagging(**row.tagging)
    values["wanted"] = row.wanted or ()
    return Pool(**values)


def project_ids(session: Session) -> set[int]:
    return set(session.scalars(select(PoolRow.project_id)))


def create(session: Session, project_id: int) -> None:
    """Unless the project has a pool already."""
    projects.lock(session, project_id)
    if session.get(PoolRow, project_id) is None:
        session.add(PoolRow(project_id=project_id))


def change(session: Session, project_id: int, **values: Any) -> None:
    values |= {name: asdict(values[name]) for name in ("draw", "tagging") if values.get(name)}
    session.execute(update(PoolRow).filter_by(project_id=project_id).values(values))


def count_up(session: Session, project_id: int, **steps: int) -> None:
    change(session, project_id, **{name: getattr(PoolRow, name) + step for name, step in steps.items()})
