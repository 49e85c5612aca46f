"""The pages of a project's term memory."""

from collections import Counter

from flask import Blueprint, Response, request
from werkzeug.exceptions import BadRequest
from werkzeug.wrappers import Response as BareResponse

from backend.domain.terms import Ruling
from backend.loop.memory.teaching import rule_on_term
from backend.reports.terms import STATES, find_term, list_terms, quote, select_terms, witnesses
from backend.web.dashboard.pages import PROJECT, after_change, find_project, or_not_found, paged, render
from backend.web.dashboard.report_cache import ReportCache

_RULINGS: dict[str, Ruling | None] = {"pinned": "pinned", "forgotten": "forgotten", "reset": None}
_FILTERS = ("state", "label", "search")


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    @blueprint.get(f"{PROJECT}/terms")
    def terms(id: int) -> Response:
        project = find_project(store, id)
        report = report_cache.report(project, "terms", lambda: list_terms(store, project))
        filters = {name: request.args.get(name, "") for name in _FILTERS}
        counts = Counter(term.state for term in report.value)
        return render(
            "terms.html",
            project=project,
            page=paged(select_terms(report.value, **filters)),
            filters=filters,
            counts={state: counts[state] for state in STATES},
            outdated=report.outdated,
        )

    @blueprint.get(f"{PROJECT}/term")
    def term(id: int) -> Response:
        project = find_project(store, id)
        with or_not_found():
            known = find_term(store, project, request.args.get("key", ""), request.args.get("label"))
        page = paged(witnesses(store, project, known))
        return render(
            "term.html",
            project=project,
            term=known,
            page=page,
            quoted=quote(store, project, known, page.items),
        )

    @blueprint.post(f"{PROJECT}/terms")
    def rule(id: int) -> BareResponse:
        project, form = find_project(store, id), request.form
        if form.get("ruling") not in _RULINGS:
            raise BadRequest("A term can be pinned, forgotten or reset.")
        known = find_term(store, project, form.get("key", ""), form.get("label"))
        rule_on_term(store, project, known.key, known.label, _RULINGS[form["ruling"]])
        if "from_term" in form:
            return after_change("term", form["ruling"], id=id, key=known.key, label=known.label)
        kept = {name: value for name in (*_FILTERS, "page") if (value := request.args.get(name))}
        return after_change("terms", form["ruling"], id=id, **kept)
