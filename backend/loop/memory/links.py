"""The links that curators corrected. Term memory alone keeps them, and a linker is handed them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain

from backend.domain.learning.term_evidence import ConceptChoice, Term, TermEvidence
from corpora.text.term_keys import term_key
from model.linking import AnnotatedMentions, Linker


class CorrectedLinks:
    """What a linker is handed stays the same object until a link changes, so that its caches stay warm."""

    def __init__(self) -> None:
        self._links: defaultdict[str, dict[str, list[tuple[ConceptChoice, str]]]] = defaultdict(dict)
        self._changes = Counter[str]()
        self._handed: dict[tuple[str, ...], tuple[int, AnnotatedMentions]] = {}

    def update(self, term: Term) -> None:
        # A short form's link belongs to its long form, and says nothing if it has had several.
        mention, *others = term.evidence.meanings or [term.text]
        links = [(choice, mention) for choice in term.evidence.choices if choice.concepts and not others]
        if links != self._links[term.label].get(term.key, []):
            self._links[term.label][term.key] = links
            self._changes[term.label] += 1

    def given_to(self, linker: Linker, heads: Mapping[str, str]) -> Linker:
        """The linker with these links in place of any corrections of its own."""
        labels = {head: tuple(label for label in heads if heads[label] == head) for head in heads.values()}
        return linker.with_corrections({h: found for h in labels if (found := self._of(labels[h])).counts})

    def _of(self, labels: tuple[str, ...]) -> AnnotatedMentions:
        changes, handed = sum(self._changes[label] for label in labels), self._handed.get(labels)
        if handed is None or handed[0] != changes:
            links = sorted(chain(*(own for label in labels for own in list(self._links[label].values()))))
            decisions = [(mention, tuple(sorted(choice.concepts))) for choice, mention in links]
            species = {id: choice.species for choice, _ in links if choice.species for id in choice.concepts}
            mentions = AnnotatedMentions(Counter(decisions), {}, species, decisions)
            handed = self._handed[labels] = changes, mentions
        return handed[1]


def as_lessons(linker: Linker, heads: Mapping[str, str]) -> Iterator[Term]:
    """The corrections of a model that comes with no term memory."""
    for label, head in heads.items():
        for order, (mention, ids) in enumerate(linker.corrections(head).decisions):
            if key := term_key(mention):
                choice = ConceptChoice(order, 0, ids, linker.for_label(head).known.species_of(ids[0]))
                yield Term(key, label, mention, TermEvidence(choices=(choice,)))
