"""A curator's sign-in. Curaloop stores no token: the browser sends it with each request.

It lies in a cookie, which scripts cannot read. A browser sends cookies to every port of a host, so this one is masked
with a random key that the page keeps and sends in a header. Either half alone says nothing.
"""

import hashlib
import re
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cachetools import TTLCache
from flask import Response, jsonify, request
from pydantic import BaseModel, SecretStr
from werkzeug.exceptions import Unauthorized

from backend.store import Store
from backend.studio.api import Studio, StudioError
from backend.studio.curating.curator import Curator, identify

_TOKEN = re.compile(r"[\w.~+/=-]{1,1500}", re.ASCII)
# Label Studio is asked this often whether a token still holds. Opening and saving a task ask it in any case.
_SECONDS_TRUSTED = 60
_DAYS_SIGNED_IN = 30
_REFUSED = (
    "Label Studio does not take this token. It may have expired, or be a legacy one where those are off."
)


class SignIn(BaseModel):
    token: SecretStr


class Sessions:
    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._curators: TTLCache[tuple[bytes, int], Curator] = TTLCache(1000, _SECONDS_TRUSTED)
        self._cookie = f"curaloop-{hashlib.sha256(store.settings.public_url.encode()).hexdigest()[:8]}"

    def open(self, studio_id: int, typed: SecretStr) -> Response:
        token = typed.get_secret_value().strip()
        self._identified(token, studio_id, afresh=True)
        key = secrets.token_bytes(len(token))
        response = jsonify(key=key.hex())
        response.set_cookie(
            self._cookie,
            _masked(token.encode(), key).hex(),
            max_age=_DAYS_SIGNED_IN * 24 * 3600,
            path="/projects/",
            # A proxy need not say that the request came by TLS, but the browser does.
            secure=(request.origin or "").startswith("https:"),
            httponly=True,
            samesite="Strict",
        )
        return response

    def close(self) -> Response:
        response = jsonify(signed_out=True)
        response.delete_cookie(self._cookie, path="/projects/")
        return response

    def curator(self, studio_id: int, *, afresh: bool = False) -> Curator:
        return self._identified(self._token(), studio_id, afresh=afresh)

    @contextmanager
    def studio(self, token: str | None = None) -> Iterator[Studio]:
        """The installation's Label Studio, under the request's token."""
        token = self._token() if token is None else token
        if not _TOKEN.fullmatch(token):
            raise Unauthorized("That is not a token. Copy all of it from Label Studio.")
        try:
            with Studio(
                self._store.settings.model_copy(update={"label_studio_token": SecretStr(token)})
            ) as studio:
                yield studio
        except StudioError as error:
            if error.status != 401:
                raise
            raise Unauthorized(_REFUSED) from None

    def _token(self) -> str:
        with suppress(KeyError, ValueError):
            halves = request.cookies[self._cookie], request.headers["X-Curaloop-Key"]
            return _masked(*map(bytes.fromhex, halves)).decode("ascii")
        raise Unauthorized("Sign in to go on.")

    def _identified(self, token: str, studio_id: int, *, afresh: bool) -> Curator:
        key = hashlib.sha256(token.encode(errors="replace")).digest(), studio_id
        with self._lock:
            curator = None if afresh else self._curators.get(key)
        if curator is None:
            with self.studio(token) as studio:
                curator = identify(self._store, studio, studio_id)
            with self._lock:
                self._curators[key] = curator
        return curator


def _masked(token: bytes, key: bytes) -> bytes:
    return bytes(one ^ other for one, other in zip(token, key, strict=True))
