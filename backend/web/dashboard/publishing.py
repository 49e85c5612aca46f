"""The page that describes a project's corpus, and its download."""

from contextlib import ExitStack
from tempfile import TemporaryFile

from flask import Blueprint, Response, request, send_file

from backend.domain.projects import Project
from backend.reports.publishing.bundle import Packing, write_bundle
from backend.reports.publishing.datasheet import Datasheet, datasheet, sections
from backend.reports.publishing.export import INCLUDABLE, Export, Selection
from backend.reports.quality.disagreements import RULES
from backend.reports.status import missing_work
from backend.store import revisions
from backend.web.dashboard.pages import PROJECT, find_project, render
from backend.web.dashboard.report_cache import ReportCache
from corpora.errors import UserError
from corpora.formats import WRITABLE


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    def page(project: Project, problem: str | None = None) -> Response:
        def make() -> Datasheet:
            export = Export(store, project)
            return datasheet(export, list(export.works()))

        report = report_cache.report(project, "datasheet", make)
        with store.read() as session:
            counts = revisions.counts(session, project.id)
        return render(
            "publish.html",
            code=422 if problem else 200,
            project=project,
            sheet=report.value,
            sections=sections(report.value),
            formats=WRITABLE,
            rules=RULES,
            includable={kind: counts[kind] for kind in INCLUDABLE},
            warnings=missing_work(store, project),
            problem=problem,
            outdated=report.outdated,
        )

    @blueprint.get(f"{PROJECT}/publish")
    def publish(id: int) -> Response:
        return page(find_project(store, id))

    @blueprint.get(f"{PROJECT}/export")
    def export(id: int) -> Response:
        project, asked = find_project(store, id), request.args
        try:
            selection = Selection.typed(
                include=asked.getlist("include"),
                rule=asked.get("rule"),
                splits=asked.get("splits", "").strip(),
                as_of=asked.get("as_of"),
                provenance="provenance" in asked,
            )
            packing = Packing(asked.get("to", "jsonl"), "datasheet" in asked)
            with report_cache.errand(), ExitStack() as unless_sent:
                file = unless_sent.enter_context(TemporaryFile())
                name = write_bundle(Export(store, project, selection), packing, file)
                unless_sent.pop_all()
        except UserError as error:
            return page(project, str(error))
        size = file.tell()
        file.seek(0)
        response = send_file(file, "application/octet-stream", as_attachment=True, download_name=name)
        response.content_length = size
        response.headers["Cache-Control"] = "no-store"
        return response
