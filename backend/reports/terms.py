"""What a project's term memory holds, and the evidence for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from backend.domain.projects import Project
from backend.domain.terms import VOTE, Term, TermEvidence
from backend.loop.memory.weighing import weigh
from backend.loop.versions.models import serving_policy
from backend.reports.excerpts import Excerpt, excerpt
from backend.store import Store, tasks, terms
from corpora.errors import UserError
from corpora.text.phrases import Phrases
from corpora.text.terms import term_key

State = Literal["taught", "rejected", "undecided", "pinned", "forgotten"]
STATES: tuple[State, ...] = ("taught", "rejected", "undecided", "pinned", "forgotten")


@dataclass(frozen=True, slots=True)
class KnownTerm:
    """An annotation has one vote on a term. `added` and `rejected` count annotations."""

    term: str
    key: str
    label: str
    state: State
    votes_for: float
    votes_against: float
    added: int
    rejected: int
    concepts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Witness:
    """What one annotation says about a term."""

    task_id: int
    verdict: Literal["added", "accepted", "rejected", "mixed"]
    excerpt: Excerpt | None = None


def list_terms(store: Store, project: Project) -> list[KnownTerm]:
    """Those that curators changed most often come first.

    Left out are a term whose annotations are all gone, and one whose label has no term memory.
    """
    with store.read() as session:
        labels = serving_policy(session, project).remembered
        stored = [term for term in terms.changed_since(session, project.id, 0) if term.label in labels]
    found = [_known(t) for t in stored if t.ruling or t.evidence.support or t.evidence.against]
    return sorted(found, key=lambda t: (-t.added - t.rejected, -t.votes_for, t.key, t.label))


def select_terms(
    known: Iterable[KnownTerm], *, state: str = "", label: str = "", search: str = ""
) -> list[KnownTerm]:
    state, label, search = (" ".join(typed.casefold().split()) for typed in (state, label, search))
    if state and state not in STATES:
        raise UserError(f"A term is {', '.join(STATES[:-1])} or {STATES[-1]}, not {state!r}.")
    return [
        term
        for term in known
        if state in ("", term.state)
        and label in ("", term.label.casefold())
        and (search in term.term.casefold() or any(search in c.casefold() for c in term.concepts))
    ]


def find_term(store: Store, project: Project, typed: str, label: str | None = None) -> KnownTerm:
    """A term in any of its spellings. Its label is needed only if it is known under several."""
    # Case is part of a short word's key, so the spelling as typed is preferred to the others.
    keys = [key for spelling in (typed, typed.lower(), typed.upper()) if (key := term_key(spelling))]
    keys = [typed, *keys] if typed.isprintable() else keys
    with store.read() as session:
        found = terms.find(session, project.id, keys)
    if label is not None:
        exact = [term for term in found if term.label == label]
        found = exact or [term for term in found if term.label.casefold() == label.strip().casefold()]
    if not found:
        under = f" under {label!r}" if label else ""
        raise UserError(f"Project {project.studio_id} has not learned {typed!r}{under}.")
    closest = min((term.key for term in found), key=keys.index)
    found = [term for term in found if term.key == closest]
    if len(found) > 1:
        labels = " and ".join(sorted(term.label for term in found))
        raise UserError(f"{typed!r} is known as {labels}. Choose one with --label.")
    return _known(found[0])


def witnesses(store: Store, project: Project, term: KnownTerm) -> list[Witness]:
    """The annotations that speak of the term, the last task first, as yet without excerpts."""
    with store.read() as session:
        lessons = [
            x for x in terms.lessons(session, project.id, keys=[term.key]) if x.term.label == term.label
        ]
    found = (Witness(lesson.task_id, _verdict(lesson.term.evidence)) for lesson in lessons)
    return sorted(found, key=lambda witness: -witness.task_id)


def quote(store: Store, project: Project, term: KnownTerm, some: Sequence[Witness]) -> list[Witness]:
    """Give each witness the term's first occurrence in its task."""
    with store.read() as session:
        stored = tasks.find(session, project.id, [witness.task_id for witness in some])
    found, phrases = [], Phrases([term.key])
    for witness in some:
        text = stored[witness.task_id].document.text if witness.task_id in stored else ""
        first = next(phrases.find(text), None)
        found.append(replace(witness, excerpt=excerpt(text, first.start, first.end) if first else None))
    return found


def _verdict(evidence: TermEvidence) -> Literal["added", "accepted", "rejected", "mixed"]:
    if evidence.rejected:
        return "mixed" if evidence.support else "rejected"
    return "added" if evidence.added else "accepted"


def _known(term: Term) -> KnownTerm:
    evidence, verdict = term.evidence, weigh(term)
    states: dict[str | None, State] = {"suggest": "taught", "suppress": "rejected", None: "undecided"}
    usual = max(sorted(evidence.concepts), key=evidence.concepts.__getitem__, default="")
    return KnownTerm(
        term=term.text,
        key=term.key,
        label=term.label,
        state=term.ruling or states[verdict.action],
        votes_for=round(evidence.support / VOTE, 2),
        votes_against=round(evidence.against / VOTE, 2),
        added=int(evidence.added),
        rejected=int(evidence.rejected),
        concepts=tuple(usual.splitlines()) if verdict.concepts is None else verdict.concepts,
    )
