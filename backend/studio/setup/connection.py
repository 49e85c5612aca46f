"""What a connection with a project consists of, and keeping Curaloop's record of it true."""

from base64 import b64encode
from dataclasses import replace

import httpx

from backend.domain.projects import Connection, Project
from backend.loop.projects import note_problem
from backend.settings import Settings
from backend.store import Store, projects
from backend.studio import payloads
from backend.studio.api import Studio

TITLE = "Curaloop"
UNCERTAINTY_SAMPLING = "Uncertainty sampling"


def same_address(one: str, other: str) -> bool:
    def parts(address: str) -> tuple[object, ...]:
        url = httpx.URL(address.strip())
        return url.scheme, url.host.replace("localhost", "127.0.0.1"), url.port, url.path.rstrip("/")

    return parts(one) == parts(other)


def webhook_headers(settings: Settings) -> dict[str, str]:
    """Label Studio does not send a backend's password with its webhooks unless it is among their headers."""
    if settings.credentials is None:
        return {}
    return {"Authorization": "Basic " + b64encode(":".join(settings.credentials).encode()).decode()}


def is_working(webhook: payloads.Webhook, settings: Settings) -> bool:
    sends_all = webhook.is_active and webhook.send_payload and webhook.send_for_all_actions
    addressed = same_address(webhook.url, f"{settings.public_url}/webhook")
    return sends_all and addressed and webhook_headers(settings).items() <= webhook.headers.items()


def set_connection(store: Store, project: Project, connection: Connection | None) -> Project:
    with store.write() as session:
        projects.change(session, project.id, connection=connection)
    return replace(project, connection=connection)


def follow_title(store: Store, studio: Studio, project: Project, found: payloads.Project) -> Project:
    """Take over the backend's title if it has been renamed, so that predictions are stored under it again.

    Label Studio carries a rename into the project's model version, and orders only by predictions of that name.
    """
    before = project.connection
    if before and found.model_version != before.title:
        backend = next(iter(studio.backends(project.studio_id)), None)
        if backend and same_address(backend.url, before.url) and backend.title == found.model_version:
            project = set_connection(store, project, before.renamed(backend.title))
    check_title(store, project, found)
    return project


def check_title(store: Store, project: Project, found: payloads.Project) -> bool:
    """Keep a warning for as long as the project asks for other predictions, and say whether that is news."""
    problem = None
    if project.connection and found.model_version not in (None, project.connection.title):
        problem = (
            "The backend has been renamed in Label Studio, or another model version chosen, so tasks do not come in "
            f"order of usefulness. A sync mends the first, and `curaloop connect --project {project.studio_id}` both."
        )
    note_problem(store, project, "title", problem)
    return problem is not None and "title" not in project.problems
