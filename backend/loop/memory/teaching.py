"""Changing term memory: by an annotation's lessons, or by the lead's ruling."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy.orm import Session

from backend.domain.projects import Project
from backend.domain.terms import Lesson, Ruling, Term
from backend.loop.memory.term_memory import Verdict, sum_terms, weigh
from backend.store import Store, projects, terms
from corpora.errors import UserError

# Few enough that a transaction never keeps a webhook waiting for long.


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
    changes = [(term, weigh(term) != verdicts.get((term.key, term.label), Verdict())) for term in after]
    terms.save(session, project_id, changes, clock=clock)
