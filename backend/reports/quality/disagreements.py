"""Where curators differ on a task, and the spans and relations that choosing or merging would leave."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import combinations

from backend.domain.adjudications import Adjudication
from backend.domain.project_settings import GoldRule
from backend.domain.projects import Project
from backend.loop.corrections.gold import ResolvedTask, resolve
from backend.loop.corrections.opinions import Place, are_rivals, by_place, labels_of, marked, place_of
from backend.reports.excerpts import Excerpt, excerpt
from backend.reports.quality.caveats import caveat_notes
from backend.reports.quality.disputed_relations import MarkedRelation, check_ends, disputed_relations
from backend.reports.snapshot import curator
from backend.store import Store
from corpora import Document, Span
from corpora.concepts import verdict_set
from corpora.errors import UserError
from corpora.relations import TypedPair
from corpora.text.layer import Layer

RULES: Mapping[GoldRule, str] = {
    "latest": "the annotation that was saved last is used",
    "first": "the annotation that was submitted first is used",
    "majority": "the spans, concepts and relations that more than half of the curators gave are used",
    "agreed": "only the spans, concepts and relations that every curator gave are used",
}


@dataclass(frozen=True, slots=True)
class CuratorAnnotation:
    """`revision` is its id in the store."""

    revision: int
    curator: str
    made_at: datetime
    ground_truth: bool
    document: Document


@dataclass(frozen=True, slots=True)
class MarkedSpan:
    """A span with the revisions that have it. Those in `without_concept` marked it and left its box empty."""

    span: Span
    excerpt: Excerpt
    marked_by: tuple[int, ...]
    without_concept: tuple[int, ...]
    in_gold: bool
    open: bool


@dataclass(frozen=True, slots=True)
class Dispute:
    """`differences` and `relations` keep their numbers while the revisions and the decision stay the same."""

    task_id: int
    document_id: str | None
    annotations: tuple[CuratorAnnotation, ...]
    agreed: tuple[MarkedSpan, ...]
    differences: tuple[MarkedSpan, ...]
    decision: Adjudication | None
    relations: tuple[MarkedRelation, ...] = ()

    @property
    def revisions(self) -> list[int]:
        return [annotation.revision for annotation in self.annotations]

    @property
    def replaces(self) -> int | None:
        return self.decision.id if self.decision else None

    @property
    def reopened(self) -> bool:
        """Whether a decision stands for a part of the task, and later work has opened the rest."""
        is_open = any(d.open for d in self.differences) or any(r.open for r in self.relations)
        return self.decision is not None and is_open

    @property
    def in_question(self) -> dict[int, MarkedSpan]:
        """The differences to decide now, by number."""
        reopened = self.reopened
        return {number: d for number, d in enumerate(self.differences) if d.open or not reopened}

    @property
    def relations_in_question(self) -> dict[int, MarkedRelation]:
        reopened = self.reopened
        return {number: r for number, r in enumerate(self.relations) if r.open or not reopened}

    @property
    def missing_concepts(self) -> list[MarkedSpan]:
        return [agreed for agreed in self.agreed if agreed.without_concept]

    def curators(self, revisions: Collection[int]) -> list[str]:
        return [annotation.curator for annotation in self.annotations if annotation.revision in revisions]

    def quiet_in(self, annotation: CuratorAnnotation) -> frozenset[Span]:
        """A curator's spans that are not in question."""
        asked = {place_of(difference.span) for difference in self.in_question.values()}
        return frozenset(span for span in annotation.document.spans if place_of(span) not in asked)

    def gaps_in(self, annotation: CuratorAnnotation) -> tuple[Span, ...]:
        """Where only others marked anything, as spans without a label."""
        asked = self.in_question.values()
        own = Layer(d.span for d in asked if annotation.revision in d.marked_by)
        places = {(d.span.start, d.span.end) for d in asked}
        return tuple(Span(start, end, "") for start, end in sorted(places) if not own.touching(start, end))

    def choice(self, revision: int) -> list[Span]:
        """One curator's side of what is in question. Under a label that they did not have, the gold stays."""
        chosen = next((one for one in self.annotations if one.revision == revision), None)
        if chosen is None:
            raise UserError(f"That annotation is not among those of task {self.task_id}.")
        asked, labels = self.in_question, labels_of(chosen.document)
        return self._with_agreed(
            d
            for number, d in enumerate(self.differences)
            if (revision in d.marked_by if number in asked and d.span.label in labels else d.in_gold)
        )

    def merge(self, kept: Collection[int]) -> list[Span]:
        """The agreed spans and the differences with these numbers."""
        if not set(kept) <= set(range(len(self.differences))):
            raise UserError(f"Task {self.task_id} has no such span to keep.")
        chosen = [self.differences[number] for number in sorted(set(kept))]
        readings = [set(map(place_of, annotation.document.spans)) for annotation in self.annotations]
        readings.append({place_of(d.span) for d in self.differences if d.in_gold})
        for one, other in combinations(chosen, 2):
            places = place_of(one.span), place_of(other.span)
            if places[0] == places[1] or are_rivals(*places, readings):
                raise UserError(
                    f"{_described(one, other)} and {_described(other, one)} are two readings of one mention. "
                    "Keep one of them."
                )
        return self._with_agreed(chosen)

    def relation_choice(self, revision: int) -> dict[TypedPair, bool]:
        """As `choice`. Where the curator has no say, the gold stays."""
        asked = self.relations_in_question
        return {
            r.pair: revision in r.marked_by if number in asked and revision in r.voters else r.in_gold
            for number, r in enumerate(self.relations)
        }

    def relation_merge(self, kept: Collection[int], spans: Sequence[Span]) -> dict[TypedPair, bool]:
        """The relations with these numbers are kept, and each needs both its ends among the `spans`."""
        if not set(kept) <= set(range(len(self.relations))):
            raise UserError(f"Task {self.task_id} has no such relation to keep.")
        merged = replace(self.annotations[0].document, spans=tuple(spans))
        check_ends([self.relations[number] for number in sorted(kept)], merged)
        return {relation.pair: number in kept for number, relation in enumerate(self.relations)}

    def _with_agreed(self, chosen: Iterable[MarkedSpan]) -> list[Span]:
        return sorted((one.span for one in (*self.agreed, *chosen)), key=place_of)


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
    annotations = [
        CuratorAnnotation(o.id, curator(o), o.made_at, o.ground_truth, marked(o)) for o in task.opinions
    ]
    annotations.sort(key=lambda annotation: (len(annotation.curator), annotation.curator))
    gold = {place_of(span): span for span in (task.document.spans if task.document else ())}
    holders: dict[Place, dict[int, Span]] = {place: {} for place in gold}
    for annotation in annotations:
        for span in annotation.document.spans:
            holders.setdefault(place_of(span), {})[annotation.revision] = span
    agreed: list[MarkedSpan] = []
    differences: list[MarkedSpan] = []
    for place, spans in sorted(holders.items()):
        around = excerpt(annotations[0].document.text, *place[:2])
        found = list(_readings(spans, gold.get(place), around, open=place in task.unsettled))
        unanimous = place not in task.differing and all(one.in_gold and one.marked_by for one in found)
        (agreed if unanimous else differences).extend(found)
    return Dispute(
        task_id=task.task_id,
        document_id=task.document.id if task.document else None,
        annotations=tuple(annotations),
        agreed=tuple(agreed),
        differences=tuple(differences),
        decision=task.adjudication,
        relations=disputed_relations(task),
    )


def _has_empty_box(task: ResolvedTask) -> bool:
    places = by_place(map(marked, task.opinions)).values()
    return any(len({bool(verdict_set(span)) for span in spans}) > 1 for spans in places)


def _readings(
    spans: Mapping[int, Span], gold: Span | None, around: Excerpt, *, open: bool
) -> Iterator[MarkedSpan]:
    """One for each concept that is given at a place. Where there is just one, an empty box goes with it."""
    every: Sequence[Span] = [*spans.values(), *([gold] if gold else [])]
    readings = {verdict_set(span): span for span in every}
    empty = tuple(revision for revision, span in spans.items() if not verdict_set(span))
    filled = len(readings) == 2 and frozenset() in readings and (gold is None or bool(verdict_set(gold)))
    for concepts, span in sorted(readings.items(), key=lambda reading: sorted(reading[0])):
        if concepts or not filled:
            by = tuple(r for r, own in spans.items() if filled or verdict_set(own) == concepts)
            yield MarkedSpan(span, around, by, empty if filled else (), span is gold, open)


def _described(one: MarkedSpan, other: MarkedSpan) -> str:
    """With whatever tells it from the other."""
    same_place = place_of(one.span) == place_of(other.span)
    concepts = f" {' '.join(one.span.concepts) or 'without a concept'}" if same_place else ""
    return f"“{one.excerpt.mention}” as {one.span.label}{concepts}"
