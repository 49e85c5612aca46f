"""Learning curves, and the figures that are read off them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from backend.reports.plotting import Line

TARGET = 0.95
TOTALS = (
    "documents",
    "words",
    "spans",
    "edits",
    "edits_without_memory",
    "concepts",
    "chosen",
    "searched",
    "relations",
    "relation_edits",
)
SCORES = "f1", "f1_by_label", "f1_without_memory", "right_ids", "pair_f1", "relation_f1"


@dataclass(frozen=True, slots=True)
class RoundResult:
    """The state after a round and its retraining. Counts are totals so far, and F1 is by split.

    `spans` is the number of edits that annotating from nothing takes. The figures without memory come from
    the same models and the same order. `outcome` is the gate's, and None where nothing was trained.
    `concepts` counts each concept of a document once, and `right_ids` is the share with the right id suggested.
    `relations` are the edits of drawing them all, and `relation_f1` asks for the type as well as the pair.
    """

    documents: int
    words: int
    spans: int
    edits: int
    edits_without_memory: int
    f1: Mapping[str, float]
    f1_without_memory: Mapping[str, float]
    outcome: str | None
    concepts: int = 0
    chosen: int = 0
    searched: int = 0
    right_ids: Mapping[str, float] = field(default_factory=dict)
    f1_by_label: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    relations: int = 0
    relation_edits: int = 0
    pair_f1: Mapping[str, float] = field(default_factory=dict)
    relation_f1: Mapping[str, float] = field(default_factory=dict)
    read: tuple[str, ...] = ()  # The ids of this round's documents, in order.


@dataclass(frozen=True, slots=True)
class SimulatedRun:
    """One run. It is `complete` if the curator read the whole pool."""

    strategy: str
    seed: int
    complete: bool
    points: tuple[RoundResult, ...]


@dataclass(frozen=True, slots=True)
class StrategyResult:
    """One strategy over its seeds. Words are None where the target F1 is unknown or was not reached."""

    strategy: str
    words_to_target: int | None
    words_to_target_by_seed: Mapping[int, int | None]
    share_of_random: float | None
    # The means over the seeds at the end of their runs.
    f1: float
    words: int
    spans: int
    edits: int
    edits_without_memory: int
    concepts: int
    chosen: int
    searched: int
    relations: int
    relation_edits: int


@dataclass(frozen=True, slots=True)
class SimulationSummary:
    """The full-data F1 is the mean at the end of the complete runs, whatever their order."""

    full_data_f1: float | None
    target_f1: float | None
    strategies: tuple[StrategyResult, ...]


def summarise(runs: Sequence[SimulatedRun], split: str) -> SimulationSummary:
    finals = [run.points[-1].f1[split] for run in runs if run.complete]
    full = fmean(finals) if finals else None
    target = TARGET * full if full else None
    groups = by_strategy(runs)
    lines = {name: [f1_line(run, split) for run in group] for name, group in groups.items()}
    needed = {name: words_to_reach(mean_line(lines[name]), target) for name in groups}
    baseline = needed.get("random")
    standings = []
    for name, group in groups.items():
        ends, words = [run.points[-1] for run in group], needed[name]
        standings.append(
            StrategyResult(
                strategy=name,
                words_to_target=words,
                words_to_target_by_seed={c.seed: words_to_reach(f1_line(c, split), target) for c in group},
                share_of_random=words / baseline if baseline and words is not None else None,
                f1=fmean(end.f1[split] for end in ends),
                **{total: round(fmean(getattr(end, total) for end in ends)) for total in TOTALS[1:]},
            )
        )
    return SimulationSummary(full, target, tuple(standings))


def by_strategy(runs: Sequence[SimulatedRun]) -> dict[str, list[SimulatedRun]]:
    groups: dict[str, list[SimulatedRun]] = {}
    for run in runs:
        groups.setdefault(run.strategy, []).append(run)
    return groups


def f1_line(run: SimulatedRun, split: str) -> Line:
    return [(point.words, point.f1[split]) for point in run.points]


def mean_line(lines: Sequence[Line]) -> Line:
    """The mean of lines that are straight between their points, as far as the shortest goes."""
    reach = min(line[-1][0] for line in lines)
    places = sorted({x for line in lines for x, _ in line if x <= reach})
    heights = np.mean([np.interp(places, *np.array(line).T) for line in lines], axis=0)
    return list(zip(places, heights.tolist(), strict=True))


def words_to_reach(line: Line, target: float | None) -> int | None:
    """Where the line first comes up to the target."""
    if target is None:
        return None
    for (x0, y0), (x1, y1) in zip([line[0], *line], line, strict=False):
        if y1 >= target:
            return round(x1 if y0 >= target else x0 + (x1 - x0) * (target - y0) / (y1 - y0))
    return None
