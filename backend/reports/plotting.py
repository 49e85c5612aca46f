"""Lines and points as SVG, for the dashboard and for files."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

Line = Sequence[tuple[float, float]]

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00")
GREY, DASHED, DOTTED = "#888", "7 4", "2 3"
_LEFT, _RIGHT, _TOP, _BOTTOM, _LEGEND_ROW = 55, 25, 30, 45, 17


@dataclass(frozen=True, slots=True)
class Series:
    """A line or, with a `radius`, its points. One with a `name` is in the legend, and `note` is a tooltip."""

    points: Line
    colour: str
    name: str = ""
    note: str = ""
    dashes: str = "none"
    radius: float = 0
    faint: bool = False


@dataclass(frozen=True, slots=True)
class Panel:
    """The upright axis starts near `floor`, cutting off what lies below, and reaches at least `ceiling`."""

    heading: str
    across: str
    series: Sequence[Series]
    floor: float = 0
    ceiling: float = 0


def plot(panels: Sequence[Panel], title: str, *, size: tuple[int, int], standalone: bool) -> str:
    """The panels side by side. A `standalone` picture shows its title on white; a page styles any other."""
    step, top = _LEFT + size[0] + _RIGHT, _TOP + 30 * standalone
    names = max(len({one.name for one in panel.series if one.name}) for panel in panels)
    width, height = step * len(panels), top + size[1] + _BOTTOM + _LEGEND_ROW * names
    picture = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}", role="img")
    picture.attrib |= {"class": "curve", "font-family": "sans-serif", "font-size": "12"}
    _add(picture, "title", title)
    if standalone:
        picture.attrib |= {"width": str(width), "height": str(height)}
        _add(picture, "rect", width=width, height=height, fill="white")
        _add(picture, "text", title, x=_LEFT, y=24, font_size=15, font_weight="bold")
    for number, panel in enumerate(panels):
        _draw(_add(picture, "g", transform=f"translate({_LEFT + number * step} {top})"), panel, *size)
    indent(picture, space="")
    return tostring(picture, encoding="unicode") + "\n"


def _draw(group: Element, panel: Panel, width: int, height: int) -> None:
    across = _ticks(0, max(x for one in panel.series for x, _ in one.points))
    up = _ticks(panel.floor, max(panel.ceiling, *(y for one in panel.series for _, y in one.points)))

    def place(x: float, y: float) -> tuple[float, float]:
        return round(width * x / across[-1], 1), round(height * (up[-1] - y) / (up[-1] - up[0]), 1)

    _add(group, "text", panel.heading, y=-10, font_weight="bold")
    for tick in up:
        _, y = place(0, tick)
        _add(group, "path", class_="grid", d=f"M0 {y}H{width}", stroke="#ddd")
        _add(group, "text", f"{tick:,}", x=-6, y=round(y + 4, 1), text_anchor="end")
    for tick in across:
        _add(group, "text", f"{tick:,}", x=place(tick, 0)[0], y=height + 16, text_anchor="middle")
    _add(group, "text", panel.across, x=width // 2, y=height + 34, text_anchor="middle")
    # An inner picture cuts off the lines below the floor. Points stay outside it, to be whole at its edges.
    inside = _add(group, "svg", width=width, height=height + 1)
    for one in panel.series:
        _mark(group if one.radius else inside, one, [place(x, y) for x, y in one.points])
    for row, one in enumerate({one.name: one for one in panel.series if one.name}.values()):
        y = height + _BOTTOM + 7 + _LEGEND_ROW * row
        _mark(group, one, [(14, y)] if one.radius else [(0, y), (28, y)], is_key=True)
        _add(group, "text", one.name, x=36, y=y + 4)


def _mark(parent: Element, series: Series, points: Line, *, is_key: bool = False) -> None:
    look = {"opacity": 0.35} if series.faint and not is_key else {}
    if series.radius:
        marks = [
            _add(parent, "circle", cx=x, cy=y, r=series.radius, fill=series.colour, **look) for x, y in points
        ]
    else:
        path, width = " ".join(f"{x},{y}" for x, y in points), 1 if series.faint else 2
        stroke = {"stroke": series.colour, "stroke_width": width, "stroke_dasharray": series.dashes}
        marks = [_add(parent, "polyline", points=path, fill="none", **stroke, **look)]
    for mark in marks if series.note and not is_key else ():
        _add(mark, "title", series.note)


def _add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    named = {name.strip("_").replace("_", "-"): str(value) for name, value in attributes.items()}
    element = SubElement(parent, tag, named)
    element.text = None if text is None else str(text)
    return element


def _ticks(low: float, high: float) -> range:
    """Round whole numbers, a handful of them, that enclose both values."""
    rough = max(1.0, (high - low) / 6)
    power = 10 ** math.floor(math.log10(rough))
    step: int = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    first = math.floor(low / step) * step
    return range(first, max(first + step, math.ceil(high / step) * step) + 1, step)
