"""What `doctor` checks of the installation itself, without Label Studio."""

import os
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

import httpx

from backend.domain.learning.versions import NO_MODEL
from backend.loop.versions.lineage import serving_version
from backend.loop.versions.models import model_folder
from backend.settings import PREFIX, Settings
from backend.store import Store, leases, projects
from corpora.errors import UserError
from model.card import Card


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    state: Literal["ok", "warning", "failed"]
    found: str
    fix: str | None = None
    project: int | None = None


def check_installation(store: Store) -> Iterator[Check]:
    yield from _variables()
    address = store.engine.url
    where = address.database if store.is_sqlite else f"{address.database} on {address.host or 'this machine'}"
    yield Check("database", "ok", f"{'SQLite' if store.is_sqlite else 'PostgreSQL'}, {where}.")
    yield _model_store(store)
    yield _server(store.settings)
    with store.read() as session:
        workers = leases.count_workers(session)
    if workers:
        yield Check("worker", "ok", f"{workers} running.")
    else:
        fix = "Run `curaloop worker`, or `curaloop serve` without --no-worker, with these same settings."
        yield Check("worker", "failed", "None is running, so nothing retrains or syncs by itself.", fix)


def _variables() -> Iterator[Check]:
    """A mistyped name is otherwise ignored in silence, even that of a password."""
    known = [PREFIX + name.upper() for name in Settings.model_fields]
    for name in map(str.upper, os.environ):
        if name.startswith(PREFIX) and name not in known and not name.startswith(f"{PREFIX}TEST_"):
            [nearest] = get_close_matches(name, known, 1, 0)
            yield Check("settings", "warning", f"{name} is not a setting.", f"Unset it, or use {nearest}.")


def _model_store(store: Store) -> Check:
    key, location = f"check-{secrets.token_hex(4)}", store.files.location
    try:
        with store.files.create(key) as folder:
            folder.mkdir()
            (folder / "check").write_bytes(b"check")
        store.files.remove(key)
        with store.read() as session:
            serving = {serving_version(session, project) for project in projects.all_projects(session)}
        for version in sorted(serving - {NO_MODEL}):
            Card.read(model_folder(store, version), verify=True)
    except OSError as error:
        fix = "Check CURALOOP_MODEL_STORE, its free space and permissions, and for a bucket CURALOOP_S3_*."
        return Check("model store", "failed", str(error), fix)
    except UserError as error:
        fix = "Give every machine the same CURALOOP_MODEL_STORE, or copy the model's folder from a backup."
        return Check("model store", "failed", str(error), fix)
    if not store.is_sqlite and store.settings.model_store is None:
        fix = "If Curaloop runs on several machines, set CURALOOP_MODEL_STORE to a shared folder or a bucket."
        return Check("model store", "warning", f"{location} is on this machine only.", fix)
    return Check("model store", "ok", f"{location} can be written, and the serving models are whole.")


def _server(settings: Settings) -> Check:
    url = settings.public_url
    try:
        answer = httpx.get(f"{url}/versions", auth=settings.credentials, timeout=10)
    except httpx.HTTPError as error:
        # The address is the one that Label Studio uses, which need not work from here.
        fix = "Run `curaloop serve`. If it is running, check CURALOOP_PUBLIC_URL."
        return Check("server", "warning", f"{url} does not answer this machine: {error}.", fix)
    if answer.status_code == 401:
        fix = "Give this command and `curaloop serve` the same CURALOOP_AUTH_USER and CURALOOP_AUTH_PASSWORD."
        return Check("server", "failed", f"{url} refuses these credentials.", fix)
    if answer.status_code != 200 or '"versions"' not in answer.text:
        fix = (
            "Set CURALOOP_PUBLIC_URL to the address of `curaloop serve`, for both, and read the server's log."
        )
        return Check(
            "server", "failed", f"{url} does not answer like Curaloop (HTTP {answer.status_code}).", fix
        )
    return Check("server", "ok", f"{url} answers.")
