"""Where curators differ on a task, and what choosing or merging would leave."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from backend.domain.gold.adjudications import Adjudication
from backend.domain.project_settings import GoldRule
from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.loop.gold.resolving import ResolvedTask, resolve
from backend.loop.gold.settling import Verdicts
from backend.loop.layers import LAYERS
from backend.loop.layers.layer import Layer
from backend.loop.layers.opinions import by_place, marked, place_of
from backend.loop.layers.polls import Option, Reading
from backend.reports.excerpts import Excerpt, excerpt
from backend.reports.quality.caveats import caveat_notes
from backend.reports.snapshot import curator
from backend.store import Store
from corpora import Span
from corpora.concepts import verdict_set
from corpora.errors import UserError
from corpora.text import layer as stretches

RULES: Mapping[GoldRule, str] = {
    "latest": "the annotation that was saved last is used",
    "first": "the annotation that was submitted first is used",
    "majority": "the spans, concepts, relations and choices that more than half of the curators gave are used",
    "agreed": "only the spans, concepts, relations and choices that every curator gave are used",
}


@dataclass(frozen=True, slots=True)
class Difference:
    """One of a layer's options. Its `number` stays while the revisions and the decision do."""

    layer: Layer
    option: Option
    number: int
    excerpt: Excerpt | None
    open: bool


@dataclass(frozen=True, slots=True)
class Dispute:
    """`readings` has each layer's of the annotations, and then of the gold."""

    task_id: int
    document_id: str | None
    annotations: Sequence[Revision]
    agreed: Sequence[Difference]
    differences: Sequence[Difference]
    decision: Adjudication | None
    readings: Mapping[Layer, Sequence[Reading]]

    @property
    def revisions(self) -> list[int]:
        return [annotation.id for annotation in self.annotations]

    @property
    def replaces(self) -> int | None:
        return self.decision.id if self.decision else None

    @property
    def reopened(self) -> bool:
        """Whether a decision stands for a part of the task, and later work has opened the rest."""
        return self.decision is not None and any(difference.open for difference in self.differences)

    @property
    def in_question(self) -> list[Difference]:
        """The differences to decide now."""
        return [d for d in self.differences if d.open] if self.reopened else list(self.differences)

    @property
    def missing_concepts(self) -> list[Difference]:
        return [agreed for agreed in self.agreed if agreed.option.abstained]

    def by_layer(self, differences: Sequence[Difference]) -> dict[Layer, list[Difference]]:
        return {layer: [d for d in differences if d.layer is layer] for layer in self.readings}

    def curators(self, revisions: Collection[int]) -> list[str]:
        return [curator(annotation) for annotation in self.annotations if annotation.id in revisions]

    def quiet_in(self, annotation: Revision) -> frozenset[Span]:
        """A curator's spans that are not in question."""
        asked = {place_of(d.option.span) for d in self.in_question if d.option.span}
        return frozenset(span for span in marked(annotation).spans if place_of(span) not in asked)

    def gaps_in(self, annotation: Revision) -> tuple[Span, ...]:
        """Where only others marked anything, as spans without a label."""
        own = stretches.Layer(set(marked(annotation).spans) - self.quiet_in(annotation))
        places = {(span.start, span.end) for d in self.in_question if (span := d.option.span)}
        return tuple(Span(start, end, "") for start, end in sorted(places) if not own.touching(start, end))

    def choice(self, revision: int) -> Verdicts:
        """One curator's side of what is in question. Where they have no say, the gold stays."""
        if revision not in self.revisions:
            raise UserError(f"That annotation is not among those of task {self.task_id}.")
        asked = {d.number for d in self.in_question if revision in d.option.voters}
        kept = [d for d in self.differences if d.number in asked and revision in d.option.marked_by]
        return self._verdicts(
            kept + [d for d in self.differences if d.number not in asked and d.option.in_gold]
        )

    def merge(self, kept: Collection[int]) -> Verdicts:
        """What is agreed, and the differences with these numbers."""
        if not set(kept) <= set(range(len(self.differences))):
            raise UserError(f"Task {self.task_id} has no such difference to keep.")
        chosen = [self.differences[number] for number in sorted(set(kept))]
        verdicts = self._verdicts(chosen)
        gold = replace(marked(self.annotations[0]), spans=tuple(verdicts.spans))
        for layer, own in self.by_layer(chosen).items():
            for one, other in combinations((difference.option for difference in own), 2):
                if one.key == other.key or layer.are_rivals(one.key, other.key, self.readings[layer]):
                    both = (
                        " ".join((f"“{o.words}” as", o.group, *(w for _, w in o.details)))
                        for o in (one, other)
                    )
                    raise UserError(
                        f"{' and '.join(both)} are two readings of one mention. Keep one of them."
                    )
            for difference in own:
                layer.check(difference.option, gold)
        return verdicts

    def _verdicts(self, chosen: Sequence[Difference]) -> Verdicts:
        first, *others = self.by_layer(self.differences).items()
        spans = (d.option.value for d in (*self.agreed, *chosen) if d.layer is first[0])
        kept = {d.option.key: d.option.value for d in chosen}
        keys = {layer: dict.fromkeys(d.option.key for d in own) for layer, own in others}
        rows = {x.name: [(*x.fields(key), kept.get(key)) for key in own] for x, own in keys.items()}
        return Verdicts(sorted(spans, key=place_of), rows)


@dataclass(frozen=True, slots=True)
class ReviewLists:
    """The tasks that are `open` or `settled`, and those with a `missing` concept. `notes` name uncounted work."""

    tasks: Mapping[str, Sequence[ResolvedTask]]
    notes: Sequence[str]


def review_lists(tasks: Iterable[ResolvedTask]) -> ReviewLists:
    lists: dict[str, list[ResolvedTask]] = {"open": [], "settled": [], "missing": []}
    caveats: dict[str, list[int]] = {}
    for task in tasks:
        if task.open or task.adjudication:
            lists["open" if task.open else "settled"].append(task)
        if len(task.opinions) > 1 and _has_empty_box(task) and dispute(task).missing_concepts:
            lists["missing"].append(task)
        for caveat in task.caveats:
            caveats.setdefault(caveat, []).append(task.task_id)
    return ReviewLists(lists, caveat_notes(caveats))


def find_dispute(store: Store, project: Project, task_id: int) -> Dispute:
    for task in list(resolve(store, project, task_id=task_id)):
        if task.disputed or task.adjudication:
            return dispute(task)
    raise UserError(f"Curators do not differ on task {task_id}, so there is nothing to settle.")


def dispute(task: ResolvedTask) -> Dispute:
    opinions = sorted(task.opinions, key=lambda opinion: (len(curator(opinion)), curator(opinion)))
    gold, unsettled = replace(opinions[0], document=task.document), task.unsettled
    readings = {layer: [*layer.read(opinions), *layer.read([gold])] for layer in LAYERS if layer.headings}
    agreed, differences = list[Difference](), list[Difference]()
    for layer, (*said, in_gold) in readings.items():
        by_revision = dict(zip((opinion.id for opinion in opinions), said, strict=True))
        for option in layer.options(by_revision, in_gold, task.differing, task.decided):
            around = excerpt(marked(gold).text, span.start, span.end) if (span := option.span) else None
            found = agreed if option.agreed else differences
            found.append(Difference(layer, option, len(found), around, option.key in unsettled))
    return Dispute(task.task_id, marked(gold).id, opinions, agreed, differences, task.adjudication, readings)


def _has_empty_box(task: ResolvedTask) -> bool:
    places = by_place(map(marked, task.opinions)).values()
    return any(len({bool(verdict_set(span)) for span in spans}) > 1 for spans in places)
