"""The pages that compare curators: agreement and disagreements."""

from flask import Blueprint, Response, request
from werkzeug.exceptions import Conflict
from werkzeug.wrappers import Response as BareResponse

from backend.domain.projects import Project
from backend.loop.corrections.gold import Work, adjudicate
from backend.reports.quality.agreement import agreement
from backend.reports.quality.disagreements import RULES, dispute, disputed_works, find_dispute
from backend.web.dashboard.pages import ID, PROJECT, after_change, find_project, or_not_found, paged, render
from backend.web.dashboard.report_cache import Report, ReportCache
from corpora.errors import UserError

_DISPUTES_A_PAGE = 5


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    def disputes(project: Project) -> Report[dict[bool, list[Work]]]:
        def make() -> dict[bool, list[Work]]:
            snapshot = report_cache.snapshot(project)
            return {settled: disputed_works(snapshot, settled=settled) for settled in (False, True)}

        return report_cache.report(project, "disputes", make)

    @blueprint.get(f"{PROJECT}/agreement", endpoint="agreement")
    def show_agreement(id: int) -> Response:
        project = find_project(store, id)
        report = report_cache.report(
            project, "agreement", lambda: agreement(report_cache.snapshot(project).works)
        )
        return render(
            "agreement.html",
            project=project,
            agreement=report.value,
            page=paged(report.value.pairs),
            open=len(disputes(project).value[False]),
            outdated=report.outdated,
        )

    @blueprint.get(f"{PROJECT}/disagreements")
    def disagreements(id: int) -> Response:
        project = find_project(store, id)
        report, settled = disputes(project), request.args.get("show") == "settled"
        page = paged(report.value[settled], size=_DISPUTES_A_PAGE)
        return render(
            "disagreements.html",
            project=project,
            page=page,
            disputes=list(map(dispute, page.items)),
            settled=settled,
            counts={name: len(works) for name, works in report.value.items()},
            rule=RULES[project.settings.gold_rule],
            outdated=report.outdated,
        )

    @blueprint.get(f"{PROJECT}/disagreements/<{ID}:task>")
    def disagreement(id: int, task: int) -> Response:
        project = find_project(store, id)
        with or_not_found():
            found = find_dispute(store, project, task)
        return render(
            "disagreement.html", project=project, dispute=found, rule=RULES[project.settings.gold_rule]
        )

    @blueprint.post(f"{PROJECT}/disagreements/<{ID}:task>")
    def settle(id: int, task: int) -> BareResponse:
        project, form = find_project(store, id), request.form
        found, kept = find_dispute(store, project, task), form.getlist("keep", type=int)
        # The numbers in `keep` mean something only for the revisions that the page showed.
        if form.getlist("revision", type=int) != found.revisions:
            raise Conflict(
                f"The annotations of task {task} have changed. Look at them again before deciding."
            )
        try:
            spans = found.choice(form.get("choose", -1, type=int)) if "choose" in form else found.merge(kept)
        except UserError as error:
            values = {"dispute": found, "problem": str(error), "kept": kept}
            return render(
                "disagreement.html",
                code=422,
                project=project,
                rule=RULES[project.settings.gold_rule],
                **values,
            )
        author = store.settings.auth_user or "lead"
        adjudicate(store, project, task, spans, settles=found.revisions, author=author)
        back = {name: value for name in ("show", "page") if (value := request.args.get(name))}
        return after_change("disagreements", "settled", id=id, **back)
