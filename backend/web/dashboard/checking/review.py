"""The pages that compare curators: agreement and disagreements."""

from typing import Any

from flask import Blueprint, Response, request
from werkzeug.exceptions import Conflict
from werkzeug.wrappers import Response as BareResponse

from backend.domain.projects import Project
from backend.loop.gold.settling import StaleDecision, adjudicate, check_unchanged
from backend.loop.vocabularies import project_vocabularies
from backend.reports.corrections import conditions
from backend.reports.quality.agreement import Agreement, agreement
from backend.reports.quality.disagreements import (
    RULES,
    Dispute,
    ReviewLists,
    dispute,
    find_dispute,
    review_lists,
)
from backend.web.dashboard.pages import ID, PROJECT, after_change, find_project, or_not_found, paged, render
from backend.web.dashboard.report_cache import Report, ReportCache
from corpora.errors import UserError

_DISPUTES_A_PAGE = 5


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    def lists(project: Project) -> Report[ReviewLists]:
        return report_cache.report(
            project, "disputes", lambda: review_lists(report_cache.snapshot(project).works)
        )

    def wording(project: Project) -> dict[str, Any]:
        return {
            "rule": RULES[project.settings.gold_rule],
            "vocabularies": project_vocabularies(store, project),
        }

    def one_task(project: Project, found: Dispute, **values: Any) -> Response:
        return render("disagreement.html", project=project, dispute=found, **wording(project), **values)

    @blueprint.get(f"{PROJECT}/agreement", endpoint="agreement")
    def show_agreement(id: int) -> Response:
        project = find_project(store, id)

        def make() -> Agreement:
            shared = [work for work in report_cache.snapshot(project).works if len(work.opinions) > 1]
            return agreement(shared, conditions(store, project, shared))

        report = report_cache.report(project, "agreement", make)
        return render(
            "agreement.html",
            project=project,
            agreement=report.value,
            page=paged(list(report.value.pairs.items())),
            counts={name: len(tasks) for name, tasks in lists(project).value.tasks.items()},
            outdated=report.outdated,
        )

    @blueprint.get(f"{PROJECT}/disagreements")
    def disagreements(id: int) -> Response:
        project = find_project(store, id)
        report, asked = lists(project), request.args.get("show", "")
        shown = asked if asked in report.value.tasks else "open"
        page = paged(report.value.tasks[shown], size=_DISPUTES_A_PAGE)
        return render(
            "disagreements.html",
            project=project,
            page=page,
            disputes=list(map(dispute, page.items)),
            shown=shown,
            counts={name: len(tasks) for name, tasks in report.value.tasks.items()},
            notes=report.value.notes,
            outdated=report.outdated,
            **wording(project),
        )

    @blueprint.get(f"{PROJECT}/disagreements/<{ID}:task>")
    def disagreement(id: int, task: int) -> Response:
        project = find_project(store, id)
        with or_not_found():
            return one_task(project, find_dispute(store, project, task))

    @blueprint.post(f"{PROJECT}/disagreements/<{ID}:task>")
    def settle(id: int, task: int) -> BareResponse:
        project, form = find_project(store, id), request.form
        seen, replaces = form.getlist("revision", type=int), form.get("decision", type=int)
        kept = form.getlist("keep", type=int)
        author = store.settings.auth_user or "lead"

        def current() -> Dispute:
            try:
                return find_dispute(store, project, task)
            except UserError as error:
                raise Conflict(str(error)) from None

        found = current()
        try:
            # The ticked numbers mean something only for the revisions and the decision that the page showed.
            check_unchanged(task, found.revisions, found.decision, settles=seen, replaces=replaces)
            verdicts = (
                found.choice(form.get("choose", -1, type=int)) if "choose" in form else found.merge(kept)
            )
            adjudicate(store, project, task, verdicts, settles=seen, replaces=replaces, author=author)
        except StaleDecision as error:
            return one_task(project, current(), code=409, problem=str(error))
        except UserError as error:
            return one_task(project, found, code=422, problem=str(error), kept=kept)
        back = {name: value for name in ("show", "page") if (value := request.args.get(name))}
        return after_change("disagreements", "settled", id=id, **back)
