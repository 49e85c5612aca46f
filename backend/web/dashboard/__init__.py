"""The pages for the person who runs a project."""

from flask import Blueprint

from backend.loop.serving import Suggester
from backend.web.dashboard import models, overview, publishing, review, terms, wording
from backend.web.dashboard.desk import Desk, NotReady
from backend.web.dashboard.pages import waiting

NAME = "dashboard"


def routes(suggester: Suggester) -> Blueprint:
    blueprint = Blueprint(NAME, __name__, template_folder="templates", static_folder="static")
    desk = Desk(suggester)
    for section in (overview, models, terms, review, publishing):
        section.add_routes(blueprint, desk)
    wording.add_filters(blueprint, suggester.store.settings)
    blueprint.register_error_handler(NotReady, waiting)
    return blueprint
