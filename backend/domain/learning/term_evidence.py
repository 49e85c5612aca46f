"""What curators' work says about a term. TermEvidence adds up, and can be taken away again exactly."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, Self

# An annotation has one vote on a term, in whole parts so that subtraction leaves no remainder.
VOTE = 120
_CHOICES_KEPT = 8

Ruling = Literal["pinned", "blocked"]


@dataclass(frozen=True, slots=True, order=True)
class ConceptChoice:
    """Concepts that a curator put on a term in place of the suggested ones, or none if they only cleared those.

    For a gene, `species` is the one that the text gave to the mention, if it named any.
    """

    made_at: float
    annotation_id: int
    concepts: tuple[str, ...]
    species: str = ""


@dataclass(frozen=True, slots=True)
class TermEvidence:
    support: int = 0
    against: int = 0
    # Annotations in which the term was marked unprompted, rejected, or marked across another label's span.
    added: int = 0
    rejected: int = 0
    nested: int = 0
    # How often it carried each set of concepts (joined by a line break), and stood for each long form.
    concepts: Mapping[str, int] = field(default_factory=dict)
    meanings: Mapping[str, int] = field(default_factory=dict)
    choices: tuple[ConceptChoice, ...] = ()

    @property
    def ids(self) -> set[str]:
        return {id for joined in self.concepts for id in joined.splitlines()}

    def __add__(self, other: "TermEvidence") -> "TermEvidence":
        return self._combined(other, 1, sorted({*self.choices, *other.choices})[-_CHOICES_KEPT:])

    def __sub__(self, other: "TermEvidence") -> "TermEvidence":
        return self._combined(other, -1, [choice for choice in self.choices if choice not in other.choices])

    def _combined(self, other: "TermEvidence", sign: int, choices: list[ConceptChoice]) -> "TermEvidence":
        tally = Counter.__add__ if sign > 0 else Counter.__sub__
        return TermEvidence(
            self.support + sign * other.support,
            self.against + sign * other.against,
            self.added + sign * other.added,
            self.rejected + sign * other.rejected,
            self.nested + sign * other.nested,
            dict(tally(Counter(self.concepts), Counter(other.concepts))),
            dict(tally(Counter(self.meanings), Counter(other.meanings))),
            tuple(choices),
        )

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        choices = (
            ConceptChoice(**{**c, "concepts": tuple(c["concepts"])}) for c in stored.get("choices", ())
        )
        return cls(**{**stored, "choices": tuple(choices)})


@dataclass(frozen=True, slots=True)
class TermConcepts:
    """The ids that the lead has pinned on a term or blocked."""

    pinned: tuple[str, ...] = ()
    blocked: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Term:
    """A term under one label: one annotation's lesson, or the sum of a project's. `text` is how it was written.

    The lead's rulings, which are `ruling` and the pinned and blocked concepts, hold in any letter case unless
    `spelling` gives the only one. `forgotten` says that the lead has had the votes up to some day left out.
    """

    key: str
    label: str
    text: str
    evidence: TermEvidence
    ruling: Ruling | None = None
    concepts: TermConcepts = TermConcepts()
    spelling: str = ""
    forgotten: bool = False

    @property
    def folded(self) -> tuple[str, str]:
        """What it shares with its variants in other cases."""
        return self.key.casefold(), self.label

    @property
    def is_ruled(self) -> bool:
        return bool(self.ruling or self.concepts.blocked)

    @property
    def is_wanted(self) -> bool:
        """Whether the lead or else most votes are for it, even if they are too few to suggest it everywhere."""
        return self.ruling == "pinned" if self.ruling else self.evidence.support > self.evidence.against

    @property
    def unruled(self) -> "Term":
        return self.ruled_as(Term(self.key, self.label, self.text, self.evidence))

    def ruled_as(self, other: "Term") -> "Term":
        """With the other's rulings in place of its own."""
        return replace(self, ruling=other.ruling, concepts=other.concepts, spelling=other.spelling)


@dataclass(frozen=True, slots=True)
class Lesson:
    """What one annotation says about a term. It does not count once the lead has had it `forgotten`."""

    task_id: int
    term: Term
    annotation_id: int
    forgotten: bool = False
