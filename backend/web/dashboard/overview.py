"""The list of projects, a project's progress, and the box to try the model."""

from contextlib import suppress

from flask import Blueprint, Response, request

from backend.loop.versions.starters import present_name
from backend.reports.models.trials import LONGEST_TRIAL, try_text
from backend.reports.models.versions import list_versions
from backend.reports.progress.completion import completion
from backend.reports.progress.curve import learning_curve
from backend.reports.progress.outcomes import progress
from backend.reports.progress.screening import screened
from backend.reports.status import project_status, status
from backend.store import projects
from backend.web.dashboard.pages import PROJECT, find_project, paged, reloading, render
from backend.web.dashboard.report_cache import NotReady, ReportCache
from corpora.errors import UserError

_ROWS = 12


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    @blueprint.get("/")
    def home() -> Response:
        with store.read() as session:
            page = paged(projects.all_projects(session)[::-1], size=_ROWS)
        cards = [
            (project_status(store, p), completion(store, p), learning_curve(store, p)) for p in page.items
        ]
        return render(
            "overview/home.html",
            page=page,
            cards=cards,
            warnings=status(store).warnings,
            public_url=store.settings.public_url,
        )

    @blueprint.get(PROJECT)
    def overview(id: int) -> Response:
        project = find_project(store, id)
        report = screening = None
        state, done = project_status(store, project), completion(store, project)
        with suppress(NotReady):  # The rest of the page need not wait for a large project to be counted.
            report = report_cache.report(
                project, "progress", lambda: progress(store, report_cache.snapshot(project))
            )
            if project.schema.screening:
                screening = report_cache.report(
                    project,
                    "screening",
                    lambda: screened(report_cache.snapshot(project), done),
                    also=(done, project.schema.screening),
                )
        by_model = report.value.by["model"] if report else {}
        listed = {v.version for v in list_versions(store, project)}
        page = render(
            "overview/overview.html",
            project=project,
            status=state,
            warnings=(*state.warnings, *status(store).warnings),
            completion=done,
            screened=screening and screening.value,
            progress=report and report.value,
            versions=paged(list(by_model.items())[::-1], size=_ROWS, parameter="versions"),
            listed={name for name in by_model if present_name(name) in listed},
            outdated=report and report.outdated,
            curve=learning_curve(store, project),
        )
        return page if report and (screening or not project.schema.screening) else reloading(page)

    @blueprint.route("/try", methods=["GET", "POST"])
    @blueprint.route(f"{PROJECT}/try", methods=["GET", "POST"])
    def trial(id: int | None = None) -> Response:
        project = None if id is None else find_project(store, id)
        # A browser sends every line break in a text area as CR LF.
        text = request.form.get("text", "").replace("\r\n", "\n")
        found, problem = None, None
        if request.method == "POST":
            try:
                with report_cache.errand():
                    found = try_text(report_cache.suggester, project, text)
            except UserError as error:
                problem = str(error)
        values = {"text": text, "trial": found, "problem": problem, "longest": LONGEST_TRIAL}
        return render("models/trial.html", code=422 if problem else 200, project=project, **values)
