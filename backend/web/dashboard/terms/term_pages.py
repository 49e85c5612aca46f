"""The pages of a project's term memory."""

from collections import Counter

from flask import Blueprint, Response, request
from werkzeug.wrappers import Response as BareResponse

from backend.domain.projects import Project
from backend.loop.memory import rulings
from backend.loop.memory.patterns import pinned_patterns
from backend.reports.known_terms import STATES, find_term, in_detail, list_terms, select_terms, votes_on
from backend.web.dashboard.pages import PROJECT, after_change, find_project, or_not_found, paged, render
from backend.web.dashboard.report_cache import ReportCache
from backend.web.dashboard.terms import branch_offers, patterns, similar_phrases
from corpora.errors import UserError

_FILTERS = ("state", "label", "search")
_MADE = {"pinned": rulings.pin, "blocked": rulings.block}
_ON_VOTES = {"forgotten": rulings.forget, "remembered": rulings.restore}


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store
    for section in (patterns, similar_phrases, branch_offers):
        section.add_routes(blueprint, report_cache)

    @blueprint.get(f"{PROJECT}/terms")
    def terms(id: int) -> Response:
        return listing(find_project(store, id))

    @blueprint.get(f"{PROJECT}/term")
    def term(id: int) -> Response:
        project = find_project(store, id)
        return one_term(project, request.args.get("key", ""), request.args.get("label"))

    @blueprint.post(f"{PROJECT}/terms")
    def rule(id: int) -> BareResponse:
        project, form = find_project(store, id), request.form
        done, typed, label = form.get("ruling", ""), form.get("key", ""), form.get("label") or None
        concept = form.get("concept", "").strip()
        try:
            if done in _MADE:
                ruled = _MADE[done](store, project, typed, label, concept, "match_case" in form)
            elif done == "lifted":
                ruled = rulings.lift(store, project, typed, label, concept)
            elif done in _ON_VOTES:
                ruled = _ON_VOTES[done](store, project, typed, label)
            else:
                raise UserError("Choose what to do with the term.")
        except UserError as error:
            if "from_term" in form:
                return one_term(project, typed, label, str(error))
            return listing(project, str(error))
        if concept and done != "pinned":
            done = f"concept-{done}"
        elif done in _MADE and ruled[0].spelling:
            done += "-as-written"
        if "from_term" in form:
            return after_change("term", done, id=id, key=ruled[0].key, label=ruled[0].label)
        if "new" in form:
            return after_change("terms", done, id=id, search=ruled[0].text)
        kept = {name: value for name in (*_FILTERS, "page") if (value := request.args.get(name))}
        return after_change("terms", done, id=id, **kept)

    def listing(project: Project, problem: str | None = None) -> Response:
        report = report_cache.report(project, "terms", lambda: list_terms(store, project))
        filters = {name: request.args.get(name, "") for name in _FILTERS}
        counts = Counter(term.state for term in report.value)
        return render(
            "terms/terms.html",
            code=422 if problem else 200,
            project=project,
            problem=problem,
            page=paged(select_terms(report.value, **filters)),
            filters=filters,
            patterns=pinned_patterns(store, project),
            counts={state: counts[state] for state in STATES},
            outdated=report.outdated,
        )

    def one_term(project: Project, typed: str, label: str | None, problem: str | None = None) -> Response:
        with or_not_found():
            known = find_term(store, project, typed, label)
        page = paged(votes_on(store, project, known))
        return render(
            "terms/term.html",
            code=422 if problem else 200,
            project=project,
            problem=problem,
            term=known,
            page=page,
            votes=in_detail(store, project, known, page.items),
        )
