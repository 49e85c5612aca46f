"""The step that links spans, with the concepts that curators or their lead gave a term before the model's."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from backend.domain.batches import batches
from backend.loop.memory.short_forms import definitions
from backend.loop.memory.term_memory import TermMemory
from backend.loop.memory.weighing import TermTreatment
from backend.loop.vocabularies import LabelConcepts
from corpora import Document, Span
from corpora.concepts import normalise
from corpora.text.term_keys import term_key
from model.linking import Linker, blank_linker, without_concepts
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.ranking import MOST_CANDIDATES
from model.linking.candidates.species import TextSpecies
from model.linking.linker import MarkedText
from model.pipeline import DocumentStep, Prediction
from model.vocabularies import Vocabulary

_DOCUMENTS_AT_ONCE = 64  # Linking costs several times as much for one document at a time.


@dataclass(frozen=True)
class LinkStep(DocumentStep):
    """Links the spans that have no candidates yet, and then puts what was taught about a term first."""

    linker: Linker
    heads: Mapping[str, str]
    vocabularies: Mapping[str, LabelConcepts]
    species: str
    memory: TermMemory
    remembered: Collection[str]

    def apply(self, document: Document) -> Document:
        return next(self([Prediction(document)])).document

    def __call__(self, predictions: Iterable[Prediction], /) -> Iterator[Prediction]:
        for batch in batches(predictions, _DOCUMENTS_AT_ONCE):
            texts = [(so_far.document.text, so_far.document.spans) for so_far in batch]
            for so_far, spans in zip(batch, self._link(self._corrected, texts), strict=True):
                yield replace(so_far, document=self._for_project(so_far.document, spans))

    def _for_project(self, document: Document, spans: tuple[Span, ...]) -> Document:
        # The model links diseases to MeSH, where a project may want MONDO.
        if any(map(self._is_foreign, spans)):
            bare = [without_concepts(span) if self._is_foreign(span) else span for span in spans]
            [spans] = self._link(
                self.memory.links.given_to(blank_linker(), self.heads), [(document.text, bare)]
            )
        own = (replace(s, candidates=tuple(c for c in s.candidates if self._is_own(s, c.id))) for s in spans)
        return self.as_taught(replace(document, spans=tuple(own)))

    def as_taught(self, document: Document) -> Document:
        """The linker's candidates stay on offer behind the taught concept."""
        if not self.memory:
            return document
        spoken = TextSpecies(document.text, document.spans, self.species)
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

    def _link(self, linker: Linker, texts: Sequence[MarkedText]) -> list[tuple[Span, ...]]:
        return linker.link_all(texts, heads=self.heads, vocabularies=self._indexes, species=self.species)

    def _is_foreign(self, span: Span) -> bool:
        best = (*span.concepts, *(candidate.id for candidate in span.candidates[:1]))
        return not all(self._is_own(span, id) for id in best)

    def _is_own(self, span: Span, id: str) -> bool:
        return span.label not in self.vocabularies or self.vocabularies[span.label].accepts(id)

    def _known(self, label: str) -> KnownConcepts:
        return self._corrected.for_label(self.heads.get(label, label), self._indexes.get(label, ())).known

    @cached_property
    def _corrected(self) -> Linker:
        return self.memory.links.given_to(self.linker, self.heads)

    @cached_property
    def _indexes(self) -> Mapping[str, list[Vocabulary]]:
        return {label: [each.index for each in own.vocabularies] for label, own in self.vocabularies.items()}
