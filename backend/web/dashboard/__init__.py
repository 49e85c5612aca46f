"""The pages for the person who runs a project."""

from flask import Blueprint

from backend.loop.suggesters.serving import SuggestionService
from backend.web.dashboard import facts, models, overview, pool, publishing, settings, wording
from backend.web.dashboard.checking import audit, concordance, mends, review
from backend.web.dashboard.pages import waiting
from backend.web.dashboard.report_cache import NotReady, ReportCache
from backend.web.dashboard.terms import term_pages

NAME = "dashboard"


def routes(suggester: SuggestionService) -> Blueprint:
    blueprint = Blueprint(NAME, __name__, template_folder="templates", static_folder="static")
    report_cache = ReportCache(suggester)
    for section in (
        overview,
        pool,
        facts,
        models,
        term_pages,
        concordance,
        mends,
        review,
        audit,
        publishing,
        settings,
    ):
        section.add_routes(blueprint, report_cache)
    wording.add_filters(blueprint, suggester.store.settings)
    blueprint.register_error_handler(NotReady, waiting)
    return blueprint
