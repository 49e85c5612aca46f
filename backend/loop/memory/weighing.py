"""Summing the lessons on a term, and deciding what to do about it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from backend.domain.learning.term_evidence import VOTE, Term, TermEvidence


@dataclass(frozen=True, slots=True)
class TermTreatment:
    """What to do about a term. Waiting tasks get new suggestions when it changes.

    `choices` are the concepts that someone put on the term, each after the species that their text gave it, with
    the one that prevails first. `kept` are those that curators submitted, mostly as suggested, the commonest first.
    """

    action: Literal["suggest", "suppress"] | None = None
    choices: tuple[tuple[str, tuple[str, ...]], ...] = ()
    kept: tuple[tuple[str, ...], ...] = field(default=(), compare=False)
    blocked: tuple[str, ...] = ()
    may_nest: bool = False
    meanings: frozenset[str] = frozenset()
    # Whether it is a short form that is meant whatever long form a text gives it.
    any_meaning: bool = False

    @property
    def concepts(self) -> tuple[str, ...] | None:
        """The concepts to assert: none at all if they were cleared, and None to leave that to the linker."""
        return self.choices[0][1] if self.choices else next(iter(self.kept), None)

    def holds_for(self, long_form: str) -> bool:
        return self.any_meaning or long_form in self.meanings


def weigh(term: Term) -> TermTreatment:
    """The lead's ruling decides, or else the majority. A tie leaves the term to the model."""
    evidence = term.evidence
    kept = sorted(evidence.concepts, key=lambda joined: (-evidence.concepts[joined], joined))
    choices = {"": term.concepts.pinned} if term.concepts.pinned else {}
    for choice in reversed(evidence.choices):
        choices.setdefault(choice.species, choice.concepts)
    return TermTreatment(
        action=_action(term),
        choices=tuple(choices.items()),
        kept=tuple(tuple(joined.splitlines()) for joined in kept),
        blocked=term.concepts.blocked,
        may_nest=evidence.nested > 0,
        meanings=frozenset(evidence.meanings),
        any_meaning=term.ruling == "pinned" and not evidence.meanings,
    )


def _action(term: Term) -> Literal["suggest", "suppress"] | None:
    if term.ruling:
        return "suggest" if term.ruling == "pinned" else "suppress"
    evidence = term.evidence
    # A term that the model found and one curator let stand has not yet earned a place everywhere.
    earned = evidence.added > 0 or evidence.support >= 2 * VOTE
    if earned and evidence.support > evidence.against:
        return "suggest"
    return "suppress" if evidence.rejected and evidence.against > evidence.support else None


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
