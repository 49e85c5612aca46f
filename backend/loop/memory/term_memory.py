"""Term memory: weighing a project's lessons, and applying them to the model's spans."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from backend.domain.terms import VOTE, Evidence, Term
from backend.loop.memory.lessons import LongForm, definitions
from backend.loop.memory.phrases import Layer, Phrases, term_key
from corpora import Span


@dataclass(frozen=True, slots=True)
class Verdict:
    """What to do about a term. `concepts` of None leaves the model's."""

    action: Literal["suggest", "suppress"] | None = None
    concepts: tuple[str, ...] | None = None
    may_nest: bool = False
    meanings: frozenset[str] = frozenset()


def weigh(term: Term) -> Verdict:
    """The majority decides, and a tie leaves the term to the model."""
    evidence = term.evidence
    if term.ruling == "forgotten":
        return Verdict()
    action: Literal["suggest", "suppress"] | None = None
    # A term that the model found and one curator let stand has not yet earned a place everywhere.
    earned = evidence.added > 0 or evidence.support >= 2 * VOTE
    if term.ruling == "pinned" or (earned and evidence.support > evidence.against):
        action = "suggest"
    elif evidence.rejected and evidence.against > evidence.support:
        action = "suppress"
    concepts = evidence.choices[-1].concepts if evidence.choices else None
    return Verdict(action, concepts, evidence.nested > 0, frozenset(evidence.meanings))


def sum_terms(terms: Iterable[Term], *, plus: Iterable[Term] = (), minus: Iterable[Term] = ()) -> list[Term]:
    """The terms that these lessons touch, as they stand after them."""
    known = {(term.key, term.label): term for term in terms}
    touched: dict[tuple[str, str], Term] = {}
    for lessons, combine in ((minus, Evidence.__sub__), (plus, Evidence.__add__)):
        for lesson in lessons:
            name = lesson.key, lesson.label
            term = touched.get(name) or known.get(name) or replace(lesson, evidence=Evidence())
            touched[name] = replace(term, evidence=combine(term.evidence, lesson.evidence))
    return list(touched.values())


class Memory:
    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self._terms: dict[str, dict[str, tuple[Term, Verdict]]] = {}
        self._suggested = Phrases()
        self.update(terms)

    def update(self, terms: Iterable[Term]) -> None:
        """Take the new state of these terms. Other threads may go on reading meanwhile."""
        for term in terms:
            verdict = weigh(term)
            self._terms[term.key] = self._terms.get(term.key, {}) | {term.label: (term, verdict)}
            if verdict.action == "suggest":
                self._suggested.add(term.key)

    def learn(self, lessons: Sequence[Term]) -> None:
        known = (term for lesson in lessons for term, _ in self._terms.get(lesson.key, {}).values())
        self.update(sum_terms(known, plus=lessons))

    def apply(self, text: str, spans: Sequence[Span], *, labels: Collection[str]) -> tuple[Span, ...]:
        """Revise the model's spans by what is known under these labels."""
        if not self._terms:
            return tuple(spans)
        layer = Layer(filter(None, (self._follow(text, span, labels) for span in spans)))
        offers = [
            (Span(found.start, found.end, label), term, verdict)
            for found in self._suggested.find(text)
            for label, (term, verdict) in self._terms[found.key].items()
            if verdict.action == "suggest" and label in labels
        ]
        defined = definitions(text) if offers else {}
        # Longest first, which also puts a long form before its short form; then the better supported label.
        offers.sort(key=lambda o: (o[0].start - o[0].end, o[1].evidence.against - o[1].evidence.support))
        settled: set[tuple[int, int]] = set()
        for span, term, verdict in offers:
            long = defined.get(term.key)
            if long and long.key not in verdict.meanings and not _covered(layer, long, span.label):
                continue
            if (span.start, span.end) not in settled or verdict.may_nest:
                settled.add((span.start, span.end))
                _place(layer, _remembered(span, term, verdict), may_nest=verdict.may_nest)
        self._add_short_forms(text, layer, defined, {(s.start, s.end, s.label) for s, _, _ in offers})
        return layer.spans()

    def _verdict(self, key: str | None, label: str) -> Verdict:
        known = self._terms.get(key or "", {}).get(label)
        return known[1] if known else Verdict()

    def _follow(self, text: str, span: Span, labels: Collection[str]) -> Span | None:
        if span.label not in labels:
            return span
        verdict = self._verdict(term_key(text[span.start : span.end]), span.label)
        if verdict.action == "suppress":
            return None
        if verdict.action == "suggest":
            span = replace(span, attributes={"remembered": True})
        return span if verdict.concepts is None else replace(span, concepts=verdict.concepts)

    def _add_short_forms(
        self, text: str, layer: Layer, defined: dict[str, LongForm], offered: set[tuple[int, int, str]]
    ) -> None:
        """The short form that the text gives to a remembered term is suggested with it."""
        models = {
            short: span
            for short, long in defined.items()
            for span in layer.touching(long.start, long.end)
            if (long.start, long.end, span.label) in offered
            and (span.start, span.end) == (long.start, long.end)
        }
        for found in Phrases(models).find(text):
            long_span = models[found.key]
            rejected = self._verdict(found.key, long_span.label).action == "suppress"
            if not rejected and not layer.touching(found.start, found.end):
                layer.add(replace(long_span, start=found.start, end=found.end))


def _remembered(span: Span, term: Term, verdict: Verdict) -> Span:
    evidence = term.evidence
    usual = max(sorted(evidence.concepts), key=evidence.concepts.__getitem__, default="")
    concepts = tuple(usual.splitlines()) if verdict.concepts is None else verdict.concepts
    # The rule of succession: one vote for and none against gives two in three.
    score = (evidence.support + VOTE) / (evidence.support + evidence.against + 2 * VOTE)
    return replace(span, concepts=concepts, score=round(score, 4), attributes={"remembered": True})


def _covered(layer: Layer, long: LongForm, label: str) -> bool:
    return any(span.label == label and span.end >= long.end for span in layer.touching(long.start, long.end))


def _place(layer: Layer, span: Span, *, may_nest: bool) -> None:
    """A remembered term replaces the spans inside it, and gives way to one that reaches beyond it."""
    rivals = [o for o in layer.touching(span.start, span.end) if o.label == span.label or not may_nest]
    for rival in rivals:
        already = (rival.start, rival.end, rival.label) == (span.start, span.end, span.label)
        if already or rival.start < span.start or rival.end > span.end:
            return
    for rival in rivals:
        layer.remove(rival)
    layer.add(span)
