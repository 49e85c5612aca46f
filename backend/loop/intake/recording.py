"""Storing curators' work. Webhooks and the periodic pull both come here, and repeating a call changes nothing."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy.orm import Session

from backend.domain.batches import batches
from backend.domain.projects import Project
from backend.domain.provenance import SOUGHT
from backend.domain.revisions import SET_ASIDE, AnnotationState, Revision
from backend.domain.suggestions import Suggestion
from backend.domain.tasks import Task
from backend.loop.intake import standing
from backend.loop.intake.boundaries import without_covered
from backend.loop.intake.derivation import derive_concepts
from backend.loop.intake.relations import with_relations
from backend.loop.intake.seen import suggestion_named, suggestion_seen
from backend.loop.mending.arriving import as_mended
from backend.loop.mention_index import changing_gold
from backend.loop.picker.choosing import MESH_LABELS
from backend.loop.vocabularies import ProjectVocabularies, project_vocabularies
from backend.store import Store, annotations, projects, revisions, tasks
from corpora.concepts import verdict_of

# Few enough that a transaction never keeps a webhook waiting for long.
BATCH = 20
_SUBMITTED = ("reviewed", "unreviewed")


@dataclass(frozen=True, slots=True)
class Submission:
    """A revision as it arrives. `task` is None when its text could not be read.

    The revision's `suggestion_id` is the one that its regions carry. `prefilled_at` is the earliest time
    at which the curator can have opened the task, given only if a prediction of ours was then shown.
    """

    revision: Revision
    task: Task | None
    original: Sequence[Any]
    prefilled_at: datetime | None = None
    concepts_editable: bool = False
    # Whether it is known to be the annotation's first save.
    is_new: bool = False
    # Gives the revision the ids to store it under, where its source may have used them before for other work.
    place: Callable[[Session, int, Revision], Revision] | None = None
    # The spans whose regions do not quote their words, and so cannot follow them through an edit of the text.
    unquoted: frozenset[str] = frozenset()


def record(store: Store, project: Project, submissions: Iterable[Submission]) -> int:
    """Store what is new, durably, and count it."""
    stored = 0
    for batch in batches(submissions, BATCH):
        with store.read() as session:
            known = revisions.readable(session, project.id, [s.revision.annotation_id for s in batch])
        fresh = [
            s
            for s in batch
            if (s.revision.annotation_id, s.revision.task_id, s.revision.made_at) not in known
        ]
        if fresh:
            vocabularies = _opened_vocabularies(store, project, fresh)
            with changing_gold(store, project) as session:
                if _are_first(session, project.id, fresh):
                    stored += _record_first(session, project, fresh, vocabularies)
                else:
                    stored += sum(_record(session, project, one, vocabularies) for one in fresh)
    return stored


def preview(store: Store, project: Project, submission: Submission) -> tuple[Revision, Suggestion | None]:
    """What a submission would be stored as, and the suggestion that it corrects."""
    vocabularies, new = _opened_vocabularies(store, project, [submission]), submission.revision
    with store.read() as session:
        earlier = revisions.history(session, project.id, new.annotation_id)
        return _interpreted(session, project, submission, new, earlier, vocabularies)


def delete_annotations(store: Store, project: Project, annotation_ids: Collection[int]) -> None:
    for batch in batches(annotation_ids, BATCH):
        with changing_gold(store, project) as session:
            for annotation_id in batch:
                standing.delete(session, project.id, annotations.get(session, project.id, annotation_id))


def delete_tasks(
    store: Store, project: Project, task_ids: Collection[int], *, with_annotations: bool = True
) -> None:
    for batch in batches(task_ids, 5 * BATCH):
        with changing_gold(store, project) as session:
            projects.tick(session, project.id)
            tasks.mark_deleted(session, project.id, batch)
            for state in annotations.of_tasks(session, project.id, batch) if with_annotations else ():
                standing.delete(session, project.id, state)


def _opened_vocabularies(
    store: Store, project: Project, submissions: Iterable[Submission]
) -> ProjectVocabularies:
    """Opening one may write to the store, so it is done before the transaction."""
    vocabularies = project_vocabularies(store, project)
    documents = filter(None, (submission.revision.document for submission in submissions))
    used = {
        s.label for document in documents for s in document.spans if verdict_of(s) or SOUGHT in s.provenance
    }
    for label in used.union(project.label_names, MESH_LABELS) if used else ():
        vocabularies.of(label)
    return vocabularies


def _record(
    session: Session, project: Project, submission: Submission, vocabularies: ProjectVocabularies
) -> bool:
    project_id = project.id
    new = (
        submission.place(session, project_id, submission.revision)
        if submission.place
        else submission.revision
    )
    earlier = revisions.history(session, project_id, new.annotation_id)
    if new.kind != "skipped" and _has_shifted(new, earlier, submission.unquoted):
        new = replace(new, kind="unreadable", document=None)
    # The one state stored twice is an unreadable one that can now be read.
    if any(r.made_at == new.made_at and (r.document or not new.document) for r in earlier):
        return False
    projects.tick(session, project_id)
    task = submission.task and replace(submission.task, id=new.task_id)
    document_id = tasks.keep(session, project_id, [task], current=False)[task.id] if task else None
    mended = as_mended(session, project_id, new, submission.original)
    new = mended or _interpreted(session, project, submission, new, earlier, vocabularies)[0]
    new = revisions.append(session, project_id, new, document_id=document_id, original=submission.original)
    if not earlier or earlier[-1].made_at <= new.made_at:
        _let_stand(session, project_id, new)
    return True


def _are_first(session: Session, project_id: int, submissions: Sequence[Submission]) -> bool:
    """Whether each is the only state of a new annotation, on a task that nobody has worked on."""
    ids, task_ids = {s.revision.annotation_id for s in submissions}, {s.revision.task_id for s in submissions}
    texts = {(s.revision.task_id, s.task.source) for s in submissions if s.task}
    return (
        all(s.task and s.revision.document for s in submissions)
        and (len(ids), len(texts)) == (len(submissions), len(task_ids))
        and max(ids | task_ids) < SET_ASIDE
        and annotations.are_unheard_of(session, project_id, ids, task_ids)
    )


def _record_first(
    session: Session, project: Project, submissions: Sequence[Submission], vocabularies: ProjectVocabularies
) -> int:
    """Nothing earlier has to be weighed against these, so they share most of their queries."""
    document_ids = tasks.keep(session, project.id, [s.task for s in submissions if s.task], current=False)
    work = []
    for submission in submissions:
        new, seen = _interpreted(session, project, submission, submission.revision, (), vocabularies)
        document_id, original = document_ids[new.task_id], submission.original
        work.append(
            (revisions.append(session, project.id, new, document_id=document_id, original=original), seen)
        )
    standing.begin(session, project.id, work)
    return len(work)


def _interpreted(
    session: Session,
    project: Project,
    submission: Submission,
    new: Revision,
    earlier: Sequence[Revision],
    vocabularies: ProjectVocabularies,
) -> tuple[Revision, Suggestion | None]:
    """The revision with what follows from the suggestion that was seen, and that suggestion."""
    seen = suggestion_seen(session, project.id, submission.revision, earlier, submission.prefilled_at)
    if new.document:
        suggested = seen.spans if seen and submission.concepts_editable else ()
        new = replace(new, document=derive_concepts(without_covered(new.document), suggested, vocabularies))
        previous = next(
            (r for r in reversed(earlier) if r.kind in _SUBMITTED and r.made_at < new.made_at), None
        )
        drawn = seen or suggestion_named(session, project.id, new)
        new = with_relations(new, project, drawn, previous, fresh=submission.is_new)
    new = replace(
        new, suggestion_id=seen.id if seen else None, concepts_editable=submission.concepts_editable
    )
    return new, seen


def _has_shifted(new: Revision, earlier: Sequence[Revision], span_ids: Collection[str]) -> bool:
    """Whether one of these spans is where it was before, and other words are there now."""
    words = {
        (span.id, span.start, span.end): revision.document.text[span.start : span.end]
        for revision in earlier
        if revision.document and revision.made_at < new.made_at
        for span in revision.document.spans
        if span.id in span_ids
    }
    return new.document is not None and any(
        words.get((span.id, span.start, span.end)) not in (None, new.document.text[span.start : span.end])
        for span in new.document.spans
    )


def _let_stand(session: Session, project_id: int, new: Revision) -> None:
    """Work that was saved after its deletion shows that the deletion has been undone, or never was."""
    before = annotations.get(session, project_id, new.annotation_id)
    after = AnnotationState(new.annotation_id, new.task_id, new.id, new.kind)
    task_deleted_at = tasks.deleted_at(session, project_id, new.task_id)
    if before.gone_since and before.gone_since >= new.made_at:
        after = replace(after, deleted_at=before.deleted_at, missed_at=before.missed_at)
    elif new.annotation_id >= SET_ASIDE or new.task_id >= SET_ASIDE:
        after = replace(after, lost="annotation")
    elif task_deleted_at and task_deleted_at >= new.made_at:
        after = replace(after, deleted_at=task_deleted_at)
    elif task_deleted_at:
        tasks.mark_live(session, project_id, [new.task_id], as_of=new.made_at)
    if new.task_id >= SET_ASIDE:
        tasks.mark_deleted(session, project_id, [new.task_id])
    standing.change(session, project_id, before, after)
    standing.retire_redone(session, project_id, new.task_id)
