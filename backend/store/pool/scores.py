"""Queries over the ranks of a pool's documents, and over its shortlist."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from sqlalchemy import and_, delete, exists, insert, select
from sqlalchemy.orm import Session

from backend.domain.learning.pools import Shortlisted
from backend.store.pool import pools
from backend.store.tables.pool import PoolDocumentRow, PoolScoreRow, PoolTaskRow, ShortlistRow


def scorers(session: Session, project_id: int, numbers: Collection[int]) -> dict[int, str]:
    """What scored each of these documents, if anything has."""
    query = select(PoolScoreRow.number, PoolScoreRow.scorer).filter_by(project_id=project_id)
    return dict(session.execute(query.where(PoolScoreRow.number.in_(numbers))).all())


def every(session: Session, project_id: int) -> Iterator[tuple[int, float]]:
    """Each scored document's number and last rank."""
    query = select(PoolScoreRow.number, PoolScoreRow.rank).filter_by(project_id=project_id)
    yield from session.execute(query)


def keep(session: Session, project_id: int, ranks: Mapping[int, float], scorer: str) -> None:
    """The caller holds the pool's lock. Documents that have been removed meanwhile are passed over."""
    present = select(PoolDocumentRow.number).filter_by(project_id=project_id)
    rows = [
        {"project_id": project_id, "number": number, "rank": ranks[number], "scorer": scorer}
        for number in session.scalars(present.where(PoolDocumentRow.number.in_(ranks)))
    ]
    if rows:
        old = delete(PoolScoreRow).filter_by(project_id=project_id).where(PoolScoreRow.number.in_(ranks))
        replaced = session.scalars(old.returning(PoolScoreRow.number)).all()
        session.execute(insert(PoolScoreRow), rows)
        pools.count_up(session, project_id, scored=len(rows) - len(replaced))


def shortlist(session: Session, project_id: int, scorer: str) -> list[Shortlisted]:
    """What is left of it, in order, with the ranks that this scorer gave."""
    score = and_(
        PoolScoreRow.project_id == project_id,
        PoolScoreRow.number == ShortlistRow.number,
        PoolScoreRow.scorer == scorer,
    )
    taken = exists().where(PoolTaskRow.project_id == project_id, PoolTaskRow.number == ShortlistRow.number)
    query = (
        select(ShortlistRow.number, ShortlistRow.place, ShortlistRow.relevant)
        .add_columns(select(PoolScoreRow.rank).where(score).scalar_subquery())
        .where(ShortlistRow.project_id == project_id, ~taken)
    )
    return [Shortlisted(*row) for row in session.execute(query.order_by(ShortlistRow.place))]


def replace_shortlist(session: Session, project_id: int, listed: Sequence[Shortlisted]) -> None:
    session.execute(delete(ShortlistRow).filter_by(project_id=project_id))
    rows = [
        {"project_id": project_id, "number": s.number, "place": s.place, "relevant": s.relevant}
        for s in listed
    ]
    if rows:
        session.execute(insert(ShortlistRow), rows)
