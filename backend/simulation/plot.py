"""Learning curves as an SVG picture: F1, and edits, against words read."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from backend.simulation.curves import Curve, Line, by_strategy, f1_line, mean_line, summarise

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00")
_GREY = "#666"
_WIDTH, _HEIGHT = 380, 260
_LEFT, _TOP, _BETWEEN = 55, 60, 75
_DASHED, _DOTTED = "7 4", "2 3"


@dataclass(frozen=True, slots=True)
class _Series:
    """One without a name is drawn faintly, and is not in the legend."""

    name: str
    line: Line
    colour: str
    dashes: str = "none"


def draw(curves: Sequence[Curve], split: str, *, title: str) -> str:
    scores: list[_Series] = []
    edits: list[_Series] = []
    for colour, (name, group) in zip(_COLOURS, by_strategy(curves).items(), strict=False):
        lines = [[(words, 100 * f1) for words, f1 in f1_line(curve, split)] for curve in group]
        scores += [_Series("", line, colour) for line in lines if len(lines) > 1]
        scores.append(_Series(name, mean_line(lines), colour))
        edits.append(_Series(name, _counts(group, "edits"), colour))
        if (without := _counts(group, "edits_without_memory")) != edits[-1].line:
            edits.append(_Series(f"{name}, no memory", without, colour, _DOTTED))
        edits.append(_Series(f"{name}, from nothing", _counts(group, "spans"), colour, _DASHED))
    if target := summarise(curves, split).target_f1:
        reach = max(curve.points[-1].words for curve in curves)
        scores.append(
            _Series("95% of the full-data F1", [(0, 100 * target), (reach, 100 * target)], _GREY, _DASHED)
        )
    # The first point is often 0, which would squeeze all that follows into a thin band.
    floor = min(100 * point.f1[split] for curve in curves for point in curve.points[1:]) - 2
    width, height = _LEFT + 2 * _WIDTH + _BETWEEN + 30, _TOP + _HEIGHT + 60 + 17 * len(edits)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="sans-serif" font-size="12">',
        f"<title>{escape(title)}</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
        f'<text x="{_LEFT}" y="24" font-size="15" font-weight="bold">{escape(title)}</text>',
        *_panel(f"Exact F1 on {split}", scores, _LEFT, max(0, floor)),
        *_panel("Edits so far", edits, _LEFT + _WIDTH + _BETWEEN, 0),
        "</svg>",
    ]
    return "\n".join(parts) + "\n"


def _counts(curves: Sequence[Curve], name: str) -> Line:
    return mean_line([[(point.words, getattr(point, name)) for point in curve.points] for curve in curves])


def _panel(heading: str, series: Sequence[_Series], left: int, floor: float) -> Iterator[str]:
    across = _ticks(0, max(x for one in series for x, _ in one.line))
    up = _ticks(floor, max(y for one in series for _, y in one.line))

    def place(x: float, y: float) -> tuple[float, float]:
        return round(_WIDTH * x / across[-1], 1), round(_HEIGHT * (up[-1] - y) / (up[-1] - up[0]), 1)

    yield f'<g transform="translate({left} {_TOP})">'
    yield f'<text y="-10" font-weight="bold">{escape(heading)}</text>'
    for tick in up:
        _, y = place(0, tick)
        yield f'<path d="M0 {y}H{_WIDTH}" stroke="#ddd"/><text x="-6" y="{y + 4:g}" text-anchor="end">{tick:,}</text>'
    for tick in across:
        yield f'<text x="{place(tick, 0)[0]}" y="{_HEIGHT + 16}" text-anchor="middle">{tick:,}</text>'
    yield f'<text x="{_WIDTH // 2}" y="{_HEIGHT + 34}" text-anchor="middle">Words read</text>'
    # An inner picture cuts off what lies below the floor.
    yield f'<svg width="{_WIDTH}" height="{_HEIGHT + 1}" fill="none">'
    for one in series:
        points = " ".join("{},{}".format(*place(x, y)) for x, y in one.line)
        yield f'<polyline points="{points}" {_stroke(one)}/>'
    yield "</svg>"
    for row, one in enumerate(one for one in series if one.name):
        y = _HEIGHT + 52 + 17 * row
        yield f'<path d="M0 {y}h28" {_stroke(one)}/><text x="36" y="{y + 4}">{escape(one.name)}</text>'
    yield "</g>"


def _stroke(series: _Series) -> str:
    weight = 'stroke-width="2"' if series.name else 'opacity="0.3"'
    return f'stroke="{series.colour}" stroke-dasharray="{series.dashes}" {weight}'


def _ticks(low: float, high: float) -> range:
    """Round whole numbers, a handful of them, that enclose both values."""
    rough = max(1.0, (high - low) / 6)
    power = 10 ** math.floor(math.log10(rough))
    step: int = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    first = math.floor(low / step) * step
    return range(first, max(first + step, math.ceil(high / step) * step) + 1, step)
