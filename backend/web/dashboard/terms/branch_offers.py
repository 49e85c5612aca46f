"""The notices that offer a label a branch of MeSH, and their buttons."""

from flask import Blueprint, request
from werkzeug.wrappers import Response as BareResponse

from backend.loop.vocabularies.branch_offers import answer_offer, branch_offers
from backend.web.dashboard.pages import PROJECT, after_change, find_project
from backend.web.dashboard.report_cache import ReportCache


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store
    blueprint.add_app_template_global(lambda project: branch_offers(store, project), "branch_offers")

    @blueprint.post(f"{PROJECT}/terms/branch")
    def answer_branch(id: int) -> BareResponse:
        form, taken = request.form, "take" in request.form
        answer_offer(
            store, find_project(store, id), form.get("label", ""), form.get("branch", ""), taken=taken
        )
        back = "terms" if form.get("back") == "terms" else "overview"
        return after_change(back, "branch-taken" if taken else "branch-declined", id=id)
