"""The page of likely mistakes in finished work, and its button for false alarms."""

from collections import Counter

from flask import Blueprint, Response, request
from werkzeug.wrappers import Response as BareResponse

from backend.domain.projects import Project
from backend.loop.gold.dismissing import dismiss
from backend.loop.versions.lineage import serving_version
from backend.reports.audit import KINDS, Audit, audit, by_dismissal, kind_name
from backend.web.dashboard.pages import PROJECT, after_change, find_project, or_not_found, paged, render
from backend.web.dashboard.report_cache import Report, ReportCache

MOST_READ = 1000


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    def audited(project: Project) -> Report[Audit]:
        most = None if request.args.get("read") == "all" else MOST_READ

        def make() -> Audit:
            snapshot, reader = report_cache.snapshot(project), report_cache.second_opinion(project)
            return audit(store, snapshot, reader, most_read=most)

        with store.read() as session:
            version = serving_version(session, project)
        return report_cache.report(project, f"audit of {most}", make, also=version, slow=True)

    @blueprint.get(f"{PROJECT}/audit", endpoint="audit")
    def show_audit(id: int) -> Response:
        project, kind = find_project(store, id), kind_name(request.args.get("kind", ""))
        report, dismissed = audited(project), request.args.get("show") == "dismissed"
        parts = by_dismissal(store, project, report.value)
        counts = Counter(found for finding in parts[False].findings for found in finding.kinds)
        return render(
            "audit.html",
            project=project,
            audit=report.value,
            page=paged(parts[dismissed].only(kind).findings),
            kind=kind,
            dismissed=dismissed,
            totals={name: len(part.findings) for name, part in parts.items()},
            counts={name: counts[name] for name in KINDS},
            most=MOST_READ,
            read=request.args.get("read"),
            outdated=report.outdated,
        )

    @blueprint.post(f"{PROJECT}/audit")
    def dismiss_finding(id: int) -> BareResponse:
        project, undo = find_project(store, id), "restore" in request.form
        found = audited(project).value
        with or_not_found():
            finding = found.named(request.form.get("restore" if undo else "dismiss", ""))
        dismiss(store, project, finding.task_id, finding.place, undo=undo)
        back = {name: value for name in ("kind", "show", "page", "read") if (value := request.args.get(name))}
        return after_change("audit", "restored" if undo else "dismissed", id=id, **back)
