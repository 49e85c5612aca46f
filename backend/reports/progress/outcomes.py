"""What curators did with the suggestions, and how long tasks take."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import mean, median, quantiles
from typing import Any

from backend.domain.revisions import Revision
from backend.loop.edits.spans import Change
from backend.loop.layers import LAYERS
from backend.loop.layers.figures import Tally
from backend.loop.layers.layer import Layer
from backend.reports.corrections import EditCounts, sizes
from backend.reports.progress.completion import Completion, completion
from backend.reports.snapshot import GoldSnapshot, GoldTask, curator
from backend.store import Store

_Done = tuple[Revision, EditCounts]

_MOST_PERIODS = 24
_PERIODS: Mapping[str, Callable[[datetime], str]] = {
    "hour": lambda time: f"{time:%Y-%m-%d %H}:00",
    "day": lambda time: f"{time:%Y-%m-%d}",
    "week": lambda time: f"{time - timedelta(days=time.weekday()):%Y-%m-%d}",
    "month": lambda time: f"{time:%Y-%m}",
}


@dataclass(frozen=True, slots=True)
class Timing:
    """Seconds for a task, as Label Studio counts them. A tab left open inflates the total, not the median."""

    median: float
    lower_quartile: float
    upper_quartile: float
    total: float


@dataclass(frozen=True, slots=True)
class Outcomes:
    """Some annotations: how many marks of each layer were submitted in them, and what became of the suggested.

    `edits` is the mean number of marks that were changed, where a suggestion was shown.
    """

    annotations: int
    seconds: Timing | None
    sizes: Mapping[str, int]
    tallies: Mapping[Layer, Tally]
    edits: float | None

    def workload(self) -> dict[str, Any]:
        return {"annotations": self.annotations, **self.sizes, "edits": self.edits, "seconds": self.seconds}

    def to_json(self) -> dict[str, Any]:
        parts = (layer.progress_json(tally) for layer, tally in self.tallies.items())
        return dict(ChainMap(*parts), annotations=self.annotations, seconds=self.seconds)


@dataclass(frozen=True, slots=True)
class ProjectProgress:
    """`unprompted` annotations had no known suggestion, so like the `blind` ones they count only towards time.

    `sizes` are the gold's. `by` has the outcomes by period, model and curator, and by each layer's groups.
    """

    completion: Completion
    sizes: Mapping[str, int]
    unprompted: int
    overall: Outcomes
    period: str
    by: Mapping[str, Mapping[str, Outcomes]]
    curator_names: Mapping[str, str]
    blind: Outcomes
    assisted: Outcomes
    by_screen: Mapping[str, Outcomes]

    @property
    def counted(self) -> list[Layer]:
        """The first layer, and the others of which the gold has any marks."""
        return [layer for layer in LAYERS if layer is LAYERS[0] or self.sizes.get(layer.name)]

    def to_json(self) -> dict[str, Any]:
        plain = {x: getattr(self, x) for x in ("completion", "unprompted", "period", "curator_names")}
        for grouping, groups in self.by.items():
            layer = next((layer for layer in LAYERS if layer.grouped_by == grouping), LAYERS[0])
            plain[f"by_{grouping}"] = {
                x: own.to_json() | own.tallies[layer]._asdict() for x, own in groups.items()
            }
        plain |= {"blind": self.blind.workload(), "assisted": self.assisted.workload()}
        plain["by_screen"] = {name: own.workload() for name, own in self.by_screen.items()}
        return {**plain, **self.sizes, "overall": self.overall.to_json()}


def progress(store: Store, snapshot: GoldSnapshot) -> ProjectProgress:
    """Each curator's standing annotation of each task counts once, at the time of its last change."""
    done = [pair for e in snapshot.entries.values() for pair in zip(e.work.opinions, e.edits, strict=True)]
    done.sort(key=lambda pair: pair[0].made_at)
    period, names = _periods([revision.made_at.astimezone() for revision, _ in done])
    parts: dict[str, dict[str, list[_Done]]] = defaultdict(lambda: defaultdict(list))
    for name, (revision, edits) in zip(names, done, strict=True):
        groups = {("period", name), ("curator", curator(revision)), ("model", edits.model_version)}
        groups |= {(x.grouped_by, g) for x in LAYERS for c in edits.changes[x] for g in (c.group, c.moved_to)}
        for grouping, group in groups:
            if group:
                parts[grouping][group].append((revision, edits))
    by = {x: {name: _outcomes(own) for name, own in parts[x].items()} for x in ("period", "model", "curator")}
    by["curator"] = dict(sorted(by["curator"].items(), key=lambda item: -item[1].annotations))
    for grouping in dict.fromkeys(layer.grouped_by for layer in LAYERS):
        by[grouping] = {x: _outcomes(own, (grouping, x)) for x, own in sorted(parts[grouping].items())}
    known, screens = snapshot.project.curator_names, {"page": True, "label_studio": False}
    return ProjectProgress(
        completion=completion(store, snapshot.project),
        sizes=_summed(map(_gold_sizes, snapshot.entries.values())),
        unprompted=sum(edits.condition is None for _, edits in done),
        overall=_outcomes(done),
        period=period,
        by=by,
        curator_names={id: name for id, name in known.items() if id in by["curator"]},
        blind=_outcomes([pair for pair in done if pair[1].condition == "blind"]),
        assisted=_outcomes([pair for pair in done if pair[1].condition == "assisted"]),
        by_screen={x: _outcomes([p for p in done if p[0].on_page == screens[x]]) for x in screens},
    )


def _outcomes(done: Sequence[_Done], within: tuple[str, str] | None = None) -> Outcomes:
    """`within` one group, such as a label, only its marks count, and no time."""
    tallies = {}
    for layer in LAYERS:
        changes = Counter[Change]()
        for _, edits in done if within is None or within[0] == layer.grouped_by else ():
            changes.update(edits.changes[layer])
        tallies[layer] = _tally(layer, changes, within and within[1])
    seconds = [] if within else [r.seconds for r, _ in done if r.seconds and r.seconds > 0]
    changed = [edits.changed for _, edits in done if edits.condition == "assisted" and not within]
    submitted = _summed(edits.sizes for _, edits in done)
    return Outcomes(len(done), _timing(seconds), submitted, tallies, mean(changed) if changed else None)


def _tally(layer: Layer, changes: Counter[Change], group: str | None) -> Tally:
    """A mark that moved to another group has left its own, and counts as added to that one."""
    counts, left = Counter[str](), 0
    for change, count in changes.items():
        if group in (None, change.group):
            counts[change.kind] += count
            left += count * bool(change.kind in ("removed", "lost") or (group and change.moved_to))
        if group and change.moved_to == group:
            counts["added"] += count
    suggested, submitted = counts.total() - counts["added"], counts.total() - left
    wholes = {kind: submitted if kind == "added" else suggested for kind in layer.kinds}
    shares = {kind: counts[kind] / whole if whole else None for kind, whole in wholes.items()}
    return Tally(suggested, {kind: counts[kind] for kind in layer.kinds}, shares)


def _gold_sizes(entry: GoldTask) -> Mapping[str, int]:
    """The gold is mostly one curator's work, which has been counted already."""
    is_merged = len(entry.edits) > 1 or entry.work.adjudication
    return sizes(entry.work.document) if is_merged else entry.edits[0].sizes


def _summed(each: Iterable[Mapping[str, int]]) -> dict[str, int]:
    total = Counter(sizes(None))
    for own in each:
        total.update(own)
    return dict(total)


def _periods(times: Sequence[datetime]) -> tuple[str, list[str]]:
    """The shortest unit in which the periods with any work are few enough to draw, and each time's period."""
    for unit, name in _PERIODS.items():
        names = list(map(name, times))
        if len(set(names)) <= _MOST_PERIODS:
            return unit, names
    return unit, names


def _timing(seconds: Sequence[float]) -> Timing | None:
    if not seconds:
        return None
    lower, _, upper = quantiles(seconds, method="inclusive") if len(seconds) > 1 else [seconds[0]] * 3
    return Timing(median(seconds), lower, upper, sum(seconds))
