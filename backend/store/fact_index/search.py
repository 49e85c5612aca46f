"""Finding the pairs with the most papers, in a time that hardly depends on how many there are."""

import heapq
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, func, or_, select, union_all
from sqlalchemy.orm import Session

from backend.domain.gold.fact_index import FLOORS, LEVELS, FoundFact, FoundPair, Tally
from backend.domain.gold.mention_index import index_key
from backend.store.fact_index.pairs import ENDS, PAIRS, read_tally, searchable

# A condition that fits fewer pairs is looked up in its own index. With more, the heaviest pairs soon include enough.
_COMMON = 3000
_MOST_LISTED = 500

# The keys of some ends, or a query for them.
Ends = Collection[str] | Select[Any]
# By the pair's key, some of its facts that are not to be counted.
Without = Mapping[int, Sequence[FoundFact]]


@dataclass(frozen=True, slots=True)
class PairFilter:
    """`ends` has what one end must be among, and perhaps what the other must."""

    kind: str | None = None
    ends: Sequence[Ends] = ()


def ends_named(
    session: Session, project_id: int, typed: str, synonyms: Callable[[], Collection[str]]
) -> Ends:
    """The end with this very id. Failing that, those that have all these words, and the `synonyms`."""
    keys = select(ENDS.c.key).filter_by(project_id=project_id)
    if exact := list(session.scalars(keys.filter_by(key=index_key(typed)))):
        return exact
    worded = and_(True, *(ENDS.c.words.contains(word, autoescape=True) for word in searchable(typed)))
    found = list(session.scalars(keys.where(worded).limit(_MOST_LISTED)))
    also = list(map(index_key, synonyms()))
    return found + also if len(found) < _MOST_LISTED else keys.where(or_(worded, ENDS.c.key.in_(also)))


def numbers(project_id: int, wanted: PairFilter) -> Select[Any] | None:
    """A query for the pairs that fit, unless all do."""
    conditions = list(_conditions(wanted))
    return select(PAIRS.c.number).filter_by(project_id=project_id).where(*conditions) if conditions else None


def find(session: Session, project_id: int, key: int, without: Without) -> FoundPair | None:
    query = select(PAIRS.c.number, PAIRS.c.tally).filter_by(project_id=project_id, key=key)
    row = session.execute(query).first()
    return FoundPair(row.number, key, _tally(row.tally, without.get(key, ()))) if row else None


def heaviest(
    session: Session, project_id: int, wanted: PairFilter, levels: range, count: int, without: Without
) -> list[FoundPair]:
    """By their facts at these levels alone.

    The weight from the next floor down is an upper bound, so pairs are read in that order until none can do
    better: the threshold algorithm of Fagin, Lotem and Naor (2001).
    """
    bound: ColumnElement[int] = PAIRS.c[f"weight_{max(floor for floor in FLOORS if floor <= levels.start)}"]
    query = select(bound, PAIRS.c.number, PAIRS.c.key, PAIRS.c.tally).filter_by(project_id=project_id)
    if (rare := _rare(session, project_id, wanted)) is not None:
        query, bound = query.where(PAIRS.c.number.in_(rare)), bound + 0
    query = query.where(bound.is_not(None), bound % LEVELS >= levels.start, *_conditions(wanted))
    best: list[tuple[int, int, FoundPair]] = []
    in_order = query.order_by(bound.desc(), PAIRS.c.number.desc())
    with session.execute(in_order.execution_options(yield_per=count + 1)) as rows:
        for most, number, key, stored in rows:
            if len(best) == count and (most, number) < best[0][:2]:
                break
            tally = _tally(stored, without.get(key, ())).within(levels)
            if (weight := tally.weight(levels)) is not None:
                keep = heapq.heappush if len(best) < count else heapq.heappushpop
                keep(best, (weight, number, FoundPair(number, key, tally)))
    return [pair for *_, pair in sorted(best, reverse=True)]


def _tally(stored: Any, without: Sequence[FoundFact]) -> Tally:
    return read_tally(stored).counting((one.fact, -1) for one in without)


def _conditions(wanted: PairFilter) -> Iterator[ColumnElement[bool]]:
    """They are on expressions, for which a database takes no index."""
    kind, first, second = (PAIRS.c[name] + "" for name in ("kind", "first", "second"))
    if wanted.kind is not None:
        yield kind == index_key(wanted.kind)
    match wanted.ends:
        case [one]:
            yield first.in_(one) | second.in_(one)
        case [one, other]:
            yield (first.in_(one) & second.in_(other)) | (first.in_(other) & second.in_(one))


def _rare(session: Session, project_id: int, wanted: PairFilter) -> Any:
    """A query for the pairs of the condition that fewest pairs meet, if those are few."""
    every = select(PAIRS.c.number).filter_by(project_id=project_id)
    queries: list[Any] = [
        union_all(every.where(PAIRS.c.first.in_(ends)), every.where(PAIRS.c.second.in_(ends)))
        for ends in wanted.ends
    ]
    if wanted.kind is not None:
        queries.append(every.filter_by(kind=index_key(wanted.kind)))
    counts = [
        session.scalars(select(func.count()).select_from(q.limit(_COMMON).subquery())).one() for q in queries
    ]
    return queries[counts.index(min(counts))] if min(counts, default=_COMMON) < _COMMON else None
