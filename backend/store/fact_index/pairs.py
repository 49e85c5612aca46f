"""Keeping the sums of the standing facts: by pair, and by kind and level."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, cast

from sqlalchemy import Table, bindparam, delete, exists, func, select, update
from sqlalchemy.orm import Session

from backend.domain.batches import batches
from backend.domain.gold.fact_index import CURATED, FLOORS, Tally, kind_of, level_of, pair_key
from backend.domain.gold.mention_index import index_key
from backend.store.tables.base import insert_into
from backend.store.tables.fact_index import EndRow, PairRow, TotalRow
from corpora.facts import Fact

PAIRS, ENDS, _TOTALS = (cast(Table, row.__table__) for row in (PairRow, EndRow, TotalRow))
_WEIGHTS = {f"weight_{floor}": range(floor, CURATED + 1) for floor in FLOORS}
_KEYS_AT_ONCE = 5000
_MOST_WORDS = 600  # characters


def recount(session: Session, project_id: int, gone: Sequence[Fact], new: Sequence[Fact]) -> list[int]:
    """Count these facts out and those in, and give the number of each new one's pair."""
    steps: dict[int, list[tuple[Fact, int]]] = defaultdict(list)
    keys = [pair_key(fact) for fact in (*gone, *new)]
    for n, (key, fact) in enumerate(zip(keys, (*gone, *new), strict=True)):
        steps[key].append((fact, -1 if n < len(gone) else 1))
    if not steps:
        return []
    held = dict(_held(session, project_id, steps))
    last = session.scalar(select(func.max(PairRow.number)).filter_by(project_id=project_id)) or 0
    numbers, added, changed, emptied = {}, [], [], {}
    for key, own in steps.items():
        number, before = held.get(key) or (last := last + 1, Tally())
        numbers[key], tally, fact = number, before.counting(own), own[-1][0]
        if key not in held:
            ends = {"first": index_key(fact.first_key), "second": index_key(fact.second_key)}
            named = {"project_id": project_id, "number": number, "key": key, "kind": index_key(kind_of(fact))}
            added.append(named | ends | _sums(tally))
        elif tally == Tally():
            emptied[number] = fact
        else:
            changed.append({"pair": number, "kind": index_key(kind_of(fact))} | _sums(tally))
    this_pair = PAIRS.c.project_id == project_id, PAIRS.c.number == bindparam("pair")
    for statement, records in (
        (PAIRS.insert(), added),
        (update(PAIRS).where(*this_pair), changed),
        (delete(PAIRS).where(*this_pair), [{"pair": number} for number in emptied]),
    ):
        if records:
            session.execute(statement, records)
    _name_ends(session, project_id, new)
    _forget_ends(session, project_id, emptied.values())
    _total(session, project_id, (step for own in steps.values() for step in own))
    return [numbers[key] for key in keys[len(gone) :]]


def totals(session: Session, project_id: int) -> dict[tuple[str, int], int]:
    """How many facts stand, by kind and level."""
    query = select(TotalRow.kind, TotalRow.level, TotalRow.facts).filter_by(project_id=project_id)
    return {(kind, level): count for kind, level, count in session.execute(query) if count}


def read_tally(stored: Sequence[Iterable[Sequence[int]]]) -> Tally:
    return Tally(*({level: count for level, count in own} for own in stored))  # noqa: C416


def searchable(text: str) -> list[str]:
    return "".join(filter(str.isprintable, " ".join(text.casefold().split()))).split()


def _held(session: Session, project_id: int, keys: Iterable[int]) -> Iterator[tuple[int, tuple[int, Tally]]]:
    query = select(PAIRS.c.key, PAIRS.c.number, PAIRS.c.tally).filter_by(project_id=project_id)
    for batch in batches(keys, _KEYS_AT_ONCE):
        for key, number, tally in session.execute(query.where(PAIRS.c.key.in_(batch))):
            yield key, (number, read_tally(tally))


def _sums(tally: Tally) -> dict[str, Any]:
    weights = {name: tally.weight(levels) for name, levels in _WEIGHTS.items()}
    return {"tally": [list(tally.supporting.items()), list(tally.doubting.items())], **weights}


def _name_ends(session: Session, project_id: int, facts: Iterable[Fact]) -> None:
    """An end is searched by its id, its names, and what the papers call it."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for fact in facts:
        mentions = [fact.evidence[start:end] for start, end in fact.marks]
        names[fact.first_key][fact.first_name] = None
        if fact.type:
            names[fact.second_key][fact.second_name] = None
        if len(mentions) == 1 + bool(fact.type):
            for key, mention in zip((fact.first_key, fact.second_key), mentions, strict=False):
                names[key][mention] = None
    spelled = {index_key(key): searchable(" ".join((*own, key))) for key, own in names.items()}
    held: dict[str, str] = {}
    for batch in batches(spelled, _KEYS_AT_ONCE):
        query = select(ENDS.c.key, ENDS.c.words).filter_by(project_id=project_id)
        held.update(session.execute(query.where(ENDS.c.key.in_(batch))).all())
    records = []
    for key, words in spelled.items():
        known = held.get(key, "")
        more = [word for word in dict.fromkeys(words) if word not in known]
        if key not in held or (more and len(known) < _MOST_WORDS):
            records.append({"project_id": project_id, "key": key, "words": " ".join((known, *more))})
    if records:
        insert = insert_into(session, ENDS)
        saving = insert.on_conflict_do_update(
            index_elements=list(ENDS.primary_key), set_={"words": insert.excluded.words}
        )
        session.execute(saving, records)


def _forget_ends(session: Session, project_id: int, facts: Collection[Fact]) -> None:
    in_use = (
        exists().where(PAIRS.c.project_id == project_id, end == ENDS.c.key)
        for end in (PAIRS.c.first, PAIRS.c.second)
    )
    removal = delete(ENDS).filter_by(project_id=project_id).where(*(~used for used in in_use))
    keys = {index_key(key) for fact in facts for key in (fact.first_key, fact.second_key)}
    for batch in batches(keys, _KEYS_AT_ONCE):
        session.execute(removal.where(ENDS.c.key.in_(batch)))


def _total(session: Session, project_id: int, steps: Iterable[tuple[Fact, int]]) -> None:
    counts = Counter[tuple[str, int]]()
    for fact, step in steps:
        counts[kind_of(fact), level_of(fact)] += step
    records = [
        {"project_id": project_id, "kind": index_key(kind), "level": level, "facts": step}
        for (kind, level), step in counts.items()
    ]
    insert = insert_into(session, _TOTALS)
    more = {"facts": _TOTALS.c.facts + insert.excluded.facts}
    session.execute(
        insert.on_conflict_do_update(index_elements=list(_TOTALS.primary_key), set_=more), records
    )
