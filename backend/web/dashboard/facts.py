"""The Facts page: searching a project's facts, a pair's evidence, the download, and tagging the pool."""

import re
from typing import IO, Any

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug.wrappers import Response as BareResponse

from backend.domain.gold.fact_index import FactFilter, hundredths
from backend.domain.projects import Project
from backend.loop.checking.answers import without_refuted
from backend.loop.fact_index import reading
from backend.loop.pool import queueing, tagging
from backend.reports.fact_pages import pair_evidence, pair_list
from backend.reports.facts.pairs import by_pair
from backend.reports.facts.precision import precision_report
from backend.reports.facts.tables import FORMATS, MEDIA_TYPES, write_facts
from backend.reports.pool import hindrances
from backend.store import Store
from backend.store.pool import pools
from backend.web.dashboard.downloads import download
from backend.web.dashboard.pages import (
    ID,
    PAGE_SIZE,
    PROJECT,
    Page,
    after_change,
    find_project,
    or_not_found,
    reloading,
    render,
)
from backend.web.dashboard.report_cache import ReportCache
from corpora import Span
from corpora.errors import UserError
from corpora.facts import Fact

_FIELDS = ("concept", "other", "kind", "source", "score")
# A document's number in the pool, and the row that its button is in.
_BUTTON = re.compile(r"(\d{1,9}) (\d{1,3})")
_LONGEST_SEARCH = 300  # characters
# Every pair before a page is read for it. Whoever wants more has the download.
_MOST_PAGES = 200


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store
    for function in (evidence_spans, floored):
        blueprint.add_app_template_filter(function)

    @blueprint.get(f"{PROJECT}/facts")
    def facts(id: int) -> Response:
        return _page(store, find_project(store, id))

    @blueprint.get(f"{PROJECT}/facts/pairs/<{ID}:key>")
    def fact_pair(id: int, key: int) -> Response:
        project, number = find_project(store, id), _page_number(2**31 // PAGE_SIZE)
        with or_not_found():
            skip = (number - 1) * PAGE_SIZE
            tally, found = pair_evidence(store, project, key, _filter(), skip=skip, limit=PAGE_SIZE)
        total = tally.papers + tally.doubts
        page = Page(found, total, min(number, -(-total // PAGE_SIZE)), PAGE_SIZE)
        warnings = hindrances(store, project) if any(one.is_wanted for one in found) else []
        values: dict[str, Any] = {"key": key, "tally": tally, "page": page, "warnings": warnings}
        return render("facts/pair.html", project=project, asked=_asked(), **values)

    @blueprint.get(f"{PROJECT}/facts/download")
    def download_facts(id: int) -> Response:
        project, to, pairs = find_project(store, id), request.args.get("to", "csv"), "by_pair" in request.args

        def write(file: IO[bytes]) -> str:
            found = without_refuted(store, project, reading.facts(store, project, _filter()))
            write_facts(by_pair(found) if pairs else found, file, to, pairs=pairs)
            return f"project-{id}-{'pairs' if pairs else 'facts'}.{to}"

        try:
            if to not in FORMATS:
                raise UserError(f"Facts can be downloaded as {', '.join(FORMATS)}.")
            with report_cache.errand():
                return download(write, MEDIA_TYPES[to])
        except UserError as error:
            return _page(store, project, str(error))

    @blueprint.post(f"{PROJECT}/facts/queue")
    def queue_document(id: int) -> BareResponse:
        project, pressed = find_project(store, id), _BUTTON.fullmatch(request.form.get("document", ""))
        try:
            if pressed is None:
                raise UserError("Choose a document to send.")
            queueing.want(store, project, int(pressed[1]))
        except UserError as error:
            return _page(store, project, str(error))
        kept: dict[str, Any] = _asked() | {"page": request.args.get("page"), "_anchor": f"row-{pressed[2]}"}
        if 0 <= (key := request.args.get("key", -1, type=int)) < 2**63:
            return after_change("fact_pair", "wanted", id=id, key=key, **kept)
        return after_change("facts", "wanted", id=id, **kept)

    @blueprint.post(f"{PROJECT}/facts/tagging")
    def tag_pool(id: int) -> BareResponse:
        project = find_project(store, id)
        try:
            if "stop" in request.form:
                tagging.stop(store, project)
                return after_change("facts", "tagging-stopped", id=id)
            tagging.request(store, project)
        except UserError as error:
            return _page(store, project, str(error))
        return redirect(url_for(".pool_tagging", id=id), 303)

    @blueprint.get(f"{PROJECT}/facts/tagging")
    def pool_tagging(id: int) -> BareResponse:
        """It reloads itself, which the Facts page cannot do while somebody types a search."""
        project = find_project(store, id)
        status = tagging.status(store, project)
        if status is None or status.is_complete or status.is_stopped:
            return redirect(url_for(".facts", id=id), 303)
        warnings = hindrances(store, project, queue=False)
        return reloading(render("facts/tagging.html", project=project, tagging=status, warnings=warnings))


def evidence_spans(fact: Fact) -> list[Span]:
    labels = (fact.first_label, fact.second_label) if len(fact.marks) == 1 + bool(fact.type) else ("",)
    return [Span(*mark, label) for mark, label in zip(fact.marks, labels, strict=False)]


def floored(score: float) -> str:
    """So that a fact passes the filter for the score that it shows."""
    return f"{hundredths(score) / 100:.2f}"


def _page(store: Store, project: Project, problem: str | None = None) -> Response:
    try:
        wanted = _filter()
    except UserError as error:
        wanted, problem = FactFilter(), str(error)
    number, status = _page_number(_MOST_PAGES), tagging.status(store, project)
    found = pair_list(store, project, wanted, skip=(number - 1) * PAGE_SIZE, limit=PAGE_SIZE)
    with store.read() as session:
        pool = pools.get(session, project.id)
    is_waiting = pool.wanted or (status and not status.is_complete and not status.is_stopped)
    return render(
        "facts/facts.html",
        code=422 if problem else 200,
        project=project,
        problem=problem,
        asked=_asked(),
        found=found,
        number=number,
        most_pages=_MOST_PAGES,
        pooled=pool.documents,
        tagging=status,
        precision=precision_report(store, project),
        formats=FORMATS,
        warnings=hindrances(store, project, queue=bool(pool.wanted)) if is_waiting else [],
    )


def _asked() -> dict[str, str]:
    return {name: value for name in _FIELDS if (value := request.args.get(name, "").strip())}


def _filter() -> FactFilter:
    asked = _asked()
    concepts = tuple(asked[name] for name in ("concept", "other") if name in asked)
    if any(len(typed) > _LONGEST_SEARCH for typed in concepts):
        raise UserError(f"Search for at most {_LONGEST_SEARCH} characters.")
    try:
        score = hundredths(float(asked.get("score", "0").replace(",", ".")))
    except (ValueError, OverflowError):
        score = -1
    if not 0 <= score <= 100:
        raise UserError("A score is a number from 0 to 1, such as 0.8.")
    match asked.get("source"):
        case None | "curated" | "predicted" as source:
            return FactFilter(source, score / 100, asked.get("kind"), concepts)
    raise UserError("A fact's source is curated or predicted.")


def _page_number(most: int) -> int:
    return min(max(request.args.get("page", 1, type=int), 1), most)
