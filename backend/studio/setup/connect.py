"""Attaching Curaloop to a Label Studio project."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from backend.domain.projects import Connection, Project
from backend.loop.projects import checked_settings, configure, observe, reload
from backend.settings import Settings
from backend.store import Store, projects
from backend.studio import gaps, payloads, reading
from backend.studio.api import Studio, StudioError, plain
from backend.studio.label_config import parse
from backend.studio.setup import guards
from backend.studio.setup.connection import (
    TITLE,
    UNCERTAINTY_SAMPLING,
    is_working,
    same_address,
    set_connection,
    webhook_headers,
)
from backend.studio.setup.disconnect import undo
from backend.studio.setup.page_link import with_link
from corpora.errors import UserError


@dataclass(frozen=True, slots=True)
class ConnectionPlan:
    """What connecting finds in Label Studio, and the changes that it makes there."""

    project: payloads.Project
    backend: payloads.Backend | None
    webhook: payloads.Webhook | None
    connection: Connection
    changes: tuple[str, ...]


def plan(store: Store, studio: Studio, studio_id: int) -> ConnectionPlan:
    url, found = store.settings.public_url, studio.project(studio_id)
    parse(found.label_config)
    with store.read() as session:
        known = projects.find(session, found.id, found.key.created)
    before = known.connection if known else None
    ours = [url, before.url] if before else [url]
    backend = next(iter(studio.backends(studio_id)), None)
    if backend and not any(same_address(backend.url, address) for address in ours):
        raise UserError(
            f"Label Studio asks only a project's first backend, which is {backend.title!r} at {backend.url}. "
            "Delete it in the project's Settings > Model and connect again. If it is this Curaloop, set "
            "CURALOOP_PUBLIC_URL to that address."
        )
    hooks = (h for h in studio.webhooks(studio_id) if any(same_address(h.url, f"{a}/webhook") for a in ours))
    webhook = next(hooks, None)
    title = (backend.title.strip() if backend else "") or TITLE
    connection = (
        replace(before.renamed(title), url=url)
        if before
        else _connection(found, backend, webhook, title, url)
    )
    changes = {
        f"add a webhook to {url}/webhook": webhook is None,
        "bring the webhook up to date": webhook and not is_working(webhook, store.settings),
        f"add the backend {title!r} at {url}": backend is None,
        "let the backend offer repeats while a curator marks": backend and not backend.is_interactive,
        f"show curators the predictions of {title!r}": found.model_version != title
        or not found.show_collab_predictions,
        "serve the most useful task first": found.sampling != UNCERTAINTY_SAMPLING,
        "link to the curator's page in the instructions": found.expert_instruction
        != with_link(store.settings, found),
    }
    return ConnectionPlan(
        found, backend, webhook, connection, tuple(change for change, needed in changes.items() if needed)
    )


def connect(store: Store, studio: Studio, planned: ConnectionPlan, given: Mapping[str, Any]) -> Project:
    """Carry out the plan. The label config is never touched, and a failure leaves no half-made connection."""
    project = observe(
        store, reading.observed_project(planned.project), settings=checked_settings(store, given)
    )
    project = configure(store, project, given)
    # Label Studio calls /setup while it adds the backend, and must already be told the title.
    set_connection(store, project, planned.connection)
    try:
        _set_webhook(store.settings, studio, planned)
        _set_backend(store.settings, studio, planned)
        with studio.asking("change the project's settings"):
            studio.client.projects.update(
                id=project.studio_id,
                model_version=planned.connection.title,
                sampling=UNCERTAINTY_SAMPLING,
                show_collab_predictions=True,
                expert_instruction=with_link(store.settings, planned.project),
            )
    except StudioError as error:
        if project.connection is None:
            with suppress(StudioError):
                undo(studio, project.studio_id, planned.connection)
        set_connection(store, project, project.connection)
        if error.status != 403:
            raise
        url = store.settings.public_url
        raise StudioError(
            f"Label Studio refuses {url} as a private address. {guards.advice(url)}", 403
        ) from None
    gaps.note_accepted(store, project)
    return reload(store, project.id)


def connect_new(store: Store, studio: Studio, title: str, config: str, given: Mapping[str, Any]) -> Project:
    """Create a project and connect it. If that fails it is removed again, so that a retry leaves just one."""
    if not 3 <= len(title.strip()) <= 50:
        raise UserError("Label Studio wants a project's title to have 3 to 50 characters.")
    with studio.asking("create the project"):
        made = studio.project(studio.client.projects.create(title=title.strip(), label_config=config).id)
    try:
        return connect(store, studio, plan(store, studio, made.id), given)
    except UserError:
        with suppress(StudioError), studio.asking("delete the project"):
            studio.client.projects.delete(id=made.id)
        with store.write() as session:
            if known := projects.find(session, made.id, made.key.created):
                projects.erase(session, known.id)
        raise


def _connection(
    found: payloads.Project,
    backend: payloads.Backend | None,
    webhook: payloads.Webhook | None,
    title: str,
    url: str,
) -> Connection:
    return Connection(
        title,
        url,
        sampling_before=found.sampling,
        model_version_before=found.model_version,
        showed_predictions_before=found.show_collab_predictions,
        interactive_before=bool(backend and backend.is_interactive),
        made_backend=backend is None,
        made_webhook=webhook is None,
    )


def _set_webhook(settings: Settings, studio: Studio, planned: ConnectionPlan) -> None:
    """Made before the backend, which would otherwise bring one without the header."""
    found = planned.webhook
    wanted = {
        "url": f"{settings.public_url}/webhook",
        "headers": (found.headers if found else {}) | webhook_headers(settings),
        "is_active": True,
        "send_payload": True,
        "send_for_all_actions": True,
    }
    with studio.asking("accept the webhook"):
        if found is None:
            studio.client.webhooks.create(project=planned.project.id, **wanted)
        elif not is_working(found, settings):
            # A change that leaves out `actions` empties them.
            studio.client.webhooks.update(id=found.id, actions=found.actions, **wanted)


def _set_backend(settings: Settings, studio: Studio, planned: ConnectionPlan) -> None:
    title = planned.connection.title
    wanted = {
        "project": planned.project.id,
        "url": settings.public_url,
        "title": title,
        "is_interactive": True,
    }
    if settings.credentials:
        user, password = settings.credentials
        wanted |= {"auth_method": "BASIC_AUTH", "basic_auth_user": user, "basic_auth_pass": password}
    with studio.asking(f"reach Curaloop at {settings.public_url}, where `curaloop serve` must be running"):
        if planned.backend is None:
            backend = studio.client.ml.create(**wanted)
        else:
            backend = studio.client.ml.update(id=planned.backend.id, **wanted)
    if payloads.check(payloads.Backend, plain(backend)).model_version != title:
        raise StudioError(
            f"The server at {settings.public_url} does not use this database. Give `curaloop serve` and this "
            "command the same CURALOOP_HOME and CURALOOP_DATABASE_URL."
        )
