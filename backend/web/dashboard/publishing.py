"""The page that describes a project's corpus, and its download."""

from functools import partial

from flask import Blueprint, Response, request

from backend.domain.clock import now
from backend.domain.projects import Project
from backend.reports.coverage import missing_work
from backend.reports.publishing.bundle import write_bundle
from backend.reports.publishing.datasheet import Datasheet, datasheet
from backend.reports.publishing.datasheet_text import sections
from backend.reports.publishing.export import Export
from backend.reports.publishing.selection import INCLUDABLE, Selection
from backend.reports.quality.disagreements import RULES
from backend.store import revisions
from backend.store.review import dismissals
from backend.web.dashboard.downloads import download
from backend.web.dashboard.pages import PROJECT, find_project, render
from backend.web.dashboard.report_cache import ReportCache
from corpora.errors import UserError
from corpora.formats import WRITABLE, format_name


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    def page(project: Project, problem: str | None = None) -> Response:
        def make() -> tuple[Datasheet, list[str]]:
            export = Export(store, project)
            return datasheet(export, list(export.tasks())), export.doubts()

        with store.read() as session:
            counts, dismissed = revisions.counts(session, project.id), dismissals.every(session, project.id)
        report = report_cache.report(
            project, "datasheet", make, also=(project.synced_at, frozenset(dismissed))
        )
        sheet, doubts = report.value
        return render(
            "publish.html",
            code=422 if problem else 200,
            project=project,
            sheet=sheet,
            sections=sections(sheet),
            formats=WRITABLE,
            rules=RULES,
            includable={kind: counts[kind] for kind in INCLUDABLE},
            warnings=[*missing_work(store, project), *doubts],
            today=f"{now().astimezone():%Y-%m-%d}",
            problem=problem,
            outdated=report.outdated,
        )

    @blueprint.get(f"{PROJECT}/publish")
    def publish(id: int) -> Response:
        return page(find_project(store, id))

    @blueprint.get(f"{PROJECT}/export")
    def export(id: int) -> Response:
        project, asked = find_project(store, id), request.args
        day, time = (asked.get(name, "").strip() for name in ("as_of", "at"))
        try:
            if time and not day:
                raise UserError("Give a date to go with that time, or leave both empty for the present.")
            selection = Selection.typed(
                include=asked.getlist("include"),
                rule=asked.get("rule"),
                splits=asked.get("splits", "").strip(),
                as_of=f"{day} {time}",
                provenance="provenance" in asked,
                as_submitted="as_submitted" in asked,
            )
            exported = Export(store, project, selection, format_name(asked.get("to", "jsonl"), writing=True))
            with report_cache.errand():
                return download(partial(write_bundle, exported, with_datasheet="datasheet" in asked))
        except UserError as error:
            return page(project, str(error))
