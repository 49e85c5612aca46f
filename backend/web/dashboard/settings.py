"""The page of a project's settings, with the buttons that mend its connection to Label Studio."""

from collections import Counter
from collections.abc import Mapping

from flask import Blueprint, Response, request
from werkzeug.wrappers import Response as BareResponse

from backend.domain.projects import Project
from backend.loop.mention_index import reading_index
from backend.loop.projects import configure, request_sync
from backend.loop.versions.lineage import model_labels
from backend.loop.versions.models import serving_settings
from backend.store import annotations, mention_index
from backend.studio.api import Studio
from backend.studio.setup import connect
from backend.studio.sync import restores
from backend.web.dashboard.pages import PROJECT, after_change, find_project, render
from backend.web.dashboard.report_cache import ReportCache
from corpora.errors import UserError

# The settings that the form has one field for, with the field's name on the page.
_FIELDS = {
    "blind": "Blind tasks",
    "threshold": "Least score",
    "relations": "Relations",
    "strategy": "Order of tasks",
    "queue": "Queue",
    "cut_at": "Cut articles at",
    "retrain_after": "Retrain after",
    "schedule": "Schedule",
    "gold_rule": "Where curators differ",
}


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    @blueprint.get(f"{PROJECT}/settings")
    def settings(id: int) -> Response:
        return page(find_project(store, id))

    @blueprint.post(f"{PROJECT}/settings")
    def save_settings(id: int) -> BareResponse:
        project = find_project(store, id)
        try:
            if changes := _changes(request.form):
                configure(store, project, changes)
        except UserError as error:
            problem = str(error)
            for name, words in _FIELDS.items():
                problem = problem.replace(f"Setting {name!r}", words)
            return page(project, f"{problem} Nothing was changed.")
        return after_change("settings", "saved", id=id)

    @blueprint.post(f"{PROJECT}/settings/<any(sync, repair, keep, drop):mending>")
    def mend_connection(id: int, mending: str) -> BareResponse:
        project = find_project(store, id)
        try:
            if mending == "repair":
                with report_cache.errand(), Studio(store.settings) as studio:
                    connect.connect(
                        store, studio, connect.plan(store, studio, studio.same_project(project).id), {}
                    )
            elif mending != "sync":
                (restores.keep_lost if mending == "keep" else restores.drop_lost)(store, project)
        except UserError as error:
            return page(project, str(error))
        request_sync(store, project)
        return after_change("settings", mending, id=id)

    def page(project: Project, problem: str | None = None) -> Response:
        with reading_index(store, project) as session:
            serving = serving_settings(session, project)
            stray = mention_index.tasks_by_label(session, project.id, besides=project.label_names)
            known, lost = model_labels(session, serving.version), annotations.lost(session, project.id)
        return render(
            "settings.html",
            code=422 if problem else 200,
            project=project,
            problem=problem,
            fields=_FIELDS,
            heads=serving.heads,
            known=known,
            former=sorted(
                {
                    *stray,
                    *(old for old, new in project.settings.renames.items() if new in project.label_names),
                }
            ),
            lost=Counter(state.lost for state in lost),
            has_token=store.settings.label_studio_token is not None,
        )


def _changes(form: Mapping[str, str]) -> dict[str, object]:
    """Only what the lead has changed, so that an old page undoes nothing and defaults stay defaults."""
    changed = {name: value for name, value in form.items() if form.get(f"was:{name}", value) != value}
    changes: dict[str, object] = {name: changed[name] for name in _FIELDS if name in changed}
    for setting in ("label_map", "renames"):
        prefix = f"{setting}:"
        if pairs := {
            name.removeprefix(prefix): to for name, to in changed.items() if name.startswith(prefix)
        }:
            changes[setting] = pairs
    return changes
