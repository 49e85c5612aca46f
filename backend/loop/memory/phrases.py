"""The lead's answers to the phrases that were offered as terms of a label."""

from collections.abc import Sequence

from backend.domain.projects import Project
from backend.loop.memory import rulings
from backend.loop.memory.naming import new_term
from backend.store import Store, projects, rejected_phrases
from corpora.errors import UserError
from corpora.text.term_keys import is_abbreviation


def accept(store: Store, project: Project, label: str | None, phrases: Sequence[str]) -> None:
    """Pin them. A short form is pinned as it is written, or "ALL" would mark every "all"."""
    under = rulings.one_label(project, label)
    for phrase in phrases:
        rulings.pin(store, project, phrase, under, match_case=is_abbreviation(phrase))


def reject(store: Store, project: Project, label: str | None, phrases: Sequence[str]) -> None:
    """They are not offered again. Unlike a block, that changes no suggestion."""
    under = rulings.one_label(project, label)
    with store.write() as session:
        projects.lock(session, project.id)
        rejected_phrases.add(session, project.id, [new_term(phrase, under) for phrase in phrases])


def restore(store: Store, project: Project, label: str | None, phrases: Sequence[str]) -> None:
    under = rulings.one_label(project, label)
    with store.write() as session:
        projects.lock(session, project.id)
        if not rejected_phrases.remove(session, project.id, under, (new_term(p, under).key for p in phrases)):
            raise UserError(f"No such phrase has been rejected as {under}.")
