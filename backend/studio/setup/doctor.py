"""Checking the connection with Label Studio in both directions. Nothing there is changed."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from backend.domain.projects import Connection, Project
from backend.loop.vocabularies import library_concepts, missing_vocabularies, project_vocabularies
from backend.reports.coverage import refused
from backend.settings import Settings
from backend.store import Store, projects
from backend.studio import payloads
from backend.studio.api import SET_TOKEN, Studio, StudioError
from backend.studio.label_config import parse
from backend.studio.reading import config_of
from backend.studio.setup import guards
from backend.studio.setup.checks import Check, check_installation
from backend.studio.setup.connection import UNCERTAINTY_SAMPLING, same_address, webhook_headers
from backend.studio.setup.relation_check import check_relations
from backend.studio.setup.templates import picker_advice, tags_advice
from corpora.formats.label_studio.controls import ConfigError

_NEEDED_EVENTS = {"ANNOTATION_CREATED", "ANNOTATION_UPDATED", "ANNOTATIONS_DELETED"}


def examine(store: Store, studio_id: int | None) -> Iterator[Check]:
    """Check one project, or all that are known."""
    yield from check_installation(store)
    with store.read() as session:
        stored = projects.all_projects(session)
    known = [project.studio_id for project in stored]
    asked = [project for project in stored if studio_id in (None, project.studio_id)]
    for project in asked:
        yield from (replace(check, project=project.studio_id) for check in _stored(store, project))
    if store.settings.label_studio_token is None:
        for project in asked:
            yield replace(_label_config(store, project.label_config, project), project=project.studio_id)
        yield Check("token", "failed", "None is set, so there is no sync and no further check.", SET_TOKEN)
        return
    try:
        with Studio(store.settings) as studio:
            with studio.asking("say whose token this is"):
                studio.client.users.whoami()
            yield Check("token", "ok", f"Label Studio at {studio.url} accepts it.")
            for one in known if studio_id is None else [studio_id]:
                yield from (replace(check, project=one) for check in _project(store, studio, one))
    except StudioError as error:
        if error.status == 401:
            yield Check(
                "token", "failed", "Label Studio refuses it: it is wrong, expired or legacy.", SET_TOKEN
            )
        else:
            fix = (
                "Start Label Studio, and set CURALOOP_LABEL_STUDIO_URL to its address, without a page's path."
            )
            yield Check("Label Studio", "failed", str(error), fix)
        return
    if studio_id is None and not known:
        fix = "Run `curaloop connect --project ID`; `curaloop doctor --project ID` checks one beforehand."
        yield Check("projects", "warning", "None is attached yet.", fix)


def _stored(store: Store, project: Project) -> Iterator[Check]:
    """What can be told without asking Label Studio."""
    if project.refusal:
        yield Check("deliveries", "failed", *refused(project))
    for problem in missing_vocabularies(store, project):
        fix = f"Fetch or import it, or name another with `curaloop project set {project.studio_id} --vocabulary`."
        yield Check("vocabularies", "warning", problem, fix)
    yield from check_relations(project)
    if config_of(project.label_config) and (choices := ", ".join(project.schema.suggested_choices)):
        advice = tags_advice(project.label_config)
        yield Check(
            "choices", "warning" if advice else "ok", f"They are suggested and learned: {choices}.", advice
        )


def _project(store: Store, studio: Studio, studio_id: int) -> Iterator[Check]:
    try:
        found = studio.project(studio_id)
    except StudioError as error:
        if error.status not in (403, 404):
            raise
        fix = f"Check the id and the token's owner. `curaloop project purge {studio_id}` forgets a deleted project."
        yield Check("project", "failed", "Label Studio does not show it to this token.", fix)
        return
    with store.read() as session:
        stored = projects.find(session, found.id, found.key.created)
    connection = stored.connection if stored else None
    connect = f"Run `curaloop connect --project {studio_id}`."
    yield _label_config(store, found.label_config, stored)
    yield _guards(store.settings, studio, studio_id)
    backend = next(iter(studio.backends(studio_id)), None)
    yield _backend(store.settings, backend, connection, connect)
    config = config_of(found.label_config)
    if backend and not backend.is_interactive and config and any(text.has_picker for text in config.texts):
        fix = f"Turn on Interactive preannotations in the project's Settings > Model, or: {connect}"
        yield Check(
            "concept picker", "failed", "The backend is not interactive, so no search is answered.", fix
        )
    yield _webhook(store.settings, studio.webhooks(studio_id), connect)
    yield _model_version(found, backend, connect)
    if connection and found.sampling == UNCERTAINTY_SAMPLING:
        yield Check("sampling order", "ok", "The most useful task comes first.")
    else:
        problem = "Tasks do not come in order of usefulness."
        yield Check("sampling order", "failed" if connection else "warning", problem, connect)


def _label_config(store: Store, xml: str, stored: Project | None) -> Check:
    try:
        names = [label.name for label in parse(xml).labels]
    except ConfigError as error:
        return Check("label config", "failed", "It cannot be served.", str(error))
    of = project_vocabularies(store, stored).of if stored else partial(library_concepts, store)
    advice = picker_advice(xml) if any(of(name).vocabularies for name in names) else None
    return Check("label config", "ok", f"Its labels are {', '.join(names) or 'none'}.", advice)


def _guards(settings: Settings, studio: Studio, studio_id: int) -> Check:
    """Label Studio has no call that shows its guards. A form with an invalid field is never saved, and its
    answer is 403 if the address is barred and 400 if it is not."""
    url, client = settings.public_url, studio.client
    forms = (client.ml.create, {"auth_method": "-"}), (client.webhooks.create, {"actions": ["-"]})
    for send, form in forms:
        try:
            with studio.asking(f"accept the address {url}"):
                send(project=studio_id, url=url, **form)
        except StudioError as error:
            if error.status == 403:
                found = f"Label Studio refuses {url} as a private address."
                return Check("address guards", "failed", found, guards.advice(url))
            if error.status != 400:
                fix = "Set CURALOOP_PUBLIC_URL to a name that Label Studio's machine can resolve."
                return Check("address guards", "failed", str(error), fix)
    return Check("address guards", "ok", f"Label Studio allows {url}.")


def _backend(
    settings: Settings, backend: payloads.Backend | None, connection: Connection | None, connect: str
) -> Check:
    """Listing the backends has made Label Studio call this one's /health and /setup."""
    if backend is None:
        found, fix = "The project has none.", connect
    elif not same_address(backend.url, settings.public_url):
        found = f"Label Studio asks only the first, which is at {backend.url}, not {settings.public_url}."
        fix = f"Delete it in Settings > Model or, if it is this one, set CURALOOP_PUBLIC_URL to it. {connect}"
    elif backend.state == "DI":
        found = f"Label Studio gets no answer from {backend.url} within a second."
        fix = (
            "Run `curaloop serve`. If Label Studio is in a container or on another machine, add --host 0.0.0.0, "
            "set CURALOOP_PUBLIC_URL to an address that works from there, and connect again."
        )
    elif backend.state == "ER":
        found = f"Label Studio's /setup request fails: {backend.error_message}"
        lacks_password = backend.error_message.startswith("401")
        fix = (
            f"Label Studio lacks the current password. {connect}"
            if lacks_password
            else "Remove the cause given here."
        )
    elif connection and backend.title != connection.title:
        found = f"It has been renamed to {backend.title!r}, so tasks do not come in order of usefulness."
        fix = f"The next sync mends that. {connect}"
    elif connection and backend.model_version != connection.title:
        found = f"The server at {backend.url} does not know that the project is connected."
        fix = "Give `curaloop serve` and this command the same CURALOOP_HOME and CURALOOP_DATABASE_URL."
    else:
        return Check("backend", "ok", f"Label Studio reaches {backend.url}.")
    return Check("backend", "failed", found, fix)


def _webhook(settings: Settings, webhooks: list[payloads.Webhook], connect: str) -> Check:
    url = f"{settings.public_url}/webhook"
    faults = [_webhook_fault(settings, hook) for hook in webhooks if same_address(hook.url, url)]
    if None in faults:
        return Check("webhook", "ok", f"Submissions are sent to {url}.")
    found = faults[0] if faults else f"None goes to {url}"
    return Check("webhook", "failed", f"{found}, so corrections arrive only with the next sync.", connect)


def _webhook_fault(settings: Settings, webhook: payloads.Webhook) -> str | None:
    if not webhook.is_active:
        return "It is turned off"
    if not webhook.send_payload:
        return "It is sent without its payload"
    if not (webhook.send_for_all_actions or set(webhook.actions) >= _NEEDED_EVENTS):
        return "It leaves out events about annotations"
    sent = {name.title(): value for name, value in webhook.headers.items()}
    if not webhook_headers(settings).items() <= sent.items():
        return "Its Authorization header is missing or out of date"
    return None


def _model_version(found: payloads.Project, backend: payloads.Backend | None, connect: str) -> Check:
    if not found.show_collab_predictions or not found.model_version:
        return Check("model version", "failed", "Curators are shown no predictions.", connect)
    if backend is None or found.model_version != backend.title:
        problem = (
            f"The project is pinned to {found.model_version!r}, so Curaloop is not asked about new tasks."
        )
        return Check("model version", "failed", problem, connect)
    return Check("model version", "ok", f"Curators are shown the predictions of {backend.title!r}.")
