"""Who may ask: credentials if they are set, and never a page from another site."""

import ipaddress
from base64 import b64encode
from contextlib import suppress
from hmac import compare_digest
from urllib.parse import SplitResult, urlsplit

from flask import Flask, Response, request
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from backend.domain.projects import Refusal
from backend.settings import Settings
from backend.store import Store
from backend.studio.protocol import events
from backend.web import curate, dashboard

_LONGEST_REFUSED_BODY = 2**20


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def guard(app: Flask, store: Store) -> None:
    settings = store.settings

    @app.before_request
    def check() -> None:
        if request.path == "/health":
            return
        # A curator signs in with their own token, which opens nothing else. Their page has the dashboard's style.
        is_curators = request.blueprint == curate.NAME or request.endpoint == f"{dashboard.NAME}.static"
        try:
            if settings.credentials:
                if not is_curators:
                    _check_credentials(settings.credentials)
            elif not settings.allow_open_access:
                _check_host(settings)
        except (Unauthorized, Forbidden):
            _note_refusal(store, "password" if settings.credentials else "address")
            raise
        _check_origin(settings)

    @app.after_request
    def confine(response: Response) -> Response:
        policy = (
            "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'"
        )
        response.headers.setdefault("Content-Security-Policy", policy)
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response


def _note_refusal(store: Store, cause: Refusal) -> None:
    """Label Studio ignores the answer to a webhook, so nobody would otherwise learn of it."""
    is_webhook = request.method == "POST" and request.path == "/webhook" and request.origin is None
    if is_webhook and 0 < (request.content_length or 0) <= _LONGEST_REFUSED_BODY:
        with suppress(SQLAlchemyError):
            events.note_refused(store, request.get_data(cache=False), cause)


def _check_credentials(wanted: tuple[str, str]) -> None:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    accepted = []
    for encoding in ("utf-8", "latin-1"):  # Browsers send the first, and Label Studio the second.
        with suppress(UnicodeEncodeError):
            accepted.append(b64encode(":".join(wanted).encode(encoding)))
    if scheme.lower() != "basic" or not any(compare_digest(given.strip().encode(), a) for a in accepted):
        challenge = WWWAuthenticate("basic", {"realm": "Curaloop"})
        raise Unauthorized("This server needs its user name and password.", www_authenticate=challenge)


def _check_host(settings: Settings) -> None:
    """A page can point its own domain at 127.0.0.1, and the browser then lets it read the answers."""
    host = urlsplit(f"//{request.host}").hostname or ""
    if not is_loopback(host) and host not in (
        "host.docker.internal",
        *(url.hostname for url in _own(settings)),
    ):
        raise Forbidden("This server is not known by that name. Set CURALOOP_PUBLIC_URL to the address used.")


def _own(settings: Settings) -> list[SplitResult]:
    return [urlsplit(url) for url in (settings.public_url, settings.browser_url) if url]


def _check_origin(settings: Settings) -> None:
    """A browser names the page that a request comes from; Label Studio's server names none."""
    ours = (request.host, *(url.netloc for url in _own(settings)))
    foreign = request.origin is not None and request.origin.partition("://")[2] not in ours
    if request.method not in ("GET", "HEAD"):
        foreign = foreign or request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    if foreign:
        raise Forbidden("Pages of other sites may not use this server.")
