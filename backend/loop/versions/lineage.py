"""What a history of decisions comes to: the versions that have served, in the order in which rollbacks reach them."""

from sqlalchemy.orm import Session

from backend.store import registry


def lineage(session: Session, project_id: int | None) -> list[str]:
    """The usable versions that have served, less those rolled back. The last serves; rollbacks go leftwards."""
    served: list[str] = []
    for action, version in registry.actions(session, project_id):
        if action == "pinned":
            served = [version]
        elif action == "rolled back" and version in served:
            del served[served.index(version) + 1 :]
        elif action != "rejected":
            served = [*(other for other in served if other != version), version]
    lost = registry.unusable(session, served)
    return [version for version in served if version not in lost]
