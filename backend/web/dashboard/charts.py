"""The geometry of the learning curve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from backend.loop.training.gate import ENOUGH_HELD_OUT
from backend.reports.progress.curve import TrainingScore

_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 620, 14, 214


@dataclass(frozen=True, slots=True)
class Dot:
    point: TrainingScore
    x: float
    y: float
    previous_y: float

    @property
    def shaky(self) -> bool:
        return self.point.held_out < ENOUGH_HELD_OUT


@dataclass(frozen=True, slots=True)
class Chart:
    """Ticks are pairs of a place and a value."""

    dots: Sequence[Dot]
    x_ticks: Sequence[tuple[float, int]]
    y_ticks: Sequence[tuple[float, int]]
    left: int = _LEFT
    right: int = _RIGHT
    bottom: int = _BOTTOM

    @property
    def line(self) -> str:
        """Through whichever model served after each training."""
        firm = (dot for dot in self.dots if not dot.shaky)
        return " ".join(f"{dot.x},{dot.y if dot.point.promoted else dot.previous_y}" for dot in firm)


def curve_chart(points: Sequence[TrainingScore]) -> Chart:
    scores = [100 * f1 for point in points for f1 in (point.f1, point.previous_f1)]
    across = _ticks(0, max(point.trained_on for point in points))
    # At least ten points of F1, so that noise does not look like a slope.
    low = max(0, min(min(scores) - 1, (min(scores) + max(scores)) / 2 - 5, 90))
    up = [tick for tick in _ticks(low, min(100, max(max(scores) + 1, low + 10))) if tick <= 100]

    def x(value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * value / across[-1], 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (value - up[0]) / (up[-1] - up[0]), 1)

    dots = [Dot(p, x(p.trained_on), y(100 * p.f1), y(100 * p.previous_f1)) for p in points]
    return Chart(dots, [(x(tick), tick) for tick in across], [(y(tick), tick) for tick in up])


def _ticks(low: float, high: float) -> range:
    """About five round numbers that enclose both."""
    rough = max((high - low) / 5, 1)
    power = int(10 ** math.floor(math.log10(rough)))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return range(math.floor(low / step) * step, max(math.ceil(high / step), 1) * step + 1, step)
