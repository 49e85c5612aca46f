"""One statement that shows whether anything behind a project's suggestions has changed, outside its own row."""

from dataclasses import dataclass

from sqlalchemy import bindparam, func, or_, select

from backend.store.store import Store
from backend.store.tables.library import DictionaryRow
from backend.store.tables.projects import ProjectRow
from backend.store.tables.terms import EditionRow
from backend.store.tables.training import DecisionRow, ModelRow

_PROJECT = bindparam("project", type_=ProjectRow.id.type)
_UNUSABLE = or_(ModelRow.damage.is_not(None), ModelRow.pruned_at.is_not(None))
_PARTS = (
    select(ProjectRow.clock).where(ProjectRow.id == _PROJECT),
    select(func.sum(EditionRow.number + 1)).where(EditionRow.project_id == _PROJECT),
    select(func.count()).where(DecisionRow.project_id == _PROJECT),
    select(func.aggregate_strings(ModelRow.version, " ")).where(_UNUSABLE),
    select(func.count()).select_from(DictionaryRow),
    select(func.max(DictionaryRow.created_at)),
)
_STAMP = select(*(part.scalar_subquery() for part in _PARTS))


@dataclass(frozen=True, slots=True)
class Stamp:
    """`sources` changes with the serving model or any dictionary, and `editions` with each new edition."""

    clock: int
    editions: int
    sources: tuple[object, ...]


def stamp(store: Store, project_id: int) -> Stamp:
    with store.engine.connect() as connection:
        clock, editions, *sources = connection.execute(_STAMP, {"project": project_id}).one()
    return Stamp(clock or 0, editions or 0, tuple(sources))
