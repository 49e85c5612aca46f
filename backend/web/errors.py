"""Errors as answers: a page for the dashboard, JSON for everything else."""

import logging

from flask import Flask, Response, jsonify, request
from sqlalchemy.exc import DatabaseError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from werkzeug.exceptions import HTTPException, NotFound

from backend.studio.api import StudioError
from backend.studio.payloads import Malformed
from backend.web import dashboard
from backend.web.dashboard.pages import error_page
from corpora.errors import UserError

log = logging.getLogger(__name__)


def explain(app: Flask) -> None:
    @app.errorhandler(UserError)
    def mistaken(error: UserError) -> Response:
        log.warning("%s was refused: %s", request.path, error)
        status = 400 if isinstance(error, Malformed) else 503 if isinstance(error, StudioError) else 422
        response = _answer(str(error), status)
        if _wants_page():
            return response
        # Label Studio shows the admin the reason phrase, never the body, and shows it as HTML.
        phrase = str(error).translate(str.maketrans("<>", "[]")).encode("ascii", "replace").decode()
        response.status = f"{status} {''.join(filter(str.isprintable, phrase))[:500]}"
        return response

    @app.errorhandler(DatabaseError)
    def unavailable(error: DatabaseError) -> Response:
        log.error("The database cannot be used: %s", str(error.orig).partition("\n")[0])
        return _answer("The database cannot be used, so nothing was stored.", 503)

    @app.errorhandler(PoolTimeout)
    @app.errorhandler(OSError)
    def unreachable(error: Exception) -> Response:
        log.error("%s could not be answered: %s", request.path, error)
        return _answer(
            "The database or the model store cannot be used just now. The server's log says why.", 503
        )

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        response = _answer(error.description or error.name, error.code or 500)
        response.headers.extend(
            (name, value) for name, value in error.get_headers() if name != "Content-Type"
        )
        return response


def _wants_page() -> bool:
    """An address that matches no route gets a page only if a browser asks for one."""
    if isinstance(request.routing_exception, NotFound):
        return "text/html" in request.accept_mimetypes.values()
    return request.blueprint == dashboard.NAME


def _answer(message: str, status: int) -> Response:
    if _wants_page():
        return error_page(message, status)
    response = jsonify(error=message)
    response.status_code = status
    return response
