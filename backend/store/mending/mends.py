"""Queries over mends and their steps."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any, cast

from sqlalchemy import ColumnElement, delete, func, insert, select, update
from sqlalchemy.orm import Session

from backend.domain.batches import batches
from backend.domain.mends import Mend, MendState, Patch, Rule, Step, StepState
from backend.store import projects
from backend.store.tables.mends import MendRow, StepRow


def add(
    session: Session,
    project_id: int,
    rule: Rule,
    steps: Iterable[Step],
    *,
    whole: bool,
    figures: Mapping[str, Any],
) -> Mend:
    row = MendRow(project_id=project_id, rule=rule.to_json(), whole=whole, figures=dict(figures))
    row.state, row.note, row.problem = "previewed", "", ""
    session.add(row)
    session.flush()
    owners = {"mend_id": row.id, "project_id": project_id}
    for batch in batches(steps, 500):
        rows = [asdict(replace(s, patches=())) | {"patches": [p.to_json() for p in s.patches]} for s in batch]
        session.execute(insert(StepRow), [own | owners for own in rows])
    return _mend(row)


def discard_previews(session: Session, *, before: datetime) -> None:
    session.execute(delete(MendRow).filter_by(state="previewed").where(MendRow.made_at < before))


def find(session: Session, project_id: int, **named: int) -> Mend | None:
    """By its `id` or its `number`."""
    row = session.scalar(select(MendRow).filter_by(project_id=project_id, **named))
    return _mend(row) if row else None


def confirmed(session: Session, project_id: int) -> list[Mend]:
    query = select(MendRow).filter_by(project_id=project_id).where(MendRow.number.is_not(None))
    return list(map(_mend, session.scalars(query.order_by(MendRow.number))))


def running(session: Session) -> list[Mend]:
    """Those of every project, in the order in which they were asked for."""
    query = select(MendRow).where(MendRow.state.in_(("mending", "undoing"))).order_by(MendRow.asked_at)
    return list(map(_mend, session.scalars(query)))


def next_number(session: Session, project_id: int) -> int:
    return (session.scalar(select(func.max(MendRow.number)).filter_by(project_id=project_id)) or 0) + 1


def change(session: Session, id: int, *, only_if: MendState | None = None, **values: object) -> None:
    query = update(MendRow).filter_by(id=id)
    session.execute((query.filter_by(state=only_if) if only_if else query).values(values))


def steps(session: Session, mend: Mend, *states: StepState, limit: int | None = None) -> list[Step]:
    """In the order of the tasks."""
    query = select(StepRow).filter_by(mend_id=mend.id).where(StepRow.state.in_(states))
    query = query.order_by(StepRow.task_id, StepRow.annotation_id).limit(limit)
    renames = projects.renames(session, mend.project_id)
    return [_step(row, renames) for row in session.scalars(query)]


def count_steps(session: Session, mend: Mend) -> dict[str, int]:
    query = select(StepRow.state, func.count()).filter_by(mend_id=mend.id).group_by(StepRow.state)
    return dict(session.execute(query).all())


def headway(session: Session, mend: Mend) -> tuple[int, int]:
    """How many of its steps are behind it, in the direction in which it is going, and how many it has."""
    counts = count_steps(session, mend)
    return sum(n for state, n in counts.items() if state not in mend.ahead), sum(counts.values())


def being_written(
    session: Session, project_id: int, annotation_id: int, digest: str
) -> tuple[int, Step] | None:
    """The step that is writing this result, after the number of its mend."""
    query = select(StepRow).filter_by(project_id=project_id, annotation_id=annotation_id, writing=digest)
    if (row := session.scalar(query)) is None:
        return None
    return session.get_one(MendRow, row.mend_id).number or 0, _step(
        row, projects.renames(session, project_id)
    )


def change_step(session: Session, step: Step, **values: object) -> None:
    """Unless it has moved on from the state in which it was read."""
    change_steps(session, step.mend_id, [step.state], StepRow.annotation_id == step.annotation_id, **values)


def change_steps(
    session: Session,
    mend_id: int,
    states: Collection[StepState],
    *more: ColumnElement[bool],
    **values: object,
) -> None:
    query = update(StepRow).filter_by(mend_id=mend_id).where(StepRow.state.in_(states), *more)
    session.execute(query.values(values))


def _mend(row: MendRow) -> Mend:
    rule, state = Rule.from_json(row.rule), cast(MendState, row.state)
    return Mend(
        row.id,
        row.project_id,
        row.number,
        rule,
        row.whole,
        row.note,
        state,
        row.made_at,
        row.problem,
        row.figures,
    )


def _step(row: StepRow, renames: Mapping[str, str]) -> Step:
    patches, state = tuple(Patch.from_json(one, renames) for one in row.patches), cast(StepState, row.state)
    return Step(
        row.task_id,
        row.annotation_id,
        row.base,
        patches,
        state,
        row.reason,
        row.writing,
        row.written,
        row.mend_id,
    )
