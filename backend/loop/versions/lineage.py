"""What a history of decisions comes to: the version that serves, and those that a rollback reaches."""

from sqlalchemy.orm import Session

from backend.domain.learning.versions import NO_MODEL, ModelVersion, is_starter
from backend.domain.projects import Project
from backend.loop.versions.starters import present_name, starter
from backend.store.training import registry


def lineage(session: Session, project_id: int | None) -> list[str]:
    """The usable versions that have served, less those rolled back. The last serves; rollbacks go leftwards.

    Without a project these are the base models, which begin with the starter.
    """
    served = [starter().version] if project_id is None else []
    for action, name in registry.actions(session, project_id):
        version = present_name(name)
        if action == "pinned":
            served = [version]
        elif action == "rolled back" and version in served:
            del served[served.index(version) + 1 :]
        elif action in ("promoted", "rolled back"):
            served = [*(other for other in served if other != version), version]
    lost = registry.unusable(session, served)
    return [version for version in served if version not in lost]


def serving_version(session: Session, project: Project) -> str:
    first = starter().version if project.settings.language == starter().language else NO_MODEL
    return [first, *lineage(session, project.id)][-1]


def find_model(session: Session, version: str) -> ModelVersion | None:
    return starter() if is_starter(version) else registry.find(session, version)


def model_labels(session: Session, version: str) -> tuple[str, ...]:
    model = find_model(session, version)
    return model.labels if model else ()


def training_sizes(session: Session, project_id: int) -> dict[str, int]:
    """The project's own models in its lineage, each with the number of corrections that it trained on."""
    sizes = {
        d.version: d.figures["corrections"] for d in registry.decisions(session, project_id) if d.figures
    }
    return {version: sizes[version] for version in lineage(session, project_id) if version in sizes}
