"""Model versions, with their cards and the decisions about them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from backend.domain.projects import Project
from backend.domain.versions import STARTER, Decision, ModelVersion
from backend.loop.versions.models import model_folder, serving_version, starter_card
from backend.store import Store, projects, registry
from corpora.errors import UserError
from model.card import Card


@dataclass(frozen=True, slots=True)
class Version:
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


def list_versions(store: Store, project: Project | None = None) -> list[Version]:
    """Oldest first. For a project: its own versions, and the base models that it has been served."""
    with store.read() as session:
        every = [projects.get(session, project_id) for project_id in projects.every_id(session)]
        serving = [(serving_version(session, p), p.studio_id) for p in every]
        owners = {p.id: p.studio_id for p in every}
        decisions = {owner: registry.decisions(session, owner) for owner in (None, *owners)}
        models = registry.versions(session)
    card = starter_card()
    starter = ModelVersion(STARTER, None, None, card.language, card.recipe, card.labels)
    found = []
    for model in (starter, *models):
        about = [
            d for d in decisions[project.id if project else model.project_id] if d.version == model.version
        ]
        if project and not about and model.project_id != project.id:
            continue
        serves = tuple(studio_id for version, studio_id in serving if version == model.version)
        state = "serving" if (project.studio_id in serves if project else serves) else "kept"
        if state == "kept" and about and about[-1].action == "rejected":
            state = "rejected"
        found.append(
            Version(
                model.version,
                owners.get(model.project_id or 0),
                model.parent,
                model.language,
                model.recipe,
                model.labels,
                None if model is starter else model.created_at,
                "pruned" if model.pruned_at else "damaged" if model.damage else state,
                serves,
                tuple(about),
            )
        )
    return found


def find_version(store: Store, project: Project, name: str) -> Version:
    for version in list_versions(store, project):
        if version.version == name:
            return version
    raise UserError(f"Project {project.studio_id} has no model {name}.")


def predecessor(version: Version) -> str | None:
    """The parent or, for a model trained from nothing, the one that was serving when it came."""
    return version.parent or next((d.previous for d in version.decisions if d.previous), None)


def rollback_target(store: Store, project: Project) -> str | None:
    with store.read() as session:
        return next(iter(registry.lineage(session, project.id)[-2:-1]), None)


def card_of(store: Store, version: Version) -> Mapping[str, Any] | None:
    """None once the folder is pruned or damaged."""
    if version.state in ("pruned", "damaged"):
        return None
    return Card.read(model_folder(store, version.version)).to_json()
