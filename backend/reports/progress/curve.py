"""The learning curve, from the gate's figures, and whether more annotation still helps."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from backend.domain.learning.versions import Decision
from backend.domain.projects import Project
from backend.loop.gold.held_out import HELD_OUT_PERCENT
from backend.loop.training.gate import ENOUGH_HELD_OUT
from backend.loop.versions.lineage import lineage
from backend.loop.versions.starters import present_name
from backend.store import Store
from backend.store.training import registry

Trend = Literal["too early", "helps", "unclear", "levelled off"]

_WORTHWHILE_GAIN = 0.01
_ENOUGH_SPANS = 200
# With less growth than this between two models, a small gain does not show that the curve is flat.
_ENOUGH_GROWTH = 1.4


@dataclass(frozen=True, slots=True)
class ModelScore:
    """One model on one training's held-out documents. `right_ids` is a share of their concepts, if they have any."""

    version: str
    trained_on: int
    f1: float
    right_ids: float | None = None


@dataclass(frozen=True, slots=True)
class TrainingScore:
    """One training. It, the model then serving and any `earlier` one were scored on the same held-out documents.

    It is `promoted` whether by the gate or by hand.
    """

    version: str
    previous: str | None
    promoted: bool
    trained_on: int
    held_out: int
    held_out_spans: int
    f1: float
    previous_f1: float
    held_out_concepts: int = 0
    right_ids: float | None = None
    previous_right_ids: float | None = None
    previous_trained_on: int = 0
    earlier: ModelScore | None = None

    @property
    def candidate(self) -> ModelScore:
        return ModelScore(self.version, self.trained_on, self.f1, self.right_ids)

    @property
    def serving(self) -> ModelScore:
        return ModelScore(
            self.previous or "", self.previous_trained_on, self.previous_f1, self.previous_right_ids
        )

    @property
    def served(self) -> ModelScore:
        """Whichever of the two served afterwards."""
        return self.candidate if self.promoted else self.serving


@dataclass(frozen=True, slots=True)
class LearningCurve:
    """`compared` are the older and the newer model on whose scores the verdict rests."""

    verdict: Trend
    statement: str
    points: tuple[TrainingScore, ...]
    compared: tuple[ModelScore, ModelScore] | None = None


def learning_curve(store: Store, project: Project) -> LearningCurve:
    if project.schema.only_answers:
        return LearningCurve("unclear", "The project marks no spans, so it has no learning curve.", ())
    with store.read() as session:
        decisions, standing = registry.decisions(session, project.id), lineage(session, project.id)
    gated = [decision for decision in decisions if decision.figures]
    promoted = {decision.version for decision in decisions if decision.action == "promoted"}
    sizes = {decision.version: decision.figures["corrections"] for decision in gated}
    return read_curve(
        [_point(decision, sizes, promoted) for decision in gated if decision.figures.get("held_out")],
        standing,
    )


def read_curve(points: Sequence[TrainingScore], standing: Collection[str]) -> LearningCurve:
    """Judge by the last training, unless what it left serving is no longer `standing`, as after a rollback.

    The held-out documents grow between trainings, so only scores from one and the same training are compared.
    """
    sound = [
        p for p in points if p.held_out >= ENOUGH_HELD_OUT and present_name(p.served.version) in standing
    ]
    if len({point.trained_on for point in sound}) < 2:
        early = (
            f"It is too early to tell whether more annotation helps. That takes two trainings with at least "
            f"{ENOUGH_HELD_OUT} held-out documents, and about {HELD_OUT_PERCENT} in 100 are held out."
        )
        return LearningCurve("too early", early, tuple(points))
    last = sound[-1]
    older, newer = last.earlier or last.serving, last.served
    if newer.trained_on <= older.trained_on:  # Nothing since has passed the gate.
        newer = last.candidate
    fact = (
        f"On the same {last.held_out:,} held-out documents, the model trained on {older.trained_on:,} documents "
        f"has F1 {100 * older.f1:.1f}, and the one trained on {newer.trained_on:,} has {100 * newer.f1:.1f}."
    )
    gains = [(newer.f1 - older.f1, _noise(newer.f1, last.held_out_spans))]
    if older.right_ids is not None and newer.right_ids is not None:
        fact += f" They give {older.right_ids:.1%} and {newer.right_ids:.1%} of the concepts the right id."
        gains.append((newer.right_ids - older.right_ids, _noise(newer.right_ids, last.held_out_concepts)))
    verdict, statement = _verdict(gains, fact, last, older)
    return LearningCurve(verdict, statement, tuple(points), (older, newer))


def _verdict(
    gains: Sequence[tuple[float, float]], fact: str, last: TrainingScore, older: ModelScore
) -> tuple[Trend, str]:
    if any(gain >= max(_WORTHWHILE_GAIN, noise) for gain, noise in gains):
        return "helps", f"More annotation still helps. {fact}"
    unclear = f"It is not yet clear whether more annotation helps. {fact}"
    if any(gain >= _WORTHWHILE_GAIN for gain, _ in gains) or last.held_out_spans < _ENOUGH_SPANS:
        return "unclear", f"{unclear} With {last.held_out_spans:,} held-out spans, that may be chance."
    if last.trained_on < _ENOUGH_GROWTH * older.trained_on:
        return "unclear", f"{unclear} They are too close in size to show a trend."
    return "levelled off", f"More annotation has stopped helping the model much. {fact}"


def _noise(share: float, count: int) -> float:
    """The binomial standard error."""
    return float((share * (1 - share) / max(count, 1)) ** 0.5)


def _point(decision: Decision, sizes: Mapping[str, int], promoted: Collection[str]) -> TrainingScore:
    figures = decision.figures
    new, old, earlier = figures["candidate"], figures["serving"], figures.get("earlier")
    return TrainingScore(
        version=decision.version,
        previous=decision.previous,
        promoted=decision.version in promoted,
        trained_on=figures["corrections"],
        held_out=figures["held_out"],
        held_out_spans=new["tp"] + new["fn"],
        f1=new["f1"],
        previous_f1=old["f1"],
        held_out_concepts=sum(new.get("concepts", {}).values()),
        right_ids=right_ids(new),
        previous_right_ids=right_ids(old),
        previous_trained_on=sizes.get(decision.previous or "", 0),
        earlier=earlier
        and ModelScore(earlier["version"], earlier["corrections"], earlier["f1"], right_ids(earlier)),
    )


def right_ids(figures: Mapping[str, Any]) -> float | None:
    """Of one model's figures at the gate. Those of release 0.1.0 have no concepts."""
    counts = figures.get("concepts", {})
    return counts["accepted"] / total if (total := sum(counts.values())) else None
