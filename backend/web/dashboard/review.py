"""The pages that check finished work: agreement, disagreements and the audit."""

from collections import Counter

from flask import Blueprint, Response, request
from werkzeug.exceptions import Conflict
from werkzeug.wrappers import Response as BareResponse

from backend.loop.gold import Work, adjudicate
from backend.loop.models import serving_version
from backend.reports.agreement import agreement
from backend.reports.audit import KINDS, audit, kind_name
from backend.reports.disagreements import RULES, dispute, disputed_works, find_dispute
from backend.store.projects import Project
from backend.web.dashboard.desk import Desk, Report
from backend.web.dashboard.pages import ID, PROJECT, after_change, find_project, or_not_found, paged, render
from corpora.errors import UserError

MOST_READ = 1000
_DISPUTES_A_PAGE = 5


def add_routes(blueprint: Blueprint, desk: Desk) -> None:
    store = desk.store

    def disputes(project: Project) -> Report[dict[bool, list[Work]]]:
        def make() -> dict[bool, list[Work]]:
            ledger = desk.ledger(project)
            return {settled: disputed_works(ledger, settled=settled) for settled in (False, True)}

        return desk.report(project, "disputes", make)

    @blueprint.get(f"{PROJECT}/agreement", endpoint="agreement")
    def show_agreement(id: int) -> Response:
        project = find_project(store, id)
        report = desk.report(project, "agreement", lambda: agreement(desk.ledger(project).works))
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

    @blueprint.get(f"{PROJECT}/audit", endpoint="audit")
    def show_audit(id: int) -> Response:
        project, kind = find_project(store, id), kind_name(request.args.get("kind", ""))
        with store.read() as session:
            version = serving_version(session, project)
        report = desk.report(
            project,
            "audit",
            lambda: audit(store, desk.ledger(project), desk.reader(project), most_read=MOST_READ),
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
