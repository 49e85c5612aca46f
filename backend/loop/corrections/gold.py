"""Resolving each task's gold, for training, export and reports alike."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from backend.domain.adjudications import Adjudication
from backend.domain.clock import now
from backend.domain.project_settings import GoldRule
from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.store import Store, adjudications, projects, revisions
from corpora import Document, Span
from corpora.document import text_hash
from corpora.errors import UserError
from corpora.formats.label_studio.tasks import identify

GOLD = "gold"
HELD_OUT_PERCENT = 15
_NOT_GOLD = ("unreadable", "unreviewed", "skipped", "deleted")


@dataclass(frozen=True, slots=True)
class Work:
    """A task that has annotations. `status` is gold, or else why not; `opinions` has one for each curator."""

    task_id: int
    status: str
    document: Document | None
    opinions: tuple[Revision, ...] = ()
    adjudication: Adjudication | None = None

    @property
    def disputed(self) -> bool:
        """Whether curators differ, in spans or concepts, under the labels that they all had."""
        documents = [opinion.document for opinion in self.opinions if opinion.document]
        shared = set.intersection(*(set(d.labels or ()) for d in documents)) if documents else set()
        views = {
            frozenset((s.start, s.end, s.label, frozenset(s.concepts)) for s in d.spans if s.label in shared)
            for d in documents
        }
        return len(views) > 1


def percentile(hash_of_text: str) -> int:
    """A text's fixed place among all texts, from 0 to 99."""
    return int(hash_of_text[:8], 16) % 100


def is_held_out(hash_of_text: str) -> bool:
    """Whether a text is kept for the gate and never trained on."""
    return percentile(hash_of_text) < HELD_OUT_PERCENT


def resolve(
    store: Store,
    project: Project,
    *,
    rule: GoldRule | None = None,
    as_of: datetime | None = None,
    include: Collection[str] = (),
    task_id: int | None = None,
) -> Iterator[Work]:
    """Each annotated task once, in order. One that is not gold has a document only if `include` names why."""
    with store.read() as session:
        decisions = adjudications.latest(session, project.id, as_of=as_of)
        every = revisions.every(session, project.id, task_id=task_id, as_of=as_of)
        for task, history in groupby(every, key=lambda revision: revision.task_id):
            standing = sorted({r.annotation_id: r for r in history}.values(), key=lambda r: (r.made_at, r.id))
            work = _resolve(task, standing, decisions.get(task), rule or project.settings.gold_rule, include)
            if work.document:
                named = identify(work.document, id_field=project.settings.id_field, fallback=str(task))
                work = replace(work, document=named)
            yield work


def distinct_gold(store: Store, project: Project) -> dict[str, Work]:
    """The gold by the hash of its text. A text that is in several tasks counts once, as its last task has it."""
    return {
        text_hash(work.document.text): work
        for work in resolve(store, project)
        if work.document and work.document.text.strip()
    }


def adjudicate(
    store: Store,
    project: Project,
    task_id: int,
    spans: Sequence[Span],
    *,
    settles: Collection[int],
    author: str,
) -> None:
    """Record the lead's decision on the revisions that they saw."""
    current = [opinion.id for work in resolve(store, project, task_id=task_id) for opinion in work.opinions]
    if not current or set(current) != set(settles):
        raise UserError(
            f"The annotations of task {task_id} have changed. Look at them again before deciding."
        )
    decision = Adjudication(task_id, author, tuple(current), tuple(spans), now())
    with store.write() as session:
        adjudications.add(session, project.id, decision, clock=projects.tick(session, project.id))


def _resolve(
    task_id: int,
    standing: Sequence[Revision],
    adjudication: Adjudication | None,
    rule: GoldRule,
    include: Collection[str],
) -> Work:
    reviewed = [(r, r.document) for r in standing if r.kind == "reviewed" and not r.deleted and r.document]
    if not reviewed:
        latest = {"deleted" if r.deleted else r.kind: r for r in standing}
        reasons = [reason for reason in _NOT_GOLD if reason in latest]
        wanted = next((reason for reason in reasons if reason in include and latest[reason].document), None)
        return Work(task_id, wanted or reasons[0], latest[wanted].document if wanted else None)
    # Work on an earlier text of the task cannot be compared with work on the present one.
    same_text = [(r, document) for r, document in reviewed if document.text == reviewed[-1][1].text]
    by_curator = {r.author or r.annotation_id: (r, document) for r, document in same_text}
    voices = sorted(by_curator.values(), key=lambda voice: (voice[0].made_at, voice[0].id))
    opinions = tuple(revision for revision, _ in voices)
    documents = [document for _, document in voices]
    if adjudication and set(adjudication.settles) == {opinion.id for opinion in opinions}:
        return Work(task_id, GOLD, _merged(documents, adjudication.spans), opinions, adjudication)
    if truths := [document for revision, document in same_text if revision.ground_truth]:
        return Work(task_id, GOLD, truths[-1], opinions)
    if rule in ("latest", "first") or len(documents) == 1:
        return Work(task_id, GOLD, documents[0 if rule == "first" else -1], opinions)
    return Work(task_id, GOLD, _merged(documents, _vote(documents, unanimous=rule == "agreed")), opinions)


def _vote(documents: Sequence[Document], *, unanimous: bool) -> list[Span]:
    """Spans marked by more than half, or by all, of the curators who had their label."""
    spans = {(s.start, s.end, s.label): s for document in documents for s in document.spans}
    votes = Counter((s.start, s.end, s.label) for document in documents for s in document.spans)
    voters = Counter(label for document in documents for label in document.labels or ())
    return [
        span
        for place, span in sorted(spans.items())
        if (votes[place] >= voters[span.label] if unanimous else 2 * votes[place] > voters[span.label])
    ]


def _merged(documents: Sequence[Document], spans: Sequence[Span]) -> Document:
    """These spans on the curators' document, with each curator's relations between them."""
    ids = {(s.start, s.end, s.label): f"T{number}" for number, s in enumerate(spans, 1)}
    relations = {}
    for document in documents:
        renamed = {s.id: ids.get((s.start, s.end, s.label)) for s in document.spans}
        for relation in document.relations:
            arguments = tuple(filter(None, map(renamed.get, relation.arguments)))
            if len(arguments) == len(relation.arguments):
                relations[relation.type, arguments] = replace(relation, arguments=arguments)
    return replace(
        documents[-1],
        spans=tuple(replace(span, id=ids[span.start, span.end, span.label]) for span in spans),
        labels=tuple(dict.fromkeys(label for document in documents for label in document.labels or ())),
        relations=tuple(relations.values()),
    )
