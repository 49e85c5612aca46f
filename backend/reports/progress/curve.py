"""The learning curve, from the gate's figures, and whether more annotation still helps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from backend.domain.projects import Project
from backend.loop.corrections.gold import HELD_OUT_PERCENT
from backend.loop.training.gate import ENOUGH_HELD_OUT
from backend.store import Store, registry

Trend = Literal["too early", "helps", "unclear", "levelled off"]

_WORTHWHILE_GAIN = 0.01
_ENOUGH_SPANS = 200


@dataclass(frozen=True, slots=True)
class TrainingScore:
    """One training. It and the model then serving were scored on the same held-out documents."""

    version: str
    previous: str | None
    promoted: bool
    trained_on: int
    held_out: int
    held_out_spans: int
    f1: float
    previous_f1: float


@dataclass(frozen=True, slots=True)
class LearningCurve:
    verdict: Trend
    statement: str
    points: tuple[TrainingScore, ...]


def learning_curve(store: Store, project: Project) -> LearningCurve:
    with store.read() as session:
        decisions = registry.decisions(session, project.id)
    points = tuple(
        TrainingScore(
            version=decision.version,
            previous=decision.previous,
            promoted=decision.action == "promoted",
            trained_on=figures["corrections"],
            held_out=figures["held_out"],
            held_out_spans=figures["candidate"]["tp"] + figures["candidate"]["fn"],
            f1=figures["candidate"]["f1"],
            previous_f1=figures["serving"]["f1"],
        )
        for decision in decisions
        if (figures := decision.figures).get("held_out")
    )
    return LearningCurve(*read_curve(points), points)


def read_curve(points: Sequence[TrainingScore]) -> tuple[Trend, str]:
    """Judge by the gain since the training documents were half as many.

    The held-out documents grow between trainings, so only a training's own two scores are ever subtracted.
    """
    sound = [point for point in points if point.held_out >= ENOUGH_HELD_OUT]
    if len({point.trained_on for point in sound}) < 2:
        return "too early", (
            f"It is too early to tell whether more annotation helps. That takes two trainings with at least "
            f"{ENOUGH_HELD_OUT} held-out documents, and about {HELD_OUT_PERCENT} in 100 are held out."
        )
    last = sound[-1]
    gain, since = _gain(sound)
    change = f"{'rose' if gain >= 0 else 'fell'} by {100 * abs(gain):.1f} points" if gain else "did not rise"
    fact = f"From {since:,} to {last.trained_on:,} training documents, F1 on held-out documents {change}"
    noise = (last.f1 * (1 - last.f1) / max(last.held_out_spans, 1)) ** 0.5
    if gain >= max(_WORTHWHILE_GAIN, noise):
        return "helps", f"More annotation still helps. {fact}."
    if gain >= _WORTHWHILE_GAIN or last.held_out_spans < _ENOUGH_SPANS:
        few = f"and {last.held_out_spans:,} held-out spans are too few to tell that from chance"
        return "unclear", f"It is not yet clear whether more annotation helps. {fact}, {few}."
    return "levelled off", f"More annotation has stopped helping the model much. {fact}."


def _gain(points: Sequence[TrainingScore]) -> tuple[float, int]:
    """Follow the last training back through the models that it replaced, which leaves out those rolled back."""
    last = points[-1]
    by_version = {point.version: point for point in points}
    earlier = [point.trained_on for point in points if 2 * point.trained_on <= last.trained_on]
    since = max(earlier, default=min(point.trained_on for point in points))
    gain, point = 0.0, by_version.pop(last.version if last.promoted else last.previous or "", None)
    while point and point.trained_on > since:
        gain += point.f1 - point.previous_f1
        point = by_version.pop(point.previous or "", None)
    return gain, since
