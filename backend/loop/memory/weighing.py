"""Summing the lessons on a term, and deciding what to do about it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from backend.domain.terms import VOTE, Term, TermEvidence


@dataclass(frozen=True, slots=True)
class TermTreatment:
    """What to do about a term. `concepts` of None leaves the model's."""

    action: Literal["suggest", "suppress"] | None = None
    concepts: tuple[str, ...] | None = None
    may_nest: bool = False
    meanings: frozenset[str] = frozenset()


def weigh(term: Term) -> TermTreatment:
    """The majority decides, and a tie leaves the term to the model."""
    evidence = term.evidence
    if term.ruling == "forgotten":
        return TermTreatment()
    action: Literal["suggest", "suppress"] | None = None
    # A term that the model found and one curator let stand has not yet earned a place everywhere.
    earned = evidence.added > 0 or evidence.support >= 2 * VOTE
    if term.ruling == "pinned" or (earned and evidence.support > evidence.against):
        action = "suggest"
    elif evidence.rejected and evidence.against > evidence.support:
        action = "suppress"
    concepts = evidence.choices[-1].concepts if evidence.choices else None
    return TermTreatment(action, concepts, evidence.nested > 0, frozenset(evidence.meanings))


def sum_terms(terms: Iterable[Term], *, plus: Iterable[Term] = (), minus: Iterable[Term] = ()) -> list[Term]:
    """The terms that these lessons touch, as they stand after them."""
    known = {(term.key, term.label): term for term in terms}
    touched: dict[tuple[str, str], Term] = {}
    for lessons, combine in ((minus, TermEvidence.__sub__), (plus, TermEvidence.__add__)):
        for lesson in lessons:
            name = lesson.key, lesson.label
            term = touched.get(name) or known.get(name) or replace(lesson, evidence=TermEvidence())
            touched[name] = replace(term, evidence=combine(term.evidence, lesson.evidence))
    return list(touched.values())
