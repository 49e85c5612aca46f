"""Resolving each task's gold, for training, export and reports alike."""

from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from typing import Any, Literal

from sqlalchemy.orm import Session

from backend.domain import provenance
from backend.domain.batches import batches
from backend.domain.gold.adjudications import Adjudication
from backend.domain.project_settings import GoldRule
from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.loop.gold.decisions import precedent
from backend.loop.gold.voting import Ballot
from backend.loop.intake.relations import still_lost
from backend.loop.layers.drawing import once_each
from backend.loop.layers.opinions import marked, one_each, saved
from backend.loop.mending.history import at_own_time, following_mends
from backend.store import Store, revisions
from backend.store.review import adjudications
from corpora import Document, Span
from corpora.document import Relation, text_hash
from corpora.formats.label_studio.tasks import identify

GOLD = "gold"
_TASKS_AT_ONCE = 200
_NOT_GOLD = ("unreadable", "unreviewed", "skipped", "deleted")

# Why a task's gold may not be all that its curators decided.
Caveat = Literal["twice", "mixed texts", "partly unreadable"]


@dataclass(frozen=True, slots=True)
class ResolvedTask:
    """A task that has annotations. `status` is gold, or else why not; `opinions` has one for each curator.

    `differing`, `decided` and `changed_since_decision` hold keys of all layers.
    """

    task_id: int
    status: str
    document: Document | None
    opinions: tuple[Revision, ...] = ()
    adjudication: Adjudication | None = None
    differing: Set[Any] = frozenset()
    decided: Set[Any] = frozenset()
    changed_since_decision: Set[Any] = frozenset()
    caveats: tuple[Caveat, ...] = ()
    history: tuple[Revision, ...] = ()

    @property
    def disputed(self) -> bool:
        return bool(self.differing)

    @property
    def unsettled(self) -> Set[Any]:
        """Where curators differ and no decision stands."""
        return self.differing & self.changed_since_decision if self.adjudication else self.differing

    @property
    def open(self) -> bool:
        return bool(self.unsettled)

    @property
    def lost_relations(self) -> tuple[Relation, ...]:
        """The relations whose line a curator lost with a span, and of whose concepts the gold says nothing."""
        lost = [relation for opinion in self.opinions for relation in opinion.lost_relations]
        return still_lost(lost, self.document) if self.document else ()


def resolve(
    store: Store,
    project: Project,
    *,
    rule: GoldRule | None = None,
    as_of: datetime | None = None,
    include: Collection[str] = (),
    task_id: int | None = None,
) -> Iterator[ResolvedTask]:
    """Each annotated task once, in order. One that is not gold has a document only if `include` names why."""
    with store.read() as session:
        decisions = adjudications.latest(
            session, project.id, task_ids=None if task_id is None else [task_id], as_of=as_of
        )
        every = revisions.every(session, project.id, task_id=task_id, as_of=as_of)
        for task, history in groupby(every, key=lambda revision: revision.task_id):
            yield _resolve(project, tuple(history), decisions.get(task), rule, include)


def gold_of(session: Session, project: Project, task_ids: Iterable[int]) -> Iterator[ResolvedTask]:
    """Those of these tasks that have gold now. The ids are to be in order."""
    for batch in batches(task_ids, _TASKS_AT_ONCE):
        decisions = adjudications.latest(session, project.id, task_ids=batch)
        for id, history in groupby(revisions.of_tasks(session, project.id, batch), key=lambda r: r.task_id):
            if (task := _resolve(project, tuple(history), decisions.get(id), None, ())).status == GOLD:
                yield task


def as_submitted(
    project: Project, task: ResolvedTask, *, rule: GoldRule | None, include: Collection[str]
) -> ResolvedTask:
    """The task resolved as if Curaloop had derived nothing, so that another curator's typed id can take its place."""

    def plain(spans: Sequence[Span]) -> tuple[Span, ...]:
        return tuple(map(provenance.as_submitted, spans))

    def drawn(document: Document) -> Document:
        return replace(provenance.as_drawn(document), spans=plain(document.spans))

    history = tuple(replace(r, document=r.document and drawn(r.document)) for r in task.history)
    decision = task.adjudication and replace(task.adjudication, spans=plain(task.adjudication.spans))
    return _resolve(project, history, decision, rule, include)


def distinct_gold(store: Store, project: Project) -> dict[str, ResolvedTask]:
    """The gold by the hash of its text. A text that is in several tasks counts once, as its last task has it."""
    return {
        text_hash(task.document.text): task
        for task in resolve(store, project)
        if task.document and task.document.text.strip()
    }


def _resolve(
    project: Project,
    history: tuple[Revision, ...],
    decision: Adjudication | None,
    rule: GoldRule | None,
    include: Collection[str],
) -> ResolvedTask:
    choices = project.schema.choices
    history = tuple(replace(r, document=r.document and replace(r.document, choices=choices)) for r in history)
    last = {revision.annotation_id: revision for revision in history}.values()
    standing = sorted((at_own_time(revision, history) for revision in last), key=saved)
    live = [revision for revision in standing if not revision.deleted]
    if any(revision.kind == "reviewed" and revision.document for revision in live):
        task = _gold(history, live, decision, rule or project.settings.gold_rule)
    else:
        task = _not_gold(standing, include)
    named = task.document and identify(
        once_each(task.document), id_field=project.settings.id_field, fallback=str(task.task_id)
    )
    return replace(task, document=named, history=history)


def _not_gold(standing: Sequence[Revision], include: Collection[str]) -> ResolvedTask:
    latest = {"deleted" if revision.deleted else revision.kind: revision for revision in standing}
    reasons = [reason for reason in _NOT_GOLD if reason in latest]
    wanted = next((reason for reason in reasons if reason in include and latest[reason].document), None)
    document = latest[wanted].document if wanted else None
    return ResolvedTask(standing[0].task_id, wanted or reasons[0], document)


def _gold(
    history: Sequence[Revision], live: Sequence[Revision], decision: Adjudication | None, rule: GoldRule
) -> ResolvedTask:
    reviewed = [revision for revision in live if revision.kind == "reviewed" and revision.document]
    # Work on an earlier text of the task cannot be compared with work on the present one.
    same_text = [revision for revision in reviewed if marked(revision).text == marked(reviewed[-1]).text]
    opinions = one_each(same_text)
    found: dict[Caveat, bool] = {
        "twice": len(opinions) < len(same_text),
        "mixed texts": len(same_text) < len(reviewed),
        "partly unreadable": any(revision.kind == "unreadable" for revision in live),
    }
    caveats = tuple(caveat for caveat, holds in found.items() if holds)
    task = ResolvedTask(opinions[0].task_id, GOLD, opinions[0].document, opinions, caveats=caveats)
    # Once every annotation that the lead saw is gone, the task has been started afresh.
    remaining = {revision.annotation_id for revision in live if revision.kind != "skipped"}
    if decision and not any(r.id in decision.settles and r.annotation_id in remaining for r in history):
        decision = None
    if len(opinions) == 1 and decision is None:
        return task
    past = precedent(*following_mends(decision, history), marked(opinions[0]).text) if decision else None
    document, differing, decided, changed = Ballot.of(opinions, rule, reviewed=same_text).merge(past)
    task = replace(task, document=document, adjudication=decision if past else None)
    return replace(task, differing=differing, decided=decided, changed_since_decision=changed)
