"""The pages of a mend, from its preview to its undoing, and of the guidelines."""

from typing import Any

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug.exceptions import NotFound
from werkzeug.wrappers import Response as BareResponse

from backend.domain.mends import Mend
from backend.domain.projects import Project
from backend.jobs import mending
from backend.loop.mending import orders
from backend.reports.mends import changed_lines, list_guidelines, list_mends, report
from backend.store import Store, leases
from backend.store.mending import mends
from backend.web.dashboard.pages import (
    PAGE_SIZE,
    PROJECT,
    after_change,
    find_project,
    paged,
    reloading,
    render,
)
from backend.web.dashboard.report_cache import ReportCache
from corpora.errors import UserError

_MEND = f"{PROJECT}/mends/<int(max={2**31 - 1}):key>"


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    @blueprint.get(f"{PROJECT}/guidelines")
    def guidelines(id: int) -> Response:
        project = find_project(store, id)
        return render(
            "mending/guidelines.html",
            project=project,
            guidelines=paged(list_guidelines(store, project)[::-1]),
            mends=paged(list_mends(store, project)[::-1], parameter="mends"),
        )

    @blueprint.post(f"{PROJECT}/guidelines")
    def lift_guideline(id: int) -> BareResponse:
        orders.lift(store, find_project(store, id), request.form.getlist("guideline", type=int))
        return after_change("guidelines", "guideline-lifted", id=id)

    @blueprint.get(_MEND)
    def mend(id: int, key: int) -> Response:
        project = find_project(store, id)
        return _page(store, project, _found(store, project, key))

    @blueprint.post(_MEND)
    def order_mend(id: int, key: int) -> BareResponse:
        project = find_project(store, id)
        found = _found(store, project, key)
        try:
            mending.check_reach(store, project)
            if "undo" in request.form:
                orders.undo(store, project, found)
            else:
                orders.confirm(store, project, found, request.form.get("note", ""))
        except UserError as error:
            return _page(store, project, found, str(error))
        mending.run_if_small(store, project)
        return redirect(request.full_path.removesuffix("?"), 303)


def _found(store: Store, project: Project, key: int) -> Mend:
    with store.read() as session:
        if found := mends.find(session, project.id, id=key):
            return found
    raise NotFound("There is no such mend. A preview is kept for a day.")


def _page(store: Store, project: Project, mend: Mend, problem: str | None = None) -> Response:
    found, back = report(store, mend), None
    if row := request.args.get("row", type=int):
        place: dict[str, Any] = {name: request.args.get(name) for name in ("kind", "page", "read")}
        back = url_for(".audit", id=project.studio_id, **place, _anchor=f"row-{row}")
    with store.read() as session:
        workers = leases.count_workers(session)
    page = render(
        "mending/mend.html",
        code=422 if problem else 200,
        project=project,
        problem=problem,
        report=found,
        mend=found.mend,
        lines=[] if found.mend.is_running else changed_lines(store, found.mend, PAGE_SIZE),
        left=paged(found.left),
        back=back,
        workers=workers,
        first=next(iter(mending.due(store, project.id)), mend),
        longest=orders.LONGEST_NOTE,
        needs=None if store.settings.label_studio_token else mending.NEEDS_TOKEN,
    )
    return reloading(page) if found.mend.is_running and not problem else page
