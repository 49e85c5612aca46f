"""A project's terms, held so that they can be looked up and found in a text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from backend.domain.learning.term_evidence import Term, TermEvidence
from backend.domain.mends import Guideline
from backend.loop.memory.letter_case import as_ruled
from backend.loop.memory.links import CorrectedLinks
from backend.loop.memory.weighing import TermTreatment, weigh
from backend.loop.mending.rules import Guidelines
from corpora import Span
from corpora.text.phrases import Phrases
from corpora.text.term_keys import term_key


class TermMemory:
    def __init__(self, terms: Iterable[Term] = (), guidelines: Iterable[Guideline] = ()) -> None:
        # By the key in small letters, and then by the key itself and the label.
        self._terms: dict[str, dict[tuple[str, str], tuple[Term, TermTreatment]]] = {}
        self._suggested = Phrases(any_case=True)
        self.links = CorrectedLinks()
        # Needed only where there are others than pins and blocks, which the terms have.
        self.guidelines = Guidelines(guidelines)
        self.update(terms)

    def __bool__(self) -> bool:
        return bool(self._terms)

    def update(self, terms: Iterable[Term]) -> None:
        """Take the new state of these terms. Other threads may go on reading meanwhile."""
        for term in terms:
            treatment, folded = weigh(term), term.key.casefold()
            self._terms[folded] = self._terms.get(folded, {}) | {(term.key, term.label): (term, treatment)}
            if treatment.action == "suggest" or weigh(term.unruled).action == "suggest":
                self._suggested.add(term.key)
            self.links.update(term)

    def treatment(self, words: str, label: str, *, votes: bool = True) -> TermTreatment:
        """Without `votes`, as for a label whose memory is off, only the lead's rulings count."""
        if (known := self._known(words, label)) is None:
            return TermTreatment()
        term, treatment = known
        return treatment if votes else weigh(replace(term, evidence=TermEvidence()))

    def find(self, text: str) -> Iterator[tuple[Span, Term]]:
        """Every occurrence of a term that is or once was suggested, overlapping ones included."""
        for found in self._suggested.find(text):
            for label in dict.fromkeys(label for _, label in self._terms[found.key]):
                if known := self._known(text[found.start : found.end], label):
                    yield Span(found.start, found.end, label), known[0]

    def _known(self, words: str, label: str) -> tuple[Term, TermTreatment] | None:
        key = term_key(words) or ""
        variants = self._terms.get(key.casefold(), {})
        own = variants.get((key, label))
        ruled = [term for term, _ in variants.values() if term.label == label and term.is_ruled]
        if not ruled:
            return own
        term = as_ruled(own[0] if own else Term(key, label, words, TermEvidence()), words, ruled)
        return term, weigh(term)
