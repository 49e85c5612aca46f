"""The curator's pages, and the requests that their scripts make."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, Response, jsonify, render_template

from backend.loop.suggesters.serving import SuggestionService
from backend.studio import writer
from backend.studio.curating.assistance import Assistant, Changed, Marking, Pairing, Question, Search
from backend.studio.curating.curator import describe
from backend.studio.curating.desk import Desk, Work
from backend.web.curate import checking
from backend.web.curate.sessions import Sessions, SignIn
from backend.web.dashboard.pages import ID, PROJECT
from backend.web.protocol import json_body

NAME = "curate"
_PAGE = f"{PROJECT}/curate"
_TASK = f"{_PAGE}/tasks/<{ID}:task>"
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_QUESTIONS: dict[str, tuple[type[Question], Callable[[Assistant, Any], dict[str, Any]]]] = {
    "marks": (Marking, Assistant.mark),
    "labels": (Changed, Assistant.relabel),
    "terms": (Changed, Assistant.name_terms),
    "concepts": (Search, Assistant.offer),
    "pairs": (Pairing, lambda assistant, asked: {"ranking": assistant.rank(asked.mentions, asked.only)}),
}


def routes(suggester: SuggestionService) -> Blueprint:
    blueprint = Blueprint(
        NAME, __name__, template_folder="templates", static_folder="static", static_url_path="/curate"
    )
    settings, sessions = suggester.store.settings, Sessions(suggester.store)

    def desk(id: int) -> Desk:
        return Desk(suggester, sessions.curator(id))

    @blueprint.get(_PAGE, strict_slashes=False, defaults={"script": "main.js"})
    @blueprint.get(checking.PAGE, strict_slashes=False, defaults={"script": "check.js"}, endpoint="check")
    def page(id: int, script: str) -> Response:
        """It is shown to anybody, and so holds nothing of the project."""
        studio = settings.label_studio_browser_url or settings.label_studio_url
        html = render_template("curate.html", id=id, script=script, studio=studio)
        return Response(html, headers={"Content-Security-Policy": _POLICY})

    @blueprint.post(f"{_PAGE}/session")
    @blueprint.post(f"{checking.PAGE}/session")
    def sign_in(id: int) -> Response:
        return sessions.open(id, json_body(SignIn).token)

    @blueprint.delete(f"{_PAGE}/session")
    @blueprint.delete(f"{checking.PAGE}/session")
    def sign_out(id: int) -> Response:
        return sessions.close()

    @blueprint.get(f"{_PAGE}/project")
    @blueprint.get(f"{checking.PAGE}/project")
    def project(id: int) -> dict[str, Any]:
        own = Desk(suggester, sessions.curator(id, afresh=True))
        return describe(own.project, own.curator)

    @blueprint.post(f"{_PAGE}/next")
    def next_task(id: int) -> dict[str, Any]:
        with sessions.studio() as studio:
            return {"task": desk(id).open_next(studio)}

    @blueprint.get(f"{_PAGE}/recent")
    def recent(id: int) -> dict[str, Any]:
        with sessions.studio() as studio:
            return {"tasks": desk(id).recent(studio)}

    @blueprint.get(_TASK)
    def open_task(id: int, task: int) -> dict[str, Any]:
        with sessions.studio() as studio:
            return {"task": desk(id).open(studio, task)}

    @blueprint.post(f"{_TASK}/annotation")
    def save(id: int, task: int) -> dict[str, Any]:
        with sessions.studio() as studio:
            desk(id).save(studio, task, json_body(Work))
        return {"saved": True}

    @blueprint.post(f"{_TASK}/<any({', '.join(_QUESTIONS)}):question>")
    def assist(id: int, task: int, question: str) -> dict[str, Any]:
        own, (kind, answer) = desk(id), _QUESTIONS[question]
        asked = json_body(kind)
        return answer(own.assistant(task, asked.digest), asked)

    checking.add_routes(blueprint, suggester.store, sessions)

    @blueprint.errorhandler(writer.Conflict)
    def conflict(error: writer.Conflict) -> tuple[Response, int]:
        return jsonify(error=str(error)), 409

    @blueprint.after_request
    def keep_private(response: Response) -> Response:
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return blueprint
