"""The learning curve as a picture."""

from collections.abc import Callable, Iterator

from markupsafe import Markup

from backend.loop.training.gate import ENOUGH_HELD_OUT
from backend.reports.plotting import COLOURS, DASHED, DOTTED, GREY, Panel, Series, plot
from backend.reports.progress.curve import LearningCurve, ModelScore

_PROMOTED, _REJECTED, _COMPARED = COLOURS[0], COLOURS[4], COLOURS[2]
_LEAST_RANGE = 10  # Points, so that noise does not look like a slope.

_Measure = Callable[[ModelScore], float | None]


def curve_chart(curve: LearningCurve, of: str = "spans") -> Markup:
    """Of `spans` or of `concepts`; empty where no training has that figure."""
    heading = "F1 of the spans" if of == "spans" else "Concepts with the right id, %"
    series = list(_series(curve, lambda score: score.f1 if of == "spans" else score.right_ids))
    heights = [y for one in series for _, y in one.points]
    if not heights:
        return Markup()
    floor = max(
        0, min(min(heights) - 1, (min(heights) + max(heights) - _LEAST_RANGE) / 2, 100 - _LEAST_RANGE)
    )
    panel = Panel(heading, "Training documents", series, floor, floor + _LEAST_RANGE)
    title = f"{heading}, on held-out documents after each training. The Models page has the figures."
    return Markup(plot([panel], title, size=(560, 170), standalone=False))


def _series(curve: LearningCurve, measure: _Measure) -> Iterator[Series]:
    def at(size: int, score: ModelScore) -> tuple[float, float]:
        return size, 100 * (measure(score) or 0)

    points = [point for point in curve.points if measure(point.candidate) is not None]
    sound = [point for point in points if point.held_out >= ENOUGH_HELD_OUT]
    yield Series([at(point.trained_on, point.served) for point in sound], _PROMOTED, faint=True)
    if curve.compared and measure(curve.compared[1]) is not None:
        ends = [at(score.trained_on, score) for score in curve.compared]
        yield Series(ends, _COMPARED, "The two models named above, on the same documents", dashes=DASHED)
    # Scores on a few documents swing so widely that they would flatten the others.
    for point in sound or points:
        before, after = at(point.trained_on, point.serving), at(point.trained_on, point.candidate)
        note = f"{point.version}: {after[1]:.1f} against {before[1]:.1f} on {point.held_out:,} held-out documents"
        colour, name = (_PROMOTED, "Promoted") if point.promoted else (_REJECTED, "Not promoted")
        faint = not sound
        yield Series([before, after], GREY, dashes=DOTTED, faint=faint)
        yield Series(
            [before], GREY, "The model before it, on the same documents", note, radius=3, faint=faint
        )
        yield Series([after], colour, name, note, radius=4.5, faint=faint)
