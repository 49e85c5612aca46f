"""The life of a model version: registered, pinned, promoted, rolled back."""

import secrets
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy.orm import Session

from backend.domain.learning.versions import NO_MODEL, Decision, ModelVersion
from backend.domain.projects import Project
from backend.library.vocabularies import keep_vocabulary, save_sharing
from backend.loop.versions import imports
from backend.loop.versions.decisions import count_choices, decide
from backend.loop.versions.lineage import find_model, lineage, serving_version
from backend.loop.versions.models import model_folder
from backend.loop.versions.starters import present_name, starter
from backend.store import Store, projects
from backend.store.training import registry
from corpora.errors import UserError
from model.card import Card
from model.vocabularies import Vocabulary

if TYPE_CHECKING:
    from model import Tagger


def register(
    store: Store,
    tagger: "Tagger",
    *,
    project: Project | None,
    parent: str | None,
    vocabularies: Iterable[Vocabulary] = (),
    write_more: Callable[[Path], None] | None = None,
) -> str:
    """Save a model and only then name it, so that no row points at half a folder.

    `write_more` adds files to the folder, and the `vocabularies` that those name are kept as long as it is.
    """
    with store.read() as session:
        # The random part keeps a version apart from those that another installation left in Label Studio.
        version = f"v{len(registry.versions(session)) + 1}-{secrets.token_hex(3)}"
    key, card = registry.folder_key(version), tagger.card
    with store.files.create(key) as folder:
        save_sharing(store, tagger, folder, version)
        for vocabulary in vocabularies:
            if vocabulary.hash not in card.vocabulary_hashes:
                keep_vocabulary(store, vocabulary, version)
        if write_more:
            write_more(folder)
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
    current = serving_version(session, project) if registry.actions(session, project.id) else None
    if current and (count_choices(session, project.id) or _coverage(session, project, current) > 0):
        return
    best = max(reversed(lineage(session, None)), key=lambda version: _coverage(session, project, version))
    if _coverage(session, project, best) <= 0:
        best = starter().version if project.settings.language == starter().language else NO_MODEL
    if best != current:
        registry.decide(session, project.id, Decision("pinned", best, current, "The project's first model."))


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
        if project:
            projects.lock(session, project.id)
        registry.change(session, version, damage=None)
        previous = serving_version(session, project) if project else None
        decision = Decision("promoted", present_name(version), previous, "Promoted by hand.")
        _choose(session, project, decision)
    return decision


def roll_back(store: Store, project: Project | None) -> Decision:
    with store.write() as session:
        if project:
            projects.lock(session, project.id)
        served = lineage(session, project.id if project else None)
        if len(served) < 2:
            raise UserError("There is no earlier model to go back to.")
        decision = Decision("rolled back", served[-2], served[-1], "Rolled back by hand.")
        _choose(session, project, decision)
    return decision


def _choose(session: Session, project: Project | None, decision: Decision) -> None:
    decide(session, project, decision)
    if project:
        imports.follow(session, project.id, decision.version)


def _coverage(session: Session, project: Project, version: str) -> int:
    """How many of the project's labels the model predicts, or -1 if it is not for the project's language."""
    model = find_model(session, version)
    if model is None or model.language != project.settings.language:
        return -1
    mapped = project.schema.heads(model.labels)
    return sum(head in model.labels for head in mapped.values())
