"""The concordance: every occurrence of some words or a concept, and choosing those to mend."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, cast, get_args

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug.wrappers import Response as BareResponse

from backend.domain.mends import Action
from backend.domain.projects import Project
from backend.jobs.mending import NEEDS_TOKEN
from backend.loop.memory.naming import label_named
from backend.loop.mending.asking import EMPTY, Typed, concept_sought, rule_for
from backend.loop.mending.planning import Line, Scope, preview
from backend.loop.vocabularies import project_vocabularies
from backend.reports import concordance
from backend.store import Store
from backend.studio.mending import checked, choices
from backend.web.dashboard.pages import PAGE_SIZE, PROJECT, find_project, render
from backend.web.dashboard.report_cache import ReportCache
from corpora.errors import UserError

_FIELDS = ("words", "label", "concept", "curator", "match_case", "unmarked")
_LINE = re.compile(r"(\d{1,18})-(\d{1,9})-(\d{1,9})")


@dataclass(frozen=True, slots=True)
class Ticks:
    """All lines are ticked, on every page, or else `none` is. The `flipped` ones are the exceptions."""

    none: bool
    flipped: frozenset[Line]

    def __contains__(self, line: Line) -> bool:
        return (line in self.flipped) == self.none

    @property
    def query(self) -> dict[str, Any]:
        return {"none": 1 if self.none else None, "but": [line_id(line) for line in sorted(self.flipped)]}


def line_id(line: Line) -> str:
    return "-".join(map(str, line))


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    @blueprint.get(f"{PROJECT}/concordance", endpoint="concordance")
    def show(id: int) -> Response:
        return _page(store, find_project(store, id), _ticks())

    @blueprint.post(f"{PROJECT}/concordance")
    def choose_lines(id: int) -> BareResponse:
        project, ticks, asked, form = find_project(store, id), _ticks(), _asked(), request.form
        if "from" in form:
            turned: dict[str, Any] = asked | ticks.query | {"from": form["from"]}
            return redirect(url_for(".concordance", id=id, **turned), 303)
        lines = {"only" if ticks.none else "left_out": ticks.flipped}
        try:
            rule = checked(project, rule_for(store, project, _typed(asked, form)))
            with report_cache.errand():
                mend = preview(store, project, rule, Scope(**lines, curator=asked.get("curator")))
        except UserError as error:
            return _page(store, project, ticks, str(error))
        return redirect(url_for(".mend", id=id, key=mend.id), 303)


def _page(store: Store, project: Project, ticks: Ticks, problem: str | None = None) -> Response:
    asked, found = _asked(), None
    try:
        label = label_named(project, asked["label"]) if "label" in asked else None
        search = concordance.Search(
            words=asked.get("words"),
            label=label,
            concept=concept_sought(store, project, asked.get("concept", ""), label),
            curator=asked.get("curator"),
            marked=False
            if "unmarked" in asked and "words" in asked and not asked.keys() & {"label", "concept"}
            else None,
            match_case="match_case" in asked,
        )
        first = min(max(request.args.get("from", 0, type=int), 0), 2**62)
        found = concordance.page(store, project, search, from_task=first, size=PAGE_SIZE if asked else 0)
    except UserError as error:
        problem = str(error)
    vocabularies = project_vocabularies(store, project)
    return render(
        "mending/concordance.html",
        code=422 if problem else 200,
        project=project,
        problem=problem,
        asked=asked,
        found=found,
        ticks=ticks,
        line_id=line_id,
        choices=choices(project),
        caption=lambda label, id: vocabularies.of(label).caption(id),
        empty=EMPTY,
        needs=None if store.settings.label_studio_token else NEEDS_TOKEN,
    )


def _asked() -> dict[str, Any]:
    return {name: value for name in _FIELDS if (value := request.args.get(name, "").strip())}


def _ticks() -> Ticks:
    """As the address has them, and then as the form has changed those of one page."""
    none, shown, ticked = (
        "none" in request.args,
        set(_lines(request.form, "shown")),
        set(_lines(request.form, "line")),
    )
    return Ticks(none, frozenset(_lines(request.args, "but")) - shown | (ticked if none else shown - ticked))


def _lines(values: Any, name: str) -> Iterator[Line]:
    return ((int(m[1]), int(m[2]), int(m[3])) for m in map(_LINE.fullmatch, values.getlist(name)) if m)


def _typed(asked: Mapping[str, str], form: Mapping[str, str]) -> Typed:
    """Enter in the box for a concept names no action."""
    action = form.get("action") or ("relink" if form.get("to_concept", "").strip() else "")
    if action not in get_args(Action):
        raise UserError("Choose what to do with the ticked lines.")
    choice, _, answer = form.get("choice", "").partition("=")
    return Typed(
        cast(Action, action),
        asked.get("words", ""),
        form.get("add_label", "") if action == "add" else asked.get("label", ""),
        asked.get("concept", ""),
        "match_case" in asked,
        form.get("to_label", ""),
        form.get("to_concept", ""),
        choice,
        answer,
    )
