"""How far a project has come, what curators did with the suggestions, and how long tasks take."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import median, quantiles

from backend.domain.projects import Project
from backend.loop.corrections.edits import EDIT_KINDS, EditKind
from backend.reports.snapshot import GoldSnapshot, curator
from backend.store import Store, activity, tasks

_MOST_PERIODS = 24
_PERIODS: Mapping[str, Callable[[datetime], str]] = {
    "hour": lambda time: f"{time:%Y-%m-%d %H}:00",
    "day": lambda time: f"{time:%Y-%m-%d}",
    "week": lambda time: f"{time - timedelta(days=time.weekday()):%Y-%m-%d}",
    "month": lambda time: f"{time:%Y-%m}",
}


@dataclass(frozen=True, slots=True)
class Completion:
    tasks: int
    reviewed: int


@dataclass(frozen=True, slots=True)
class Timing:
    """Seconds for a task, as Label Studio counts them. A tab left open inflates the total, not the median."""

    median: float
    lower_quartile: float
    upper_quartile: float
    total: float


@dataclass(frozen=True, slots=True)
class Outcomes:
    """`shares` are of the suggested spans, except that of `added`, which is of the submitted ones."""

    annotations: int
    suggested: int
    counts: Mapping[EditKind, int]
    shares: Mapping[EditKind, float | None]
    seconds: Timing | None


@dataclass(frozen=True, slots=True)
class ProjectProgress:
    """`unprompted` annotations had no known suggestion, so they count only towards time."""

    completion: Completion
    spans: int
    unprompted: int
    overall: Outcomes
    period: str
    by_period: Mapping[str, Outcomes]
    by_label: Mapping[str, Outcomes]
    by_model: Mapping[str, Outcomes]
    by_curator: Mapping[str, Outcomes]


@dataclass(slots=True)
class _Tally:
    annotations: int = 0
    counts: Counter[EditKind] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)

    def outcomes(self) -> Outcomes:
        counts = {kind: self.counts[kind] for kind in EDIT_KINDS}
        suggested, submitted = (self.counts.total() - counts[kind] for kind in ("added", "removed"))
        wholes = {kind: submitted if kind == "added" else suggested for kind in EDIT_KINDS}
        shares = {kind: counts[kind] / whole if whole else None for kind, whole in wholes.items()}
        return Outcomes(self.annotations, suggested, counts, shares, _timing(self.seconds))


def completion(store: Store, project: Project) -> Completion:
    with store.read() as session:
        stored, reviewed = (
            tasks.count(session, project.id),
            activity.count_reviewed_tasks(session, project.id),
        )
    return Completion(max(reviewed, stored, project.reported_tasks or 0), reviewed)


def progress(store: Store, snapshot: GoldSnapshot) -> ProjectProgress:
    """Each curator's standing annotation of each task counts once, at the time of its last change."""
    done = [pair for e in snapshot.entries.values() for pair in zip(e.work.opinions, e.tallies, strict=True)]
    done.sort(key=lambda pair: pair[0].made_at)
    period, names = _periods([revision.made_at.astimezone() for revision, _ in done])
    overall = _Tally()
    groups: dict[str, dict[str, _Tally]] = defaultdict(lambda: defaultdict(_Tally))
    for name, (revision, (version, edits)) in zip(names, done, strict=True):
        tallies = [overall, groups["period"][name], groups["curator"][curator(revision)]]
        tallies += [groups["model"][version]] if version else []
        for tally in tallies:
            tally.annotations += 1
            tally.seconds += [revision.seconds] if revision.seconds and revision.seconds > 0 else []
        for label in {label for label, _ in edits}:
            groups["label"][label].annotations += 1
        for (label, kind), count in edits.items():
            for tally in (*tallies, groups["label"][label]):
                tally.counts[kind] += count

    def by(group: str) -> dict[str, Outcomes]:
        return {name: tally.outcomes() for name, tally in groups[group].items()}

    return ProjectProgress(
        completion=completion(store, snapshot.project),
        spans=sum(len(work.document.spans) for work in snapshot.works if work.document),
        unprompted=sum(version is None for _, (version, _) in done),
        overall=overall.outcomes(),
        period=period,
        by_period=by("period"),
        by_label=dict(sorted(by("label").items())),
        by_model=by("model"),
        by_curator=dict(sorted(by("curator").items(), key=lambda item: -item[1].annotations)),
    )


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
