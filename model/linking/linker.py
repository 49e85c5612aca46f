"""The Linker: from vocabularies and annotated mentions, it gives spans their concepts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from types import MappingProxyType

from corpora.document import Candidate, Span
from corpora.labels import standard_label
from corpora.text.terms import NameKey
from model.linking.annotated import ConceptSet
from model.linking.knowledge import LabelKnowledge, read_knowledge, write_knowledge
from model.linking.label_linker import LabelLinker, candidate, label_linker
from model.linking.mentions import LONGEST_MENTION, LabelMentions, spell_out
from model.linking.ranking import LEAST_ASSERTED, Ranking
from model.linking.species import TextSpecies
from model.linking.vocabulary import Vocabulary
from model.linking.word_order import parts_of

VocabulariesByLabel = Mapping[str, Sequence[Vocabulary]]

_Offer = tuple[ConceptSet, tuple[Candidate, ...]]  # The concepts that are asserted, and the candidates.

MOST_CANDIDATES = 5
LEAST_OFFERED = 0.02  # If even the best concept is less probable, a span gets no candidates.
_from_vocabularies = lru_cache(maxsize=32)(label_linker)  # For labels that no model knows.


@dataclass(frozen=True, eq=False, repr=False)
class Linker:
    """Immutable, and safe to share between threads. `Linker()` knows no concept."""

    labels: Mapping[str, LabelKnowledge] = field(default_factory=dict)
    counted: frozenset[str] = frozenset()  # Hashes of the corpora's texts whose mentions it has.

    def __bool__(self) -> bool:
        return bool(self.labels)

    @classmethod
    def load(cls, folder: Path, *, shared: Path | None = None) -> "Linker":
        return cls(*read_knowledge(folder, shared))

    def save(self, folder: Path, *, shared: Path | None = None) -> None:
        """Its vocabularies go into the folder too, unless there is a `shared` one for them."""
        write_knowledge(self.labels, self.counted, folder, shared or folder)

    @property
    def vocabularies(self) -> Mapping[str, tuple[Vocabulary, ...]]:
        return {label: known.vocabularies for label, known in self.labels.items() if known.vocabularies}

    def without_corrections(self) -> "Linker":
        return self._uncorrected if self._decisions else self

    @cached_property
    def _uncorrected(self) -> "Linker":
        return Linker(
            {label: known.without_corrections() for label, known in self.labels.items()}, self.counted
        )

    def for_label(self, label: str, extra: Sequence[Vocabulary] = ()) -> LabelLinker:
        if (known := self.labels.get(label)) is None:
            return _from_vocabularies(label, tuple(extra), ())
        return self._label_linker(label, (*extra, *known.vocabularies), (known.corpora, known.corrections))

    # The caches are the linker's own, so that they go when its model does.
    @cached_property
    def _label_linker(self) -> Callable[..., LabelLinker]:
        return lru_cache(maxsize=32)(label_linker)

    @cached_property
    def _offer(self) -> Callable[..., _Offer]:
        """A mention's repeats share one ranking, and a well-known mention has the same in most documents."""
        return lru_cache(maxsize=5000)(_offer)

    def _linked(self, span: Span, ranking: Ranking, linker: LabelLinker) -> Span:
        if span.concepts:
            ranking = _put_first(span.concepts, ranking)
        if not ranking:
            return span
        concepts, candidates = self._offer(tuple(ranking[: MOST_CANDIDATES + 2]), linker)
        return replace(span, concepts=concepts, candidates=candidates)

    def name(self, label: str, concept: str) -> str:
        """What to call a concept; empty if it is unknown."""
        return self.for_label(label).name(concept)

    def species_of(self, label: str, concept: str, extra: Sequence[Vocabulary] = ()) -> str:
        """A gene's species; empty if it is unknown."""
        return self.for_label(label, extra).species_of(concept)

    def link(
        self,
        text: str,
        spans: Iterable[Span],
        *,
        heads: Mapping[str, str] = MappingProxyType({}),
        vocabularies: VocabulariesByLabel = MappingProxyType({}),
        species: str = "",
    ) -> tuple[Span, ...]:
        """The spans in order. Each that has no `candidates` gets them, and `concepts` if it has none either.

        `heads` maps the spans' labels to the linker's, and `vocabularies` has more of them by the spans' labels.
        `species` is the one whose genes are meant in a text that names none.
        """
        spans = tuple(spans)
        if all(span.candidates for span in spans):
            return spans
        rankings = self.rank(text, spans, heads=heads, vocabularies=vocabularies, species=species)
        linkers = {
            label: self.for_label(heads.get(label, label), vocabularies.get(label, ()))
            for label in {span.label for span in spans}
        }
        return tuple(
            span if span.candidates else self._linked(span, ranking, linkers[span.label])
            for span, ranking in zip(spans, rankings, strict=True)
        )

    def rank(
        self,
        text: str,
        spans: Sequence[Span],
        *,
        heads: Mapping[str, str] = MappingProxyType({}),
        vocabularies: VocabulariesByLabel = MappingProxyType({}),
        species: str = "",
    ) -> list[Ranking]:
        """What each span may stand for, whatever concepts it has."""
        mentions = spell_out(text, spans)
        by_label = defaultdict(list)
        for place, mention in enumerate(mentions):
            if len(mention.spelled) <= LONGEST_MENTION:
                by_label[mention.label].append(place)
        rankings: list[Ranking] = [[] for _ in spans]
        seen = list(spans)
        # Species are linked first, since genes depend on them.
        for label in sorted(by_label, key=lambda label: standard_label(heads.get(label, label)) != "Species"):
            head, places = heads.get(label, label), by_label[label]
            linker = self.for_label(head, vocabularies.get(label, ()))
            is_species = standard_label(head) == "Species"
            spoken = TextSpecies(text, seen, species)
            found = LabelMentions(text, [spans[at] for at in places], [mentions[at] for at in places], spoken)
            for at, ranking in zip(places, linker.rank(found), strict=True):
                ranking = ranking if ranking and ranking[0][1] >= LEAST_OFFERED else []
                key = parts_of(mentions[at].spelled).key if self._decisions else ()
                for decided in self._decisions.get((head, key), ()):
                    owner = linker.species_of(decided[0])
                    if not owner or spoken.allows(owner, spans[at].start):
                        ranking = _put_first(linker.current(decided), ranking)
                rankings[at] = ranking
                if is_species and not (spans[at].concepts or spans[at].candidates):
                    seen[at] = self._linked(replace(spans[at], label=head), ranking, linker)
        return rankings

    @cached_property
    def _decisions(self) -> Mapping[tuple[str, NameKey], Sequence[ConceptSet]]:
        """A gene's name may have one for each species. The latest comes last."""
        decisions = defaultdict(list)
        for label, known in self.labels.items():
            for mention, concepts in known.decisions:
                decisions[label, parts_of(mention).key].append(concepts)
        return dict(decisions)


def _put_first(decided: ConceptSet, ranking: Ranking) -> Ranking:
    return [(decided, 1.0), *((concepts, 0.0) for concepts, _ in ranking if concepts != decided)]


def _offer(ranking: tuple[tuple[ConceptSet, float], ...], linker: LabelLinker) -> _Offer:
    scores: dict[str, float] = {}
    for concepts, probability in ranking:
        for concept in concepts:
            scores.setdefault(concept, probability)
    best, probability = ranking[0]
    offered = list(scores.items())[: max(MOST_CANDIDATES, len(best))]
    candidates = [candidate(linker, concept, round(score, 4)) for concept, score in offered]
    return best if probability >= LEAST_ASSERTED else (), tuple(candidates)
