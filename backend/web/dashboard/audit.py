"""The page of likely mistakes in finished work."""

from collections import Counter

from flask import Blueprint, Response, request

from backend.loop.versions.models import serving_version
from backend.reports.audit import KINDS, audit, kind_name
from backend.web.dashboard.pages import PROJECT, find_project, paged, render
from backend.web.dashboard.report_cache import ReportCache

MOST_READ = 1000


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    @blueprint.get(f"{PROJECT}/audit", endpoint="audit")
    def show_audit(id: int) -> Response:
        project, kind = find_project(store, id), kind_name(request.args.get("kind", ""))
        with store.read() as session:
            version = serving_version(session, project)
        report = report_cache.report(
            project,
            "audit",
            lambda: audit(
                store, report_cache.snapshot(project), report_cache.reader(project), most_read=MOST_READ
            ),
            also=version,
            slow=True,
        )
        counts = Counter(found for finding in report.value.findings for found in finding.kinds)
        return render(
            "audit.html",
            project=project,
            audit=report.value,
            page=paged(report.value.only(kind).findings),
            kind=kind,
            counts={name: counts[name] for name in KINDS},
            most=MOST_READ,
            outdated=report.outdated,
        )
