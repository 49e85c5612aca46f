"""The page of likely mistakes in finished work, and its buttons for mending them and for false alarms."""

from collections import Counter
from typing import Any

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug.wrappers import Response as BareResponse

from backend.domain.projects import Project
from backend.jobs.mending import check_reach, run_if_small
from backend.loop.gold.dismissing import dismiss
from backend.loop.mending import orders
from backend.loop.mending.planning import Scope, preview
from backend.loop.versions.lineage import serving_version
from backend.reports import mends
from backend.reports.audit import KINDS, Audit, audit, by_dismissal, kind_name
from backend.web.dashboard.pages import PROJECT, after_change, find_project, or_not_found, paged, render
from backend.web.dashboard.report_cache import Report, ReportCache
from corpora.errors import UserError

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
            alike=Counter(finding.remedy for finding in parts[False].findings),
            most=MOST_READ,
            read=request.args.get("read"),
            outdated=report.outdated,
        )

    @blueprint.post(f"{PROJECT}/audit")
    def act_on_finding(id: int) -> BareResponse:
        """The browser carries the button's anchor through the redirect, so the list keeps its place."""
        project = find_project(store, id)
        action = next((name for name in ("mend", "mend_all", "restore") if name in request.form), "dismiss")
        found = audited(project).value
        with or_not_found():
            finding = found.named(request.form.get(action, ""))
        back: dict[str, Any] = {name: request.args.get(name) for name in ("kind", "show", "page", "read")}
        if action in ("dismiss", "restore"):
            dismiss(store, project, finding.task_id, finding.place, undo=action == "restore")
            return after_change("audit", "restored" if action == "restore" else "dismissed", id=id, **back)
        if finding.cure is None:
            raise UserError("That finding has no clear cure. Mend it in Label Studio.")
        alike = (f for f in by_dismissal(store, project, found)[False].findings if f.remedy == finding.remedy)
        lines = {(f.task_id, f.start, f.end) for f in (alike if action == "mend_all" else [finding])}
        mend = preview(store, project, finding.cure, Scope(only=lines))
        if action == "mend" and mend.figures["mentions"]:
            check_reach(store, project)
            orders.confirm(store, project, mend)
            run_if_small(store, project)
            if (done := mends.report(store, mend)).mend.state == "done" and not done.left:
                return after_change("audit", "mended", id=id, **back)
        return redirect(url_for(".mend", id=id, key=mend.id, row=request.args.get("row", 1), **back), 303)
