"""The step that adds taught terms and the matches of patterns, and removes the terms that curators rejected."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from backend.domain.learning.term_evidence import VOTE, TermEvidence
from backend.loop.memory.short_forms import LongForm, definitions
from backend.loop.memory.term_memory import TermMemory
from backend.loop.memory.weighing import TermTreatment
from corpora import Document, Span
from corpora.text.layer import Layer
from corpora.text.phrases import Phrases
from model.pipeline import DocumentStep


@dataclass(frozen=True)
class TermStep(DocumentStep):
    """The lead's rulings hold under all `labels`, and curators' votes under the `remembered` ones."""

    memory: TermMemory
    labels: Collection[str]
    remembered: Collection[str]

    def apply(self, document: Document) -> Document:
        if not (self.memory or self.memory.guidelines):
            return document
        text = document.text
        layer = Layer(
            span
            for span in document.spans
            if self._treatment(text[span.start : span.end], span.label).action != "suppress"
        )
        self._add_matches(text, layer)
        offers = [
            (span, term, treatment)
            for span, term in self.memory.find(text)
            if span.label in self.labels
            and (treatment := self._treatment(text[span.start : span.end], span.label)).action == "suggest"
        ]
        defined = definitions(text) if offers else {}
        # Longest first, which also puts a long form before its short form; then the better supported label.
        offers.sort(key=lambda o: (o[0].start - o[0].end, o[1].evidence.against - o[1].evidence.support))
        settled: set[tuple[int, int]] = set()
        for span, term, treatment in offers:
            long = defined.get(term.key)
            if long and not treatment.holds_for(long.key) and not _covered(layer, long, span.label):
                continue
            if (span.start, span.end) not in settled or treatment.may_nest:
                settled.add((span.start, span.end))
                _place(layer, replace(span, score=_score(term.evidence)), may_nest=treatment.may_nest)
        self._add_short_forms(text, layer, defined, {(s.start, s.end, s.label) for s, _, _ in offers})
        return replace(document, spans=layer.spans())

    def _treatment(self, words: str, label: str) -> TermTreatment:
        return self.memory.treatment(words, label, votes=label in self.remembered)

    def _add_matches(self, text: str, layer: Layer) -> None:
        """Patterns go first, so that a term with the same words takes their place. Only a block stops a match."""
        longest_first: dict[tuple[int, int], Span] = {}
        for span, _ in self.memory.guidelines.matches(text):
            ruled = self.memory.treatment(text[span.start : span.end], span.label, votes=False)
            if span.label in self.labels and ruled.action != "suppress":
                longest_first.setdefault((span.start - span.end, span.start), span)
        for _, span in sorted(longest_first.items()):
            _place(layer, replace(span, score=_score(TermEvidence())), may_nest=False)

    def _add_short_forms(
        self, text: str, layer: Layer, defined: Mapping[str, LongForm], offered: set[tuple[int, int, str]]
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
            rejected = self._treatment(text[found.start : found.end], long_span.label).action == "suppress"
            if not rejected and not layer.touching(found.start, found.end):
                layer.add(replace(long_span, start=found.start, end=found.end))


def _score(evidence: TermEvidence) -> float:
    """The rule of succession: one vote for and none against gives two in three."""
    return round((evidence.support + VOTE) / (evidence.support + evidence.against + 2 * VOTE), 4)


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
