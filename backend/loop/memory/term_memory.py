"""A project's terms, held so that they can be looked up and found in a text."""

from collections.abc import Iterable, Iterator, Sequence

from backend.domain.terms import Term
from backend.loop.memory.weighing import TermTreatment, sum_terms, weigh
from corpora import Span
from corpora.text.phrases import Phrases


class TermMemory:
    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self._terms: dict[str, dict[str, tuple[Term, TermTreatment]]] = {}
        self._suggested = Phrases()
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

    def learn(self, lessons: Sequence[Term]) -> None:
        known = (term for lesson in lessons for term, _ in self._terms.get(lesson.key, {}).values())
        self.update(sum_terms(known, plus=lessons))

    def treatment(self, key: str | None, label: str) -> TermTreatment:
        known = self._terms.get(key or "", {}).get(label)
        return known[1] if known else TermTreatment()

    def find(self, text: str) -> Iterator[tuple[Span, Term, TermTreatment]]:
        """Every occurrence of a term that is to be suggested, overlapping ones included."""
        for found in self._suggested.find(text):
            for label, (term, treatment) in self._terms[found.key].items():
                if treatment.action == "suggest":
                    yield Span(found.start, found.end, label), term, treatment


Memory = TermMemory
