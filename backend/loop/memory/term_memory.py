"""A project's terms, held so that they can be looked up and found in a text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from backend.domain.terms import Term, TermEvidence
from backend.loop.memory.weighing import TermTreatment, weigh
from corpora import Span
from corpora.text.phrases import Phrases


class TermMemory:
    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self._terms: dict[str, dict[str, tuple[Term, TermTreatment]]] = {}
        self._suggested = Phrases()
        self._withdrawn: dict[str, frozenset[str]] = {}
        self.update(terms)

    def __bool__(self) -> bool:
        return bool(self._terms)

    def update(self, terms: Iterable[Term]) -> None:
        """Take the new state of these terms. Other threads may go on reading meanwhile."""
        for term in terms:
            treatment = weigh(term)
            self._terms[term.key] = self._terms.get(term.key, {}) | {term.label: (term, treatment)}
            if treatment.action == "suggest":
                self._suggested.add(term.key)
            if treatment.withdrawn:
                self._withdrawn[term.label] = self.withdrawn(term.label).union(treatment.withdrawn)

    def treatment(self, key: str | None, label: str, *, votes: bool = True) -> TermTreatment:
        """Without `votes`, as for a label whose memory is off, only the lead's rulings count."""
        if (known := self._terms.get(key or "", {}).get(label)) is None:
            return TermTreatment()
        term, treatment = known
        return treatment if votes else weigh(replace(term, evidence=TermEvidence()))

    def find(self, text: str) -> Iterator[tuple[Span, Term]]:
        """Every occurrence of a term that is or once was suggested, overlapping ones included."""
        for found in self._suggested.find(text):
            for label, (term, _) in self._terms[found.key].items():
                yield Span(found.start, found.end, label), term

    def withdrawn(self, label: str) -> frozenset[str]:
        """The ids that some annotation gave a term of this label, and has taken back."""
        return self._withdrawn.get(label, frozenset())
