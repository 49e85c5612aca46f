"""The page on which the lead accepts or rejects phrases that are like a label's terms."""

import re

from flask import Blueprint, Response, request
from werkzeug.wrappers import Response as BareResponse

from backend.domain.projects import Project
from backend.loop.memory import phrases
from backend.reports.similar_phrases import MOST_SEEDS, similar_phrases
from backend.web.dashboard.pages import PROJECT, after_change, find_project, paged, render
from backend.web.dashboard.report_cache import ReportCache
from corpora.errors import UserError

_ROWS = 20
_MOST_LISTED = 400
# The comma of "1,25-dihydroxyvitamin D" parts nothing.
_BETWEEN_SEEDS = re.compile(r";|,(?!\d)|(?<!\d),")
# It is the dashboard's only page with a script.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; form-action 'self'; "
    "frame-ancestors 'none'"
)


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    @blueprint.get(f"{PROJECT}/terms/suggest")
    def suggest_terms(id: int) -> Response:
        return page(find_project(store, id))

    @blueprint.post(f"{PROJECT}/terms/suggest")
    def answer_phrases(id: int) -> BareResponse:
        project, label, seeds = find_project(store, id), request.args.get("label"), _seeds()
        accepted, rejected = _answered("accept"), _answered("reject")
        try:
            if restored := request.form.getlist("restore"):
                phrases.restore(store, project, label, restored)
            phrases.reject(store, project, label, rejected)
            phrases.accept(store, project, label, accepted)
        except UserError as error:
            return page(project, str(error))
        # Typed seeds take the place of the label's terms, so what is accepted has to join them.
        grown = [seed for seed in dict.fromkeys((*seeds, *accepted)) if seeds and seed not in rejected]
        done = "phrase-restored" if restored else "phrases-answered" if accepted or rejected else ""
        return after_change("suggest_terms", done, id=id, label=label, seeds=", ".join(grown[:MOST_SEEDS]))

    def page(project: Project, problem: str | None = None) -> Response:
        found = None
        try:
            with report_cache.errand():
                found = similar_phrases(store, project, request.args.get("label"), _seeds(), _MOST_LISTED)
        except UserError as error:
            problem = problem or str(error)
        response = render(
            "terms/suggest.html",
            code=422 if problem else 200,
            project=project,
            problem=problem,
            found=found,
            page=paged(found.phrases if found else (), size=_ROWS),
        )
        response.headers["Content-Security-Policy"] = _POLICY
        return response


def _seeds() -> list[str]:
    return [seed.strip() for seed in _BETWEEN_SEEDS.split(request.args.get("seeds", "")) if seed.strip()]


def _answered(answer: str) -> list[str]:
    fields = request.form.items()
    return [
        name.removeprefix("phrase:")
        for name, given in fields
        if name.startswith("phrase:") and given == answer
    ]
