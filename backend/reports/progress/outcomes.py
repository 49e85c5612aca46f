"""What curators did with the suggestions, and how long tasks take."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import mean, median, quantiles
from typing import Self, TypeVar

from backend.domain.revisions import Revision
from backend.loop.corrections.concept_edits import CONCEPT_KINDS, ConceptKind
from backend.loop.corrections.opinions import marked
from backend.loop.corrections.relation_edits import RELATION_KINDS, RelationKind
from backend.reports.corrections import OUTCOMES, EditCounts, Outcome, count_relations
from backend.reports.progress.completion import Completion, completion
from backend.reports.snapshot import GoldSnapshot, GoldTask, curator
from backend.store import Store

_Kind = TypeVar("_Kind", bound=str)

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
class RelationOutcomes:
    """Each pair and type counts once. `shares` are of the suggested ones, but that of `added` is of the submitted."""

    suggested: int
    counts: Mapping[RelationKind, int]
    shares: Mapping[RelationKind, float | None]

    @classmethod
    def of(cls, found: Counter[RelationKind], *, of_one_type: bool = False) -> Self:
        """A retyped relation has left its type, and counts as added to the new one."""
        gone = found["removed"] + found["lost"] + found["retyped"] * of_one_type
        suggested = found.total() - found["added"]
        shares = _shares(found, RELATION_KINDS, suggested, found.total() - gone)
        return cls(suggested, {kind: found[kind] for kind in RELATION_KINDS}, shares)


@dataclass(frozen=True, slots=True)
class Outcomes:
    """`shares` are of the suggested spans, except that of `added`, which is of the submitted ones.

    `concepts` counts each concept of an annotation once, by what the curator had to do for its id.
    """

    annotations: int
    suggested: int
    counts: Mapping[Outcome, int]
    shares: Mapping[Outcome, float | None]
    seconds: Timing | None
    concepts: Mapping[ConceptKind, int]
    concept_shares: Mapping[ConceptKind, float | None]
    relations: RelationOutcomes


@dataclass(frozen=True, slots=True)
class Workload:
    """The annotations that were made under one condition or on one screen, and what was submitted in them.

    `edits` is the mean number of spans, concepts and relations that were changed, where a suggestion was shown.
    """

    annotations: int
    spans: int
    relations: int
    edits: float | None
    seconds: Timing | None


@dataclass(frozen=True, slots=True)
class ProjectProgress:
    """`unprompted` annotations had no known suggestion, so like the `blind` ones they count only towards time."""

    completion: Completion
    spans: int
    unprompted: int
    overall: Outcomes
    period: str
    by_period: Mapping[str, Outcomes]
    by_label: Mapping[str, Outcomes]
    by_model: Mapping[str, Outcomes]
    by_curator: Mapping[str, Outcomes]
    curator_names: Mapping[str, str]
    relations: int
    by_relation: Mapping[str, RelationOutcomes]
    blind: Workload
    assisted: Workload
    by_screen: Mapping[str, Workload]


@dataclass(slots=True)
class _Tally:
    annotations: int = 0
    counts: Counter[Outcome] = field(default_factory=Counter)
    concepts: Counter[ConceptKind] = field(default_factory=Counter)
    relations: Counter[RelationKind] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    # The spans that were relabelled away from the one label that is tallied.
    left: int = 0

    def add(self, edits: EditCounts, label: str | None = None) -> None:
        """One annotation, or its part under one label."""
        self.annotations += 1
        if label is not None:
            self.counts["added"] += edits.new_labels.get(label, 0)
            self.left += edits.spans.get((label, "relabelled"), 0)
        for (own, outcome), count in edits.spans.items():
            self.counts[outcome] += count * (label in (None, own))
        for (own, kind), count in edits.concepts.items():
            self.concepts[kind] += count * (label in (None, own))
        for (_, done), count in edits.relations.items():
            self.relations[done] += count * (label is None)

    def outcomes(self) -> Outcomes:
        counts = {kind: self.counts[kind] for kind in OUTCOMES}
        suggested, submitted = (self.counts.total() - counts[kind] for kind in ("added", "removed"))
        shares = _shares(self.counts, OUTCOMES, suggested, submitted - self.left)
        concepts, total = {kind: self.concepts[kind] for kind in CONCEPT_KINDS}, self.concepts.total()
        concept_shares = {kind: count / total if total else None for kind, count in concepts.items()}
        timing, relations = _timing(self.seconds), RelationOutcomes.of(self.relations)
        return Outcomes(
            self.annotations, suggested, counts, shares, timing, concepts, concept_shares, relations
        )


def progress(store: Store, snapshot: GoldSnapshot) -> ProjectProgress:
    """Each curator's standing annotation of each task counts once, at the time of its last change."""
    done = [pair for e in snapshot.entries.values() for pair in zip(e.work.opinions, e.edits, strict=True)]
    done.sort(key=lambda pair: pair[0].made_at)
    period, names = _periods([revision.made_at.astimezone() for revision, _ in done])
    overall = _Tally()
    groups: dict[str, dict[str, _Tally]] = defaultdict(lambda: defaultdict(_Tally))
    by_relation: dict[str, Counter[RelationKind]] = defaultdict(Counter)
    for name, (revision, edits) in zip(names, done, strict=True):
        tallies = [overall, groups["period"][name], groups["curator"][curator(revision)]]
        tallies += [groups["model"][edits.model_version]] if edits.model_version else []
        for tally in tallies:
            tally.add(edits)
            tally.seconds += _seconds(revision)
        for label in {label for label, _ in (*edits.spans, *edits.concepts)} | edits.new_labels.keys():
            groups["label"][label].add(edits, label)
        for (type, kind), count in edits.relations.items():
            by_relation[type][kind] += count
        for type, count in edits.new_types.items():
            by_relation[type]["added"] += count

    def by(group: str) -> dict[str, Outcomes]:
        return {name: tally.outcomes() for name, tally in groups[group].items()}

    return ProjectProgress(
        completion=completion(store, snapshot.project),
        spans=sum(len(work.document.spans) for work in snapshot.works if work.document),
        unprompted=sum(edits.condition is None for _, edits in done),
        overall=overall.outcomes(),
        period=period,
        by_period=by("period"),
        by_label=dict(sorted(by("label").items())),
        by_model=by("model"),
        by_curator=dict(sorted(by("curator").items(), key=lambda item: -item[1].annotations)),
        curator_names={
            id: name for id, name in snapshot.project.curator_names.items() if id in groups["curator"]
        },
        relations=sum(map(_gold_relations, snapshot.entries.values())),
        by_relation={
            name: RelationOutcomes.of(found, of_one_type=True) for name, found in sorted(by_relation.items())
        },
        blind=_workload([pair for pair in done if pair[1].condition == "blind"]),
        assisted=_workload([pair for pair in done if pair[1].condition == "assisted"]),
        by_screen={
            name: _workload([pair for pair in done if pair[0].on_page == on_page])
            for name, on_page in (("page", True), ("label_studio", False))
        },
    )


def _gold_relations(entry: GoldTask) -> int:
    """The gold is mostly one curator's work, whose relations have been counted already."""
    is_merged = len(entry.edits) > 1 or entry.work.adjudication
    return count_relations(entry.work.document) if is_merged else entry.edits[0].related


def _workload(own: Sequence[tuple[Revision, EditCounts]]) -> Workload:
    changed = [edits.changed for _, edits in own if edits.condition == "assisted"]
    return Workload(
        annotations=len(own),
        spans=sum(len(marked(revision).spans) for revision, _ in own),
        relations=sum(edits.related for _, edits in own),
        edits=mean(changed) if changed else None,
        seconds=_timing([seconds for revision, _ in own for seconds in _seconds(revision)]),
    )


def _shares(
    counts: Counter[_Kind], kinds: Sequence[_Kind], suggested: int, submitted: int
) -> dict[_Kind, float | None]:
    wholes = {kind: submitted if kind == "added" else suggested for kind in kinds}
    return {kind: counts[kind] / whole if whole else None for kind, whole in wholes.items()}


def _seconds(revision: Revision) -> list[float]:
    return [revision.seconds] if revision.seconds and revision.seconds > 0 else []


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
