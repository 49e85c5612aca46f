"""Adding an annotation's lessons to term memory, and taking them back."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from sqlalchemy.orm import Session

from backend.domain.learning.term_evidence import Lesson, Term, TermEvidence
from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.loop.memory.lessons import draw_lessons
from backend.loop.memory.term_memory import TermMemory
from backend.loop.memory.weighing import TermTreatment, sum_terms, weigh
from backend.store import Store, taught_terms
from backend.store.mending import guidelines
from corpora import Span

# The task and the annotation of a lesson that came with an imported model. Label Studio's ids begin at 1.
INHERITED = 0


def learn(
    session: Session,
    project_id: int,
    revision: Revision,
    suggested: Sequence[Span],
    *,
    concepts_editable: bool,
    clock: int,
) -> None:
    """Put the lessons of an annotation's standing revision in place of its earlier ones."""
    earlier = taught_terms.take_lessons(session, project_id, revision.annotation_id)
    _teach(session, project_id, earlier, _lessons(revision, suggested, concepts_editable), clock)


def learn_first(
    session: Session, project_id: int, work: Iterable[tuple[Revision, Sequence[Span]]], *, clock: int
) -> None:
    """Add the lessons of annotations that have taught none before, each given with the spans suggested for it."""
    lessons = [
        lesson for new, suggested in work for lesson in _lessons(new, suggested, new.concepts_editable)
    ]
    _teach(session, project_id, [], lessons, clock)


def inherit(session: Session, project_id: int, brought: Sequence[Term], *, clock: int) -> list[Term]:
    """Take on another project's terms, and give those whose rulings were taken. The lead's own rulings stand."""
    named = {(term.key, term.label): term for term in brought}
    lessons = [
        Lesson(INHERITED, term, INHERITED) for term in named.values() if term.evidence != TermEvidence()
    ]
    _teach(session, project_id, taught_terms.take_lessons(session, project_id, INHERITED), lessons, clock)
    own = {(term.key, term.label): term for term in taught_terms.changed_since(session, project_id, 0)}
    afresh = {name for name, term in own.items() if term.forgotten}
    ruled = [
        replace(own.get(name, term), forgotten=name in afresh).ruled_as(term)
        for name, term in named.items()
        if term.is_ruled and not _is_ruled(own.get(name))
    ]
    taught_terms.save(session, project_id, [(term, True) for term in ruled], clock=clock)
    return ruled


def disinherit(session: Session, project_id: int, ruled: Sequence[Term], *, clock: int) -> None:
    """Undo `inherit`, which gave `ruled`. A ruling that the lead has changed since stays."""
    unlearn(session, project_id, INHERITED, clock)
    taken = {(term.key, term.label): term for term in ruled}
    changed = [
        (own.unruled, True)
        for own in taught_terms.ruled(session, project_id)
        if (theirs := taken.get((own.key, own.label))) and own == own.ruled_as(theirs)
    ]
    taught_terms.save(session, project_id, changed, clock=clock)


def unlearn(session: Session, project_id: int, annotation_id: int, clock: int) -> None:
    _teach(session, project_id, taught_terms.take_lessons(session, project_id, annotation_id), [], clock)


def memory_without(store: Store, project: Project, task_ids: Collection[int]) -> TermMemory:
    """The project's term memory as it would be had these tasks never been annotated. The lead's rulings hold."""
    with store.read() as session:
        unlearned = [
            replace(t, evidence=TermEvidence()) for t in taught_terms.changed_since(session, project.id, 0)
        ]
        lessons = (
            lesson for lesson in taught_terms.lessons(session, project.id) if lesson.task_id not in task_ids
        )
        known = [*unlearned, *sum_terms(unlearned, plus=_counted(lessons))]
        return TermMemory(known, guidelines.beyond_rulings(session, project.id))


def _lessons(revision: Revision, suggested: Sequence[Span], concepts_editable: bool) -> list[Lesson]:
    if not (revision.document and revision.kind == "reviewed"):
        return []
    taught = draw_lessons(
        revision.document,
        suggested,
        annotation_id=revision.annotation_id,
        made_at=revision.made_at,
        concepts_editable=concepts_editable,
    )
    return [Lesson(revision.task_id, term, revision.annotation_id) for term in taught]


def _teach(
    session: Session, project_id: int, earlier: Sequence[Lesson], lessons: Sequence[Lesson], clock: int
) -> None:
    if not (lessons or earlier):
        return
    found = taught_terms.find(session, project_id, {lesson.term.key for lesson in (*lessons, *earlier)})
    before = {(term.key, term.label): term for term in found}
    # Saving an annotation again must not bring back what was forgotten, unless it now says something else.
    forgotten = [_stance(lesson.term) for lesson in earlier if lesson.forgotten]
    afresh = {name for name, term in before.items() if term.forgotten}
    lessons = [
        replace(lesson, forgotten=True)
        if _stance(lesson.term) in forgotten and (lesson.term.key, lesson.term.label) in afresh
        else lesson
        for lesson in lessons
    ]
    taught_terms.add_lessons(session, project_id, lessons)
    changes = []
    for new in sum_terms(found, plus=_counted(lessons), minus=_counted(earlier)):
        old = before.get((new.key, new.label))
        # A ruling in one spelling leaves the others to the votes.
        was = (weigh(old), weigh(old.unruled if old.spelling else old)) if old else (TermTreatment(),) * 2
        changes.append((new, (weigh(new), weigh(new.unruled if new.spelling else new)) != was))
    taught_terms.save(session, project_id, changes, clock=clock)


def _counted(lessons: Iterable[Lesson]) -> Iterable[Term]:
    return (lesson.term for lesson in lessons if not lesson.forgotten)


def _is_ruled(term: Term | None) -> bool:
    return term is not None and term.is_ruled


def _stance(lesson: Term) -> tuple[object, ...]:
    """What a lesson says, without its label, which may have been renamed since."""
    return lesson.key, lesson.evidence.support > 0, lesson.evidence.rejected, lesson.evidence.ids
