"""The page on which a pattern is tried and pinned."""

from flask import Blueprint, Response, request
from werkzeug.wrappers import Response as BareResponse

from backend.domain.mends import Rule
from backend.domain.projects import Project
from backend.loop.memory.patterns import pattern_rule, pin_pattern, pinned_patterns
from backend.loop.mending import orders
from backend.reports.pattern_matches import PatternMatches, pattern_matches
from backend.web.dashboard.pages import PROJECT, after_change, find_project, paged, render
from backend.web.dashboard.report_cache import ReportCache
from corpora.errors import UserError


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    @blueprint.route(f"{PROJECT}/terms/pattern", methods=["GET", "POST"])
    def pattern(id: int) -> BareResponse:
        """The address holds the pattern, so the one that is pinned is the one whose matches were shown."""
        project = find_project(store, id)
        try:
            if (rule := _asked(project)) is None:
                return render("terms/pattern.html", project=project, typed=request.args)
            with report_cache.errand():
                matches = pattern_matches(store, project, rule)
            if request.method == "POST":
                pin_pattern(store, project, rule)
                return after_change("terms", "pattern-pinned", id=id)
            return preview(project, rule, matches)
        except UserError as error:
            return render(
                "terms/pattern.html", code=422, project=project, typed=request.args, problem=str(error)
            )

    @blueprint.post(f"{PROJECT}/terms/pattern/lift")
    def lift_pattern(id: int) -> BareResponse:
        orders.lift(store, find_project(store, id), request.form.getlist("guideline", type=int))
        return after_change("terms", "guideline-lifted", id=id)

    def preview(project: Project, rule: Rule, matches: PatternMatches) -> Response:
        return render(
            "terms/pattern.html",
            project=project,
            typed=request.args,
            rule=rule,
            matches=matches,
            page=paged(matches.wordings),
            is_pinned=rule in (one.rule for one in pinned_patterns(store, project)),
        )


def _asked(project: Project) -> Rule | None:
    typed = request.args.get("pattern")
    return (
        pattern_rule(project, typed, request.args.get("label"), "match_case" in request.args)
        if typed
        else None
    )
