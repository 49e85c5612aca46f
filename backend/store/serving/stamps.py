"""Single statements that show whether anything behind a project's suggestions, or its training, has changed."""

from dataclasses import dataclass

from sqlalchemy import Text, bindparam, cast, func, or_, select

from backend.store.store import Store
from backend.store.tables.lessons import EditionRow
from backend.store.tables.library import CorpusRow, DictionaryRow
from backend.store.tables.projects import ProjectRow
from backend.store.tables.training import DecisionRow, ModelRow, RunRow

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
_SHARED_BY_TRAININGS = (
    *(select(func.max(table.created_at)) for table in (CorpusRow, DictionaryRow)),
    select(func.max(DecisionRow.id)),
    select(func.max(RunRow.id)),
)
_TRAINING_STAMPS = select(
    ProjectRow.id,
    ProjectRow.clock,
    ProjectRow.training_requested_at,
    cast(ProjectRow.labels, Text),
    cast(ProjectRow.settings, Text),
    *(part.scalar_subquery() for part in _SHARED_BY_TRAININGS),
)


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


def training_stamps(store: Store) -> dict[int, object]:
    """For each project, a value that changes with whatever makes a training due, other than time."""
    with store.engine.connect() as connection:
        return {id: tuple(rest) for id, *rest in connection.execute(_TRAINING_STAMPS)}
