"""Where curators differ on a task, and the spans that choosing or merging would leave."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations

from backend.domain.project_settings import GoldRule
from backend.domain.projects import Project
from backend.loop.corrections.gold import Work, resolve
from backend.loop.memory.phrases import Layer
from backend.reports.excerpts import Excerpt, excerpt
from backend.reports.snapshot import GoldSnapshot, curator
from backend.store import Store
from corpora import Document, Span
from corpora.errors import UserError

RULES: Mapping[GoldRule, str] = {
    "latest": "the annotation that was changed last is used",
    "first": "the annotation that was finished first is used",
    "majority": "the spans that more than half of the curators marked are used",
    "agreed": "only the spans that every curator marked are used",
}


@dataclass(frozen=True, slots=True)
class View:
    """One curator's annotation. `revision` is its id in the store."""

    revision: int
    curator: str
    made_at: datetime
    ground_truth: bool
    document: Document


@dataclass(frozen=True, slots=True)
class Difference:
    """A span that some curators marked and others did not. `marked_by` holds revisions."""

    span: Span
    excerpt: Excerpt
    marked_by: tuple[int, ...]
    in_gold: bool


@dataclass(frozen=True, slots=True)
class Dispute:
    task_id: int
    document_id: str | None
    views: tuple[View, ...]
    agreed: tuple[Span, ...]
    differences: tuple[Difference, ...]
    settled_by: str | None
    settled_at: datetime | None

    @property
    def revisions(self) -> list[int]:
        return [view.revision for view in self.views]

    def agreed_in(self, view: View) -> frozenset[Span]:
        agreed = set(map(_identity, self.agreed))
        return frozenset(span for span in view.document.spans if _identity(span) in agreed)

    def gaps_in(self, view: View) -> tuple[Span, ...]:
        """Where only others marked anything, as spans without a label."""
        own = Layer(d.span for d in self.differences if view.revision in d.marked_by)
        places = {(d.span.start, d.span.end) for d in self.differences}
        return tuple(Span(start, end, "") for start, end in sorted(places) if not own.touching(start, end))

    def choice(self, revision: int) -> list[Span]:
        """One curator's spans. Under a label that they did not have, the gold stays as it is."""
        view = next((view for view in self.views if view.revision == revision), None)
        if view is None:
            raise UserError(f"That annotation is not among those of task {self.task_id}.")
        return self.merge(
            [
                number
                for number, difference in enumerate(self.differences)
                if revision in difference.marked_by
                or (difference.in_gold and difference.span.label not in (view.document.labels or ()))
            ]
        )

    def merge(self, kept: Collection[int]) -> list[Span]:
        """The agreed spans and the differences with these numbers."""
        if not set(kept) <= set(range(len(self.differences))):
            raise UserError(f"Task {self.task_id} has no such span to keep.")
        chosen = [self.differences[number] for number in sorted(set(kept))]
        for one, other in combinations(chosen, 2):
            rivals = one.span.label == other.span.label and one.span.overlaps(other.span)
            if rivals and set(one.marked_by).isdisjoint(other.marked_by):
                raise UserError(
                    f"“{one.excerpt.mention}” and “{other.excerpt.mention}” are two readings of one "
                    f"{one.span.label} mention. Keep one of them."
                )
        return sorted([*self.agreed, *(d.span for d in chosen)], key=lambda s: (s.start, s.end, s.label))


def disputed_works(snapshot: GoldSnapshot, *, settled: bool) -> list[Work]:
    return [e.work for e in snapshot.entries.values() if e.disputed and bool(e.work.adjudication) == settled]


def find_dispute(store: Store, project: Project, task_id: int) -> Dispute:
    for work in list(resolve(store, project, task_id=task_id)):
        if work.disputed:
            return dispute(work)
    raise UserError(f"Curators do not differ on task {task_id}, so there is nothing to settle.")


def dispute(work: Work) -> Dispute:
    views = [
        View(o.id, curator(o), o.made_at, o.ground_truth, o.document) for o in work.opinions if o.document
    ]
    views.sort(key=lambda view: (len(view.curator), view.curator))
    spans = {_identity(span): span for view in views for span in view.document.spans}
    marked = {view.revision: set(map(_identity, view.document.spans)) for view in views}
    gold = set(map(_identity, work.document.spans if work.document else ()))
    agreed, differences = [], []
    for identity, span in sorted(spans.items()):
        by = tuple(revision for revision, own in marked.items() if identity in own)
        if len(by) >= sum(span.label in (view.document.labels or ()) for view in views):
            agreed.append(span)
        else:
            around = excerpt(views[0].document.text, span.start, span.end)
            differences.append(Difference(span, around, by, identity in gold))
    decision = work.adjudication
    return Dispute(
        task_id=work.task_id,
        document_id=work.document.id if work.document else None,
        views=tuple(views),
        agreed=tuple(agreed),
        differences=tuple(differences),
        settled_by=decision.author if decision else None,
        settled_at=decision.made_at if decision else None,
    )


def _identity(span: Span) -> tuple[int, int, str, tuple[str, ...]]:
    return span.start, span.end, span.label, tuple(sorted(set(span.concepts)))
