"""The templates' filters: numbers, times, links and marked text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from flask import Blueprint

from backend.domain.revisions import studio_id
from backend.reports.counting import plural
from backend.settings import Settings
from backend.web.dashboard.advice import with_code
from backend.web.dashboard.charts import curve_chart
from corpora import Span
from corpora.text.layer import Layer

_COLOURS = 6


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of text under one set of spans, the shortest first. `ending` are those that stop with it."""

    text: str
    spans: Sequence[Span]
    ending: Sequence[Span]


def add_filters(blueprint: Blueprint, settings: Settings) -> None:
    def studio_url(project_id: int, task_id: int | None = None) -> str:
        task = "" if task_id is None else f"?task={task_id}"
        return f"{settings.label_studio_browser_url or settings.label_studio_url}/projects/{project_id}/data{task}"

    for function in (number, plural, percent, points, duration, when, with_code, colour, zipped):
        blueprint.add_app_template_filter(function)
    for shared in (studio_url, studio_id, pieces, curve_chart):
        blueprint.add_app_template_global(shared)


def number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def percent(share: float | None) -> str:
    """Never 0% or 100% for a share that is only near them."""
    if share is None:
        return "–"
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def points(share: float) -> str:
    return f"{100 * share:.1f}"


def duration(seconds: float) -> str:
    whole = round(seconds)
    if whole < 60:
        return f"{whole} s"
    if whole < 600:
        return f"{whole // 60} min {whole % 60} s"
    return f"{round(whole / 60)} min" if whole < 5400 else f"{whole / 3600:,.1f} h"


def when(time: datetime) -> str:
    local = time.astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"


def zipped(names: Iterable[str]) -> list[tuple[str, str]]:
    """Options that are shown as their own values."""
    return [(name, name) for name in names]


def colour(label: str, labels: Sequence[str]) -> str:
    return f"c{labels.index(label) % _COLOURS}" if label in labels else "c-other"


def pieces(text: str, spans: Iterable[Span]) -> Iterator[Piece]:
    """Cut a text at every span's ends, so that overlapping spans can be shown without nesting."""
    layer = Layer(spans)
    cuts = {0, len(text), *(offset for span in layer.spans() for offset in (span.start, span.end))}
    for start, end in pairwise(sorted(cuts)):
        over = sorted(layer.touching(start, end), key=lambda span: span.end - span.start)
        yield Piece(text[start:end], over, [span for span in over if span.end == end])
