"""Queries over single facts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, cast

from sqlalchemy import ColumnElement, Select, Table, bindparam, delete, select
from sqlalchemy.orm import Session

from backend.domain.gold.fact_index import CURATED, FoundFact, HeldFact, Place, level_of, short_key
from backend.store.fact_index import pairs
from backend.store.tables.fact_index import FactRow
from corpora.facts import Fact

_FACTS = cast(Table, FactRow.__table__)
_PLACE = _FACTS.c.predicted, _FACTS.c.origin, _FACTS.c.place
_LAST_LOT = 2**63 - 1
_BODY = attrgetter(*(field.name for field in fields(Fact)))

# Each fact, and whether it stands.
Rows = Mapping[Place, tuple[HeldFact, bool]]


def papers_of(session: Session, project_id: int, numbers: Collection[int]) -> set[int]:
    """Those under which these documents of the pool have facts."""
    query = select(FactRow.paper).filter_by(project_id=project_id, predicted=True)
    return set(session.scalars(query.where(FactRow.origin.in_(numbers))))


def of_papers(session: Session, project_id: int, papers: Collection[int]) -> Rows:
    row = _FACTS.c
    query = select(*_PLACE, row.paper, row.at, row.pair, row.body).filter_by(project_id=project_id)
    return {
        Place(*place): (HeldFact(paper, at, _fact(body)), pair is not None)
        for *place, paper, at, pair, body in session.execute(query.where(row.paper.in_(papers)))
    }


def change(session: Session, project_id: int, held: Rows, wanted: Rows) -> None:
    """Turn some rows into others, and keep the sums true. Only the rows that differ are written."""
    gone = {place: row for place, row in held.items() if wanted.get(place) != row}
    new = sorted(item for item in wanted.items() if held.get(item[0]) != item[1])
    before, after = (
        [one.fact for one, stands in rows if stands] for rows in (gone.values(), dict(new).values())
    )
    numbers = iter(pairs.recount(session, project_id, before, after))
    if gone:
        removal = (
            delete(_FACTS).filter_by(project_id=project_id).where(*(c == bindparam(c.name) for c in _PLACE))
        )
        session.execute(removal, [_key(place) for place in gone])
    records = [
        {
            **_key(place),
            "project_id": project_id,
            "paper": one.paper,
            "at": one.at,
            "pair": next(numbers) if stands else None,
            "supports": not one.fact.doubt,
            "level": level_of(one.fact),
            "lot": short_key(one.paper, *one.fact.pair),
            "body": _BODY(one.fact),
        }
        for place, (one, stands) in new
    ]
    if records:
        session.execute(_FACTS.insert(), records)


def every(session: Session, project_id: int, levels: range, among: Select[Any] | None) -> Iterator[Fact]:
    """The curated ones by task, and then the predicted ones as the pool has them. `among` selects some pairs."""
    row = _FACTS.c
    # A sum keeps SQLite from taking its index, after which it would have to sort.
    query = select(row.body).filter_by(project_id=project_id).where(*_standing(row.level + 0, levels))
    if levels.start == CURATED:
        query = query.filter_by(predicted=False)
    if among is not None:
        query = query.where((row.pair + 0).in_(among))
    with session.execute(query.order_by(*_PLACE).execution_options(yield_per=1000)) as rows:
        yield from map(_fact, rows.scalars())


def of_pair(
    session: Session,
    project_id: int,
    pair: int,
    levels: range,
    *,
    without: Collection[FoundFact],
    skip: int,
    limit: int,
) -> list[FoundFact]:
    """Those that support it come first, and of those the surest."""
    row = _FACTS.c
    query = _found(project_id).filter_by(pair=pair).where(*_standing(row.level + 0, levels))
    if without:
        query = query.where(row.lot.not_in([one.lot for one in without]))
    return _read(session, query.order_by(row.supports.desc(), row.level.desc()).offset(skip).limit(limit))


def by_lot(session: Session, project_id: int, levels: range, *, after: int, limit: int) -> list[FoundFact]:
    """Lots are spread evenly, so the number of facts says how far past `after` the next ones lie."""
    row, totals = _FACTS.c, pairs.totals(session, project_id)
    size = sum(count for (_, level), count in totals.items() if level in levels)
    query = _at_levels(project_id, levels)
    found: list[FoundFact] = []
    while size and len(found) < limit and after < _LAST_LOT:
        until = min(_LAST_LOT, after + _LAST_LOT * (limit + 10) // size)
        found += _read(session, query.where(row.lot > after, row.lot <= until))
        after = until
    return sorted(found, key=attrgetter("lot"))[:limit]


def with_lots(session: Session, project_id: int, lots: Collection[int]) -> list[FoundFact]:
    """The predicted facts that stand with these lots."""
    return (
        _read(session, _at_levels(project_id, range(CURATED)).where(_FACTS.c.lot.in_(lots))) if lots else []
    )


def _at_levels(project_id: int, levels: range) -> "Select[*tuple[Any, ...]]":
    """With the levels listed one by one, the index has each one's lots in order."""
    return _found(project_id).where(_FACTS.c.pair.is_not(None), _FACTS.c.level.in_(levels))


def _standing(level: ColumnElement[int], levels: range) -> Sequence[ColumnElement[bool]]:
    return _FACTS.c.pair.is_not(None), level >= levels.start, level < levels.stop


def _found(project_id: int) -> "Select[*tuple[Any, ...]]":
    return select(*_PLACE, _FACTS.c.lot, _FACTS.c.body).filter_by(project_id=project_id)


def _read(session: Session, query: "Select[*tuple[Any, ...]]") -> list[FoundFact]:
    return [FoundFact(_fact(body), Place(*place), lot) for *place, lot, body in session.execute(query)]


def _key(place: Place) -> dict[str, Any]:
    return {"predicted": place.predicted, "origin": place.origin, "place": place.nth}


def _fact(body: list[Any]) -> Fact:
    body[-1] = tuple(map(tuple, body[-1]))
    return Fact(*body)
