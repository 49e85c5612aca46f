"""The life of a model version: registered, pinned, promoted, rolled back, pruned."""

import secrets
from typing import TYPE_CHECKING

from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.domain.projects import Project
from backend.domain.versions import NO_MODEL, STARTER, Decision, ModelVersion
from backend.loop.labels import heads
from backend.loop.versions.models import model_folder, model_labels, serving_version, starter_card
from backend.store import Store, projects, registry
from corpora.errors import UserError
from model.card import Card

if TYPE_CHECKING:
    from model import Tagger


def register(store: Store, tagger: "Tagger", *, project: Project | None, parent: str | None) -> str:
    """Save a model and only then name it, so that no row points at half a folder."""
    with store.read() as session:
        # The random part keeps a version apart from those that another installation left in Label Studio.
        version = f"v{len(registry.versions(session)) + 1}-{secrets.token_hex(3)}"
    key, card = registry.folder_key(version), tagger.card
    with store.files.create(key) as folder:
        tagger.save(folder)
    try:
        with store.write() as session:
            owner = projects.get(session, project.id).id if project else None
            registry.add(
                session, ModelVersion(version, owner, parent, card.language, card.recipe, card.labels)
            )
    except BaseException:
        store.files.remove(key)
        raise
    return version


def pin(session: Session, project: Project) -> None:
    """Give a project its first model; and another if that one is of no use to it and nothing has followed."""
    decisions = registry.decisions(session, project.id)
    current = serving_version(session, project) if decisions else None
    if current is not None and (
        any(decision.action in ("promoted", "rolled back") for decision in decisions)
        or _coverage(session, project, current) > 0
    ):
        return
    choices = [STARTER, *registry.lineage(session, None)]
    best = max(reversed(choices), key=lambda version: _coverage(session, project, version))
    if _coverage(session, project, best) <= 0:
        best = STARTER if _coverage(session, project, STARTER) == 0 else NO_MODEL
    if best != current:
        registry.decide(session, project.id, Decision("pinned", best, current, "The project's first model."))


def decide(session: Session, project: Project | None, decision: Decision) -> None:
    registry.decide(session, project.id if project else None, decision)
    if project and decision.action != "rejected":
        projects.change(session, project.id, sync_due_at=now())


def owner(store: Store, version: str) -> Project | None:
    with store.read() as session:
        model = registry.find(session, version)
        return projects.get(session, model.project_id) if model and model.project_id else None


def promote(store: Store, project: Project | None, version: str) -> Decision:
    """Serve this version whatever the gate said. Without a project, new projects start from it."""
    with store.read() as session:
        model = registry.find(session, version)
    if model and model.project_id not in (None, project and project.id):
        raise UserError(f"Model {version} was trained on another project's corrections, and stays in it.")
    Card.read(model_folder(store, version), verify=True)
    with store.write() as session:
        registry.change(session, version, damage=None)
        previous = serving_version(session, project) if project else None
        decision = Decision("promoted", version, previous, "Promoted by hand.")
        decide(session, project, decision)
    return decision


def roll_back(store: Store, project: Project | None) -> Decision:
    with store.write() as session:
        lineage = (
            registry.lineage(session, project.id) if project else [STARTER, *registry.lineage(session, None)]
        )
        if len(lineage) < 2:
            raise UserError("There is no earlier model to go back to.")
        decision = Decision("rolled back", lineage[-2], lineage[-1], "Rolled back by hand.")
        if project is None and lineage[-2] == STARTER:
            decision = Decision("pinned", STARTER, lineage[-1], decision.reason)
        decide(session, project, decision)
    return decision


def prune(store: Store) -> None:
    """Remove the folders of old models. A project keeps its first model, its last served and its last trained."""
    kept = store.settings.models_kept
    with store.write() as session:
        models = [model for model in registry.versions(session) if model.pruned_at is None]
        wanted: set[str] = set()
        for owner in {None, *projects.every_id(session)}:
            lineage = registry.lineage(session, owner)
            trained = [model.version for model in models if model.project_id == owner]
            # Any promoted base model may be the only one of its language or labels.
            wanted.update(lineage if owner is None else [*lineage[:1], *lineage[-kept:]], trained[-kept:])
        old = [model.version for model in models if model.version not in wanted]
        for version in old:
            registry.change(session, version, pruned_at=now())
    for version in old:
        store.files.remove(registry.folder_key(version))


def _coverage(session: Session, project: Project, version: str) -> int:
    """How many of the project's labels the model predicts, or -1 if it is not for the project's language."""
    model = starter_card() if version == STARTER else registry.find(session, version)
    if model is None or model.language != project.settings.language:
        return -1
    known = model_labels(session, version)
    return sum(head in known for head in heads(project.labels, project.settings.label_map, known).values())
