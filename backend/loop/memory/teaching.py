"""Changing term memory: by an annotation's lessons, or by the lead's ruling."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy.orm import Session

from backend.domain.projects import Project
from backend.domain.revisions import Revision
from backend.domain.terms import Lesson, Ruling, Term, TermEvidence
from backend.loop.memory.lessons import draw_lessons
from backend.loop.memory.term_memory import TermMemory
from backend.loop.memory.weighing import TermTreatment, sum_terms, weigh
from backend.store import Store, projects, terms
from corpora import Span
from corpora.errors import UserError


def rule_on_term(store: Store, project: Project, key: str, label: str, ruling: Ruling | None) -> None:
    """Pin a term, forget it, or leave it to its evidence again."""
    with store.write() as session:
        clock = projects.tick(session, project.id)
        found = [term for term in terms.find(session, project.id, [key]) if term.label == label]
        if not found:
            raise UserError(f"Project {project.studio_id} has not learned that term under {label!r}.")
        terms.save(session, project.id, [(replace(found[0], ruling=ruling), True)], clock=clock)


def teach(
    session: Session, project_id: int, annotation_id: int, lessons: Sequence[Lesson], clock: int
) -> None:
    taught: list[Term] = [lesson.term for lesson in lessons]
    taken_back = terms.replace_lessons(session, project_id, annotation_id, lessons)
    if not (taught or taken_back):
        return
    before = terms.find(session, project_id, {term.key for term in (*taught, *taken_back)})
    verdicts = {(term.key, term.label): weigh(term) for term in before}
    after = sum_terms(before, plus=taught, minus=taken_back)
    changes = [(term, weigh(term) != verdicts.get((term.key, term.label), TermTreatment())) for term in after]
    terms.save(session, project_id, changes, clock=clock)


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
    taught = []
    if revision.document and revision.kind == "reviewed":
        taught = draw_lessons(
            revision.document,
            suggested,
            annotation_id=revision.annotation_id,
            made_at=revision.made_at,
            concepts_editable=concepts_editable,
        )
    teach(session, project_id, revision.annotation_id, [Lesson(revision.task_id, t) for t in taught], clock)


def unlearn(session: Session, project_id: int, annotation_id: int, clock: int) -> None:
    teach(session, project_id, annotation_id, [], clock)


def memory_without(store: Store, project: Project, task_ids: Collection[int]) -> TermMemory:
    """The project's term memory as it would be had these tasks never been annotated. The lead's rulings hold."""
    with store.read() as session:
        ruled = [
            replace(term, evidence=TermEvidence())
            for term in terms.changed_since(session, project.id, 0)
            if term.ruling
        ]
        lessons = (x.term for x in terms.lessons(session, project.id) if x.task_id not in task_ids)
        return TermMemory([*ruled, *sum_terms(ruled, plus=lessons)])
