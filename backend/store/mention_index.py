"""Queries over the index of mentions."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any, cast

from sqlalchemy import Select, Table, bindparam, delete, func, select
from sqlalchemy.orm import Session

from backend.domain.gold.mention_index import IndexedTask, TaskFilter, Treatment, TreatmentCount, index_key
from backend.store.tables.base import insert_into
from backend.store.tables.corrections import RevisionRow
from backend.store.tables.mention_index import (
    CuratorRow,
    MentionRow,
    OutdatedRow,
    TreatmentRow,
    WordRow,
)

_MENTIONS, _WORDS, _CURATORS, _TREATMENTS, _OUTDATED = (
    cast(Table, row.__table__) for row in (MentionRow, WordRow, CuratorRow, TreatmentRow, OutdatedRow)
)
# Counting a condition's tasks this far is enough to tell a rare one from a common one.
_COMMON = 500

_Row = tuple[Any, ...]  # A table's columns after the project's id.


def outdate(session: Session, project_id: int, task_id: int | None) -> None:
    """Note that this transaction may change a task's gold. Whatever writes a revision or a decision calls it."""
    noted = outdated_here(session, project_id)
    if task_id is not None and task_id not in noted:
        noted.add(task_id)
        row = {"project_id": project_id, "task_id": task_id}
        session.execute(insert_into(session, _OUTDATED).on_conflict_do_nothing(), row)


def outdate_all(session: Session, project_id: int) -> None:
    worked_on = (
        select(RevisionRow.project_id, RevisionRow.task_id).filter_by(project_id=project_id).distinct()
    )
    marking = insert_into(session, _OUTDATED).from_select(["project_id", "task_id"], worked_on)
    session.execute(marking.on_conflict_do_nothing())


def outdated_here(session: Session, project_id: int) -> set[int]:
    """The tasks that this transaction has outdated one by one."""
    noted: set[int] = session.info.setdefault((_OUTDATED.name, project_id), set())
    return noted


def outdated(session: Session, project_id: int, limit: int) -> list[int]:
    query = select(OutdatedRow.task_id).filter_by(project_id=project_id).order_by(OutdatedRow.task_id)
    return list(session.scalars(query.limit(limit)))


def count_outdated(session: Session) -> dict[int, int]:
    """By project."""
    query = select(OutdatedRow.project_id, func.count()).group_by(OutdatedRow.project_id)
    return dict(session.execute(query).all())


def put(
    session: Session, project_id: int, task_ids: Collection[int], gold: Mapping[int, IndexedTask]
) -> None:
    """Make these tasks' rows say this. A task that `gold` lacks has none. Only the rows that differ are written."""
    wanted: dict[Table, set[_Row]] = {t: set() for t in (_MENTIONS, _WORDS, _CURATORS, _OUTDATED)}
    for id, task in gold.items():
        wanted[_MENTIONS].update((id, *treatment, count) for treatment, count in task.mentions.items())
        wanted[_WORDS].update((id, *word) for word in task.words.items())
        wanted[_CURATORS].update((id, curator) for curator in task.curators)
    for table, rows in wanted.items():
        project, *columns = table.c
        query = select(*columns).where(project == project_id, table.c.task_id.in_(task_ids))
        held = set(map(tuple, session.execute(query)))
        gone, new = held - rows, rows - held
        if gone:
            removal = delete(table).where(*(key == bindparam(key.name) for key in table.primary_key))
            session.execute(removal, _records(table, project_id, gone))
        if new:
            session.execute(table.insert(), _records(table, project_id, new))
        if table is _MENTIONS:
            _recount(session, project_id, gone, new)
    outdated_here(session, project_id).difference_update(task_ids)


def tasks(
    session: Session, project_id: int, wanted: TaskFilter, *, after: int, limit: int | None
) -> list[int]:
    """The next tasks that fit, in order. The rarest condition's index is walked, and the others are looked up."""
    conditions = list(_conditions(project_id, wanted))

    def following(query: Select[tuple[int]]) -> Select[tuple[int]]:
        task = query.selected_columns[0]
        return query.where(task > after).order_by(task).distinct()

    def commonness(query: Select[tuple[int]]) -> int:
        return session.scalar(select(func.count()).select_from(query.limit(_COMMON).subquery())) or 0

    in_order = [query for query, is_in_order in conditions if is_in_order] or [conditions[0][0]]
    walked = min(in_order, key=commonness) if len(in_order) > 1 else in_order[0]
    same_task = (
        query.where(query.selected_columns[0] == walked.selected_columns[0]).exists()
        for query, _ in conditions
        if query is not walked
    )
    return list(session.scalars(following(walked).where(*same_task).limit(limit)))


def treatments(session: Session, project_id: int, wanted: TaskFilter, *, limit: int) -> list[TreatmentCount]:
    """The commonest ways in which a term, a concept or a label was marked."""
    row = TreatmentRow
    query = select(row.term, row.label, row.concept, row.mentions, row.tasks).filter_by(project_id=project_id)
    query = query.where(*_described(_TREATMENTS, wanted, label_leads=wanted.term is wanted.concept is None))
    rows = session.execute(query.order_by(row.mentions.desc()).limit(limit))
    return [TreatmentCount(Treatment(*keys), mentions, count) for *keys, mentions, count in rows]


def tasks_by_label(session: Session, project_id: int, *, besides: Collection[str]) -> dict[str, int]:
    """How many tasks have each label other than these."""
    used = session.scalars(select(TreatmentRow.label).filter_by(project_id=project_id).distinct())
    count = select(func.count(MentionRow.task_id.distinct())).filter_by(project_id=project_id)
    others = set(used).difference(map(index_key, besides))
    return {label: session.scalars(count.filter_by(label=label)).one() for label in others}


def shared_tasks(session: Session, project_id: int) -> list[int]:
    """Those on which the work of several curators counts, in order."""
    query = select(CuratorRow.task_id).filter_by(project_id=project_id).group_by(CuratorRow.task_id)
    return list(session.scalars(query.having(func.count() > 1).order_by(CuratorRow.task_id)))


def _conditions(project_id: int, wanted: TaskFilter) -> Iterator[tuple[Select[tuple[int]], bool]]:
    """For each condition, a query for its tasks, and whether an index has those in order."""

    def of(table: Any, *more: Any) -> Select[tuple[int]]:
        return select(table.c.task_id).where(table.c.project_id == project_id, *more)

    for code in sorted(wanted.words):
        words = _WORDS.alias()
        yield of(words, words.c.word == code, *[words.c.unmarked] * wanted.unmarked), True
    if described := _described(
        _MENTIONS, wanted, label_leads=wanted.term is not None or wanted.concept is None
    ):
        yield of(_MENTIONS, *described), wanted.term is None or None not in (wanted.label, wanted.concept)
    if wanted.curator is not None:
        yield of(_CURATORS, CuratorRow.curator == index_key(wanted.curator)), True
    if not (wanted.words or described or wanted.curator is not None):
        yield of(_CURATORS), True


def _described(table: Table, wanted: TaskFilter, *, label_leads: bool) -> list[Any]:
    """With no statistics SQLite may take the label's index for the best. It uses none for an expression."""
    columns = table.c.term, table.c.label if label_leads else table.c.label + "", table.c.concept
    values = wanted.term, wanted.label, wanted.concept
    return [
        column == index_key(value) for column, value in zip(columns, values, strict=True) if value is not None
    ]


def _recount(session: Session, project_id: int, gone: set[_Row], new: set[_Row]) -> None:
    mentions, counts = Counter[_Row](), Counter[_Row]()
    for sign, rows in ((-1, gone), (1, new)):
        for row in rows:
            mentions[row[1:-1]] += sign * row[-1]
            counts[row[1:-1]] += sign
    steps = {(*key, mentions[key], counts[key]) for key in counts}
    if steps:
        insert, table = insert_into(session, _TREATMENTS), _TREATMENTS
        sums = {name: table.c[name] + insert.excluded[name] for name in ("mentions", "tasks")}
        adding = insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=sums)
        session.execute(adding, _records(table, project_id, steps))
    if fewer := {step for step in steps if step[-1] < 0}:
        keys = (key == bindparam(key.name) for key in _TREATMENTS.primary_key)
        emptied = delete(_TREATMENTS).where(*keys, _TREATMENTS.c.tasks < 1)
        session.execute(emptied, _records(_TREATMENTS, project_id, fewer))


def _records(table: Table, project_id: int, rows: set[_Row]) -> list[dict[str, Any]]:
    names = table.c.keys()
    return [dict(zip(names, (project_id, *row), strict=True)) for row in sorted(rows)]
