"""Queries over projects."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime
from typing import Any, cast

from sqlalchemy import bindparam, delete, exists, select, update
from sqlalchemy.orm import Session, aliased

from backend.domain.project_settings import ProjectSettings
from backend.domain.projects import Connection, Gap, Project, ProjectKey, Refusal
from backend.domain.schema import Label
from backend.store.tables.projects import ProjectRow
from corpora.document import RelationRules
from corpora.errors import UserError

_PURGED = "The project has been purged."
_LATER = aliased(ProjectRow)
# Of the projects that have had one of Label Studio's ids, the one created last.
_CURRENT = (
    select(ProjectRow)
    .where(
        ~exists().where(
            _LATER.studio_id == ProjectRow.studio_id, _LATER.studio_created > ProjectRow.studio_created
        )
    )
    .order_by(ProjectRow.studio_id)
)
_DUE_FOR_SYNC = _CURRENT.where(ProjectRow.sync_due_at <= bindparam("by"))
_UNPATCHED = _CURRENT.where(ProjectRow.connection.is_not(None), ProjectRow.clock > ProjectRow.patched_through)


def all_projects(session: Session) -> list[Project]:
    """One project for each of Label Studio's ids: the one created last."""
    return list(map(_project, session.scalars(_CURRENT)))


def due_for_sync(session: Session, by: datetime) -> list[Project]:
    return list(map(_project, session.scalars(_DUE_FOR_SYNC, {"by": by})))


def unpatched(session: Session) -> list[Project]:
    """The connected ones whose stored predictions may lack the latest lessons."""
    return list(map(_project, session.scalars(_UNPATCHED)))


def every_id(session: Session, *, studio_id: int | None = None) -> list[int]:
    query = select(ProjectRow.id)
    return list(session.scalars(query if studio_id is None else query.filter_by(studio_id=studio_id)))


def find(session: Session, studio_id: int, created: int | None = None) -> Project | None:
    query = select(ProjectRow).filter_by(studio_id=studio_id).order_by(ProjectRow.studio_created.desc())
    row = session.scalars(query if created is None else query.filter_by(studio_created=created)).first()
    return _project(row) if row else None


def get(session: Session, project_id: int, *, lock: bool = False) -> Project:
    """With `lock`, other writers to this project wait until the transaction ends."""
    row = session.get(ProjectRow, project_id, with_for_update=lock or None, populate_existing=True)
    if row is None:
        raise UserError(_PURGED)
    return _project(row)


def lock(session: Session, project_id: int) -> None:
    """Like `get` with `lock`, for a writer that does not need the project."""
    if session.scalar(select(ProjectRow.id).filter_by(id=project_id).with_for_update()) is None:
        raise UserError(_PURGED)


def add(session: Session, key: ProjectKey) -> Project:
    row = ProjectRow(studio_id=key.studio_id, studio_created=key.created)
    session.add(row)
    session.flush()
    return _project(row)


def change(session: Session, project_id: int, **values: Any) -> None:
    if values.get("connection"):
        values["connection"] = asdict(values["connection"])
    if "gap" in values:
        gap = values.pop("gap")
        values |= {"gap_since": gap and gap.since, "gap_until": gap and gap.until}
    for column in values.keys() & {"labels", "relation_types"}:
        values[column] = [
            {"name": label.name, "alias": label.alias, "since": label.since and label.since.isoformat()}
            for label in values[column]
        ]
    if values:
        session.execute(update(ProjectRow).filter_by(id=project_id).values(values))


def renames(session: Session, project_id: int) -> Mapping[str, str]:
    """The present name of each renamed label. Rows keep the names that they were stored with."""
    settings = session.scalar(select(ProjectRow.settings).filter_by(id=project_id)) or {}
    return dict(settings.get("renames", {}))


def relation_rules(session: Session, project_id: int) -> RelationRules:
    """Like `renames`, they are applied on reading, so that they can be changed or undone."""
    settings = session.scalar(select(ProjectRow.settings).filter_by(id=project_id)) or {}
    is_stated = settings.get("relation_labels") or settings.get("undirected")
    return get(session, project_id).schema.relation_rules if is_stated else {}


def clock(session: Session, project_id: int) -> int:
    return session.scalar(select(ProjectRow.clock).filter_by(id=project_id)) or 0


def tick(session: Session, project_id: int) -> int:
    """Advance the project's clock. This locks its row, so stamps are committed in order."""
    step = update(ProjectRow).filter_by(id=project_id).values(clock=ProjectRow.clock + 1)
    return session.scalars(step.returning(ProjectRow.clock)).one()


def claim_sync(session: Session, project: Project, *, next_at: datetime) -> bool:
    """Put the next sync off. Of several workers that saw it due, one is told yes."""
    claim = update(ProjectRow).filter_by(id=project.id, sync_due_at=project.sync_due_at)
    return session.scalar(claim.values(sync_due_at=next_at).returning(ProjectRow.id)) is not None


def erase(session: Session, project_id: int) -> None:
    session.execute(delete(ProjectRow).filter_by(id=project_id))


def _label(stored: Mapping[str, Any], renames: Mapping[str, str]) -> Label:
    since = stored["since"] and datetime.fromisoformat(stored["since"])
    former = tuple(old for old, new in renames.items() if new == stored["name"])
    return Label(stored["name"], stored["alias"], since, former)


def _project(row: ProjectRow) -> Project:
    settings = ProjectSettings.checked(row.settings)
    return Project(
        id=row.id,
        key=ProjectKey(row.studio_id, row.studio_created),
        title=row.title,
        label_config=row.label_config,
        config_at=row.config_at,
        labels=tuple(_label(label, settings.renames) for label in row.labels),
        settings=settings,
        given_settings=row.settings,
        hand_settings=row.hand_settings,
        connection=Connection(**row.connection) if row.connection else None,
        problems=row.problems,
        reported_tasks=row.reported_tasks,
        reported_annotations=row.reported_annotations,
        clock=row.clock,
        patched_through=row.patched_through,
        trained_inputs=row.trained_inputs,
        training_requested_at=row.training_requested_at,
        sync_due_at=row.sync_due_at,
        synced_at=row.synced_at,
        created_at=row.created_at,
        required_overlap=row.required_overlap,
        curator_names=row.curator_names or {},
        listened_at=row.listened_at,
        gap=Gap(row.gap_since, row.gap_until) if row.gap_since and row.gap_until else None,
        refusal=cast(Refusal | None, row.refusal),
        mended=row.mended or {},
        relation_types=tuple(_label(type, settings.renames) for type in row.relation_types or ()),
    )
