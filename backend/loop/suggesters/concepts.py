"""The step that gives a term the concept that curators or their lead gave it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from backend.loop.memory.short_forms import definitions
from backend.loop.memory.term_memory import TermMemory
from backend.loop.memory.weighing import TermTreatment
from backend.loop.vocabularies import LabelConcepts
from corpora import Document, Span
from corpora.concepts import normalise
from corpora.text.terms import term_key
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.ranking import MOST_CANDIDATES
from model.linking.candidates.species import TextSpecies
from model.pipeline import DocumentStep
from model.steps import LinkStep


@dataclass(frozen=True)
class TaughtConceptStep(DocumentStep):
    """It follows the linker, whose candidates stay on offer behind the taught concept."""

    memory: TermMemory
    remembered: Collection[str]
    link: LinkStep
    vocabularies: Mapping[str, LabelConcepts]

    def apply(self, document: Document) -> Document:
        if not self.memory:
            return document
        spoken = TextSpecies(document.text, document.spans, self.link.species)
        spans = (self._linked(span, self._treatment(document.text, span, spoken)) for span in document.spans)
        return replace(document, spans=tuple(spans))

    def _treatment(self, text: str, span: Span, spoken: TextSpecies) -> TermTreatment:
        """A short form that this text defines as something else follows its long form."""
        words, votes = text[span.start : span.end], span.label in self.remembered
        own = self._in_species(self.memory.treatment(words, span.label, votes=votes), span, spoken)
        long = definitions(text).get(term_key(words) or "")
        if long is None:
            return own
        in_full = self.memory.treatment(text[long.start : long.end], span.label, votes=votes)
        spelled = self._in_species(in_full, span, spoken)
        # What was chosen for the long form outranks what was merely kept for the short one.
        is_own = own.holds_for(long.key) and (own.choices or spelled.concepts is None)
        return replace(own if is_own else spelled, blocked=own.blocked + spelled.blocked)

    def _in_species(self, treatment: TermTreatment, span: Span, spoken: TextSpecies) -> TermTreatment:
        """Without what was taught about other species' genes. One that no vocabulary has goes by its text."""
        if treatment.concepts is None:
            return treatment
        known = self._known(span.label)
        taught_in = {concepts: species for species, concepts in reversed(treatment.choices) if species}

        def fits(concepts: tuple[str, ...], species: str) -> bool:
            owners = {known.species_of(normalise(id, span.label)) or species for id in concepts} or {species}
            return any(not owner or spoken.allows(owner, span.start) for owner in owners)

        # Where neither text names a species, a person's choice is better evidence than the project's default.
        choices = (
            (species, concepts)
            for species, concepts in treatment.choices
            if fits(concepts, species) or not (species or spoken.named)
        )
        kept = (concepts for concepts in treatment.kept if fits(concepts, taught_in.get(concepts, "")))
        return replace(treatment, choices=tuple(choices), kept=tuple(kept))

    def _linked(self, span: Span, treatment: TermTreatment) -> Span:
        if treatment.concepts is None and not treatment.blocked:
            return span
        taught, blocked = treatment.concepts, treatment.blocked
        if own := self.vocabularies.get(span.label):
            # It may have been taught before the label had these vocabularies.
            taught = (
                None if taught is None or not all(map(own.accepts, taught)) else (*map(own.current, taught),)
            )
            blocked = tuple(map(own.current, blocked))
        concepts = tuple(
            dict.fromkeys(id for id in (span.concepts if taught is None else taught) if id not in blocked)
        )
        offered = {c.id: c for c in span.candidates if c.id not in blocked}
        first = [offered.get(id) or self._known(span.label).candidate(id) for id in concepts]
        # What the linker asserted has been turned down, so it comes last, but a curator can still go back to it.
        overruled = [c for c in offered.values() if c.id in span.concepts and c.id not in concepts]
        others = [c for c in offered.values() if c.id not in (*span.concepts, *concepts)]
        room = max(0, MOST_CANDIDATES - len(first) - len(overruled))
        candidates = (*first, *others[:room], *overruled)[: max(MOST_CANDIDATES, len(first))]
        return replace(span, concepts=concepts, candidates=candidates)

    def _known(self, label: str) -> KnownConcepts:
        return self.link.linker.for_label(
            self.link.heads.get(label, label), self.link.vocabularies.get(label, ())
        ).known
