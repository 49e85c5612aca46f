"""Model versions, with their cards and the decisions about them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from backend.domain.learning.versions import Decision, ModelVersion, is_starter
from backend.domain.projects import Project
from backend.loop.versions.lineage import lineage, serving_version
from backend.loop.versions.models import model_folder
from backend.loop.versions.starters import present_name, starter
from backend.store import Store, projects
from backend.store.training import registry
from corpora.errors import UserError
from model.card import Card


@dataclass(frozen=True, slots=True)
class VersionSummary:
    """`project` is Label Studio's id, or None for a base model; `serves` lists the projects that get it now."""

    version: str
    project: int | None
    parent: str | None
    language: str
    recipe: str
    labels: tuple[str, ...]
    created_at: datetime | None
    state: str
    serves: tuple[int, ...]
    decisions: tuple[Decision, ...]


def list_versions(store: Store, project: Project | None = None) -> list[VersionSummary]:
    """Oldest first. For a project: its own versions, and the base models that it has been served."""
    with store.read() as session:
        every = [projects.get(session, project_id) for project_id in projects.every_id(session)]
        serving = [(serving_version(session, p), p.studio_id) for p in every]
        owners = {p.id: p.studio_id for p in every}
        decisions = {owner: registry.decisions(session, owner) for owner in (None, *owners)}
        models = registry.versions(session)
    found = []
    for model in (starter(), *models):
        about = list(_about(model, decisions[project.id if project else model.project_id]))
        serves = tuple(studio_id for version, studio_id in serving if version == model.version)
        if project and not (about or model.project_id == project.id or project.studio_id in serves):
            continue
        state = "serving" if (project.studio_id in serves if project else serves) else "kept"
        if state == "kept" and about and about[-1].action == "rejected":
            state = "rejected"
        found.append(
            VersionSummary(
                model.version,
                owners.get(model.project_id or 0),
                model.parent,
                model.language,
                model.recipe,
                model.labels,
                None if is_starter(model.version) else model.created_at,
                "pruned" if model.pruned_at else "damaged" if model.damage else state,
                serves,
                tuple(about),
            )
        )
    return found


def _about(model: ModelVersion, decisions: Iterable[Decision]) -> Iterator[Decision]:
    """A rollback is stored once and concerns two versions: it takes one back, and restores the other."""
    for decision in decisions:
        is_rollback = decision.action == "rolled back"
        if is_rollback and decision.previous == model.version:
            reason = f"Rolled back by hand, to {decision.version}."
            yield replace(decision, action="rolled back", version=model.version, reason=reason)
        elif present_name(decision.version) == model.version:
            reason = f"Served again, since {decision.previous} was rolled back."
            yield replace(decision, action="restored", reason=reason) if is_rollback else decision


def find_version(store: Store, project: Project, name: str) -> VersionSummary:
    for version in list_versions(store, project):
        if version.version == present_name(name):
            return version
    raise UserError(f"Project {project.studio_id} has no model {name}.")


def predecessor(version: VersionSummary) -> str | None:
    """The parent or, for a model trained from nothing, the one that was serving when it came."""
    earlier = [
        version.parent,
        *(d.previous for d in version.decisions if d.action in ("promoted", "rejected")),
    ]
    return next((name for name in map(present_name, filter(None, earlier)) if name != version.version), None)


def rollback_target(store: Store, project: Project) -> str | None:
    with store.read() as session:
        return next(iter(lineage(session, project.id)[-2:-1]), None)


def card_of(store: Store, version: VersionSummary) -> Mapping[str, Any] | None:
    """None once the folder is pruned or damaged."""
    if version.state in ("pruned", "damaged"):
        return None
    return Card.read(model_folder(store, version.version)).to_json()
