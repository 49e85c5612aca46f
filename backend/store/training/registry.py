"""The model registry: versions, and the decisions that say which one serves."""

from collections.abc import Collection
from typing import Any, cast

from sqlalchemy import or_, select, update
from sqlalchemy.orm import Session

from backend.domain.learning.versions import Action, Decision, ModelVersion
from backend.store.tables.training import DecisionRow, ModelRow

FOLDER = "models"


def folder_key(version: str) -> str:
    return f"{FOLDER}/{version}"


def add(session: Session, model: ModelVersion) -> None:
    row = ModelRow(version=model.version, project_id=model.project_id, parent=model.parent)
    row.language, row.recipe, row.labels = model.language, model.recipe, list(model.labels)
    row.created_at = model.created_at
    session.add(row)


def find(session: Session, version: str) -> ModelVersion | None:
    row = session.get(ModelRow, version)
    return _model(row) if row else None


def versions(session: Session) -> list[ModelVersion]:
    """Every model ever registered, oldest first."""
    return [_model(row) for row in session.scalars(select(ModelRow).order_by(ModelRow.created_at))]


def brought(session: Session, project_id: int) -> dict[str, Any]:
    """What each of the project's imported models brought, oldest first."""
    query = select(ModelRow.version, ModelRow.brought).filter_by(project_id=project_id)
    rows = session.execute(query.where(ModelRow.brought.is_not(None)).order_by(ModelRow.created_at))
    return dict(rows.all())


def change(session: Session, version: str, **values: Any) -> None:
    session.execute(update(ModelRow).filter_by(version=version).values(values))


def decide(session: Session, project_id: int | None, decision: Decision) -> None:
    row = DecisionRow(project_id=project_id, action=decision.action, version=decision.version)
    row.previous, row.reason, row.figures = decision.previous, decision.reason, dict(decision.figures)
    row.made_at = decision.made_at
    session.add(row)


def decisions(session: Session, project_id: int | None) -> list[Decision]:
    """Oldest first."""
    rows = session.scalars(select(DecisionRow).filter_by(project_id=project_id).order_by(DecisionRow.id))
    return [
        Decision(cast(Action, row.action), row.version, row.previous, row.reason, row.figures, row.made_at)
        for row in rows
    ]


def actions(session: Session, project_id: int | None) -> list[tuple[str, str]]:
    """Each decision's action and version, oldest first."""
    query = select(DecisionRow.action, DecisionRow.version).filter_by(project_id=project_id)
    return [(action, version) for action, version in session.execute(query.order_by(DecisionRow.id))]


def unusable(session: Session, among: Collection[str]) -> set[str]:
    lost = or_(ModelRow.damage.is_not(None), ModelRow.pruned_at.is_not(None))
    return set(session.scalars(select(ModelRow.version).where(ModelRow.version.in_(among), lost)))


def _model(row: ModelRow) -> ModelVersion:
    return ModelVersion(
        row.version,
        row.project_id,
        row.parent,
        row.language,
        row.recipe,
        tuple(row.labels),
        row.created_at,
        row.damage,
        row.pruned_at,
    )
