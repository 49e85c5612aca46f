"""Queries over the parts of papers that curators have done."""

from collections.abc import Collection, Mapping
from dataclasses import asdict

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from backend.domain.gold.fact_index import DonePart
from backend.store.tables.base import insert_into
from backend.store.tables.fact_index import PartRow


def outdate(session: Session, project_id: int, task_ids: Collection[int]) -> None:
    """Note that these tasks' facts have to be read again."""
    insert = insert_into(session, PartRow).on_conflict_do_update(
        index_elements=["project_id", "task_id"], set_={"basis": ""}
    )
    session.connection().execute(
        insert, [{"project_id": project_id, "task_id": id, "basis": ""} for id in task_ids]
    )


def outdated(session: Session, project_id: int, basis: str, limit: int) -> list[int]:
    """Some of the tasks whose facts were not read on this basis, in order. An index cannot be asked for `!=`."""
    query = select(PartRow.task_id).filter_by(project_id=project_id).limit(limit)
    others = (query.where(other) for other in (PartRow.basis < basis, PartRow.basis > basis))
    return sorted(id for other in others for id in session.scalars(other))[:limit]


def papers_of(session: Session, project_id: int, task_ids: Collection[int]) -> set[int]:
    query = select(PartRow.paper).filter_by(project_id=project_id).where(PartRow.task_id.in_(task_ids))
    return {paper for paper in session.scalars(query) if paper is not None}


def put(
    session: Session, project_id: int, task_ids: Collection[int], done: Mapping[int, DonePart], basis: str
) -> None:
    """Those of the tasks that are not `done` have no gold."""
    without_gold = PartRow.task_id.in_(set(task_ids) - done.keys())
    session.execute(delete(PartRow).filter_by(project_id=project_id).where(without_gold))
    if rows := [
        {"project_id": project_id, "task_id": id, "basis": basis, **asdict(p)} for id, p in done.items()
    ]:
        session.execute(update(PartRow), rows)


def of_papers(session: Session, project_id: int, papers: Collection[int]) -> dict[int, DonePart]:
    """By task, in order."""
    row = PartRow.__table__.c
    query = select(row.task_id, row.paper, row.document, row.start, row.stop).filter_by(project_id=project_id)
    rows = session.execute(query.where(row.paper.in_(papers)))
    return {task_id: DonePart(*part) for task_id, *part in sorted(rows)}
