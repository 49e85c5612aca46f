"""The pages of a project's model versions, and the buttons that train, promote and roll back."""

from flask import Blueprint, Response, request
from werkzeug.exceptions import Conflict
from werkzeug.wrappers import Response as BareResponse

from backend.domain.learning.versions import NO_MODEL
from backend.loop.projects import request_training
from backend.loop.training.due import refusal
from backend.loop.versions import lifecycle
from backend.loop.versions.starters import present_name
from backend.reports.models.comparison import MOST_COMPARED, compare_versions
from backend.reports.models.versions import card_of, find_version, list_versions, predecessor, rollback_target
from backend.reports.status import project_status
from backend.store import leases
from backend.store.training import runs
from backend.web.dashboard.pages import PROJECT, after_change, find_project, or_not_found, paged, render
from backend.web.dashboard.report_cache import NotReady, ReportCache
from corpora.errors import UserError

_ROWS = 20
_RELOAD_SECONDS = 10


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    @blueprint.get(f"{PROJECT}/models")
    def models(id: int) -> Response:
        project = find_project(store, id)
        with store.read() as session:
            history, workers = runs.history(session, project.id), leases.count_workers(session)
        status, every = project_status(store, project), list_versions(store, project)
        versions = paged(every[::-1], size=_ROWS)
        response = render(
            "models/models.html",
            project=project,
            status=status,
            workers=workers,
            refusal=refusal(project),
            versions=versions,
            promoted={d.version for version in every for d in version.decisions if d.action == "promoted"},
            runs=paged(history, size=_ROWS // 2, parameter="runs"),
            earlier=rollback_target(store, project),
        )
        if status.training or (workers and project.training_requested_at):
            response.headers["Refresh"] = f"{_RELOAD_SECONDS}; url={versions.url(versions.number)}"
        return response

    @blueprint.get(f"{PROJECT}/models/<name>")
    def model(id: int, name: str) -> Response:
        project = find_project(store, id)
        with or_not_found():
            version = find_version(store, project, name)
        name, against = version.version, predecessor(version)
        values: dict[str, object] = {"version": version, "against": against, "most": MOST_COMPARED}
        values["listed"] = [other.version for other in list_versions(store, project)]
        try:
            values["card"] = card_of(store, version)
            if against and against != NO_MODEL:
                report = report_cache.report(
                    project,
                    f"comparison of {name}",
                    lambda: compare_versions(
                        report_cache.suggester.models, report_cache.snapshot(project), name, against
                    ),
                    slow=True,
                )
                values |= {
                    "comparison": report.value,
                    "outdated": report.outdated,
                    "right": paged(report.value.now_right, size=_ROWS, parameter="right"),
                    "wrong": paged(report.value.now_wrong, size=_ROWS, parameter="wrong"),
                }
        except UserError as error:
            values["obstacle"] = str(error)
        except NotReady:
            response = render("models/model.html", code=202, project=project, pending=True, **values)
            response.headers["Refresh"] = "2"
            return response
        return render("models/model.html", code=200, project=project, **values)

    @blueprint.post(f"{PROJECT}/train")
    def train(id: int) -> BareResponse:
        project = find_project(store, id)
        if reason := refusal(project):
            raise Conflict(reason)
        request_training(store, project)
        return after_change("models", "training", id=id)

    @blueprint.post(f"{PROJECT}/models/<name>/promote")
    def promote(id: int, name: str) -> BareResponse:
        project = find_project(store, id)
        with or_not_found():
            version = find_version(store, project, name)
        if version.state != "serving":
            lifecycle.promote(store, project, name)
        return after_change("models", "promoted", id=id)

    @blueprint.post(f"{PROJECT}/rollback")
    def roll_back(id: int) -> BareResponse:
        project = find_project(store, id)
        # A second click, or a page from before the last training, must not go back further than it says.
        if present_name(request.form.get("to", "")) != rollback_target(store, project):
            raise Conflict(
                "The serving model has changed since that page was shown. Nothing was rolled back."
            )
        lifecycle.roll_back(store, project)
        return after_change("models", "rolled-back", id=id)
