"""The Linker: from vocabularies and annotated mentions, it gives spans their concepts."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from corpora.concepts import EXPRESSION
from corpora.document import Document, Span, text_hash
from corpora.errors import UserError
from corpora.labels import standard_label
from corpora.vocabularies.dictionary import Dictionary
from model.component import Component, Request, TrainingData
from model.linking.candidates.annotated import AnnotatedMentions, ConceptSet
from model.linking.candidates.mentions import LONGEST_MENTION, LabelMentions, spell_out
from model.linking.candidates.ranking import LEAST_ASSERTED, MOST_CANDIDATES, Ranker, Ranking
from model.linking.candidates.species import TextSpecies
from model.linking.knowledge import (
    NO_MENTIONS,
    RANKER_FILE,
    LabelKnowledge,
    VocabulariesByLabel,
    read_knowledge,
    read_ranker,
    starter_ranker,
    write_knowledge,
)
from model.linking.label_linker import LabelLinker, is_parsed, label_linker
from model.linking.learning import Links, indexed, learn_label, links_of
from model.pipeline import Prediction
from model.spans.training.sources import CORRECTIONS, collect
from model.vocabularies import shipped_vocabularies
from model.vocabularies.vocabulary import Vocabulary
from model.vocabularies.word_order import parts_of

LEAST_OFFERED = 0.02  # If even the best concept is less probable, a span gets no candidates.
_NOTHING = LabelKnowledge()


@dataclass(frozen=True, eq=False, repr=False)
class Linker(Component):
    """Immutable, and safe to share between threads. `Linker()` knows no concept."""

    kind = "linker"

    labels: Mapping[str, LabelKnowledge] = field(default_factory=dict)
    counted: frozenset[str] = frozenset()  # Hashes of the corpora's texts whose mentions it has.
    ranker: Ranker = field(default_factory=starter_ranker)
    # The cache is the linker's own, so that it goes when its model does.
    _opened: Callable[..., LabelLinker] = field(default_factory=lambda: lru_cache(maxsize=32)(label_linker))

    def __bool__(self) -> bool:
        return bool(self.labels)

    @classmethod
    def fit(cls, parent: "Linker | None", data: TrainingData) -> "Linker | None":
        if not (data.recipe.linking and data.spans):
            return None
        usable = collect({**data.sources, CORRECTIONS: data.corrections}, data.exclude)
        return (
            learn_links(
                parent,
                labels=data.spans.card.labels,
                documents=[sourced.document for sourced in usable if sourced.source != CORRECTIONS],
                corrections=[sourced.document for sourced in usable if sourced.source == CORRECTIONS],
                dictionaries=data.dictionaries,
                vocabularies=data.vocabularies,
            )
            or None
        )

    def predict(self, predictions: Iterable[Prediction], request: Request) -> Iterator[Prediction]:
        """The spans of the labels that are asked for get new concepts, and the others stay as they are."""
        if request.keep == "spans" and not (self or any(map(is_parsed, request.card.labels))):
            raise UserError("This model knows no concepts, so it cannot link spans.")
        asked = () if request.keep == "concepts" else request.card.chosen_labels(request.labels)
        known = {label.casefold(): label for label in asked if label in self.labels or is_parsed(label)}

        def linked(document: Document) -> Document:
            heads = {
                label: head
                for label in {span.label for span in document.spans}
                if (head := known.get(label.casefold()) or known.get(standard_label(label).casefold()))
            }
            own = [without_concepts(s) if request.keep else s for s in document.spans if s.label in heads]
            new = iter(self.link(document.text, own, heads=heads, species=request.species))
            return replace(
                document, spans=tuple(next(new) if s.label in heads else s for s in document.spans)
            )

        return (replace(so_far, document=linked(so_far.document)) for so_far in predictions)

    def describe(self) -> Mapping[str, Any]:
        return {
            "vocabularies": {label: tuple(v.hash for v in own) for label, own in self.vocabularies.items()}
        }

    @classmethod
    def load(cls, folder: Path, *, shared: Path | None = None, device: str | None = None) -> "Linker":
        return cls(*read_knowledge(folder, shared), read_ranker(folder))

    def save(self, folder: Path, *, shared: Path | None = None) -> None:
        """Its vocabularies go into the folder too, unless there is a `shared` one for them."""
        write_knowledge(self.labels, self.counted, folder, shared or folder)
        (folder / RANKER_FILE).write_bytes(self.ranker.stored)

    @property
    def vocabularies(self) -> Mapping[str, tuple[Vocabulary, ...]]:
        return {label: known.vocabularies for label, known in self.labels.items() if known.vocabularies}

    def corrections(self, label: str) -> AnnotatedMentions:
        return self.labels.get(label, _NOTHING).corrections

    def with_corrections(self, corrections: Mapping[str, AnnotatedMentions]) -> "Linker":
        """With these, by label, in place of all that it has. The copy is cheap, and shares its caches."""
        labels = {
            label: replace(self.labels.get(label, _NOTHING), corrections=corrections.get(label, NO_MENTIONS))
            for label in (*self.labels, *corrections)
        }
        return replace(self, labels=labels)

    def for_label(self, label: str, extra: Sequence[Vocabulary] = ()) -> LabelLinker:
        known = self.labels.get(label, _NOTHING)
        return self._opened(
            label, self.ranker, (*extra, *known.vocabularies), known.corpora, known.corrections
        )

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
            span if span.candidates else _linked(span, ranking, linkers[span.label])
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
            decisions = self.corrections(head).decided
            spoken = TextSpecies(text, seen, species)
            found = LabelMentions(text, [spans[at] for at in places], [mentions[at] for at in places], spoken)
            for at, ranking in zip(places, linker.rank(found), strict=True):
                ranking = ranking if ranking and ranking[0][1] >= LEAST_OFFERED else []
                for decided in decisions.get(parts_of(mentions[at].spelled).key, ()) if decisions else ():
                    owner = linker.known.species_of(decided[0])
                    if not owner or spoken.allows(owner, spans[at].start):
                        ranking = _put_first(linker.known.current(decided), ranking)
                rankings[at] = ranking
                if is_species and not (spans[at].concepts or spans[at].candidates):
                    seen[at] = _linked(replace(spans[at], label=head), ranking, linker)
        return rankings


@cache
def blank_linker() -> Linker:
    """It links by rules and by the vocabularies that it is given. There is one, so that its caches last."""
    return Linker()


def learn_links(
    parent: Linker | None = None,
    *,
    labels: Collection[str],
    documents: Iterable[Document] = (),
    corrections: Iterable[Document] = (),
    dictionaries: Sequence[Dictionary] = (),
    vocabularies: VocabulariesByLabel | None = None,
    shipped: VocabulariesByLabel | None = None,
) -> Linker:
    """A linker that knows what its parent did, and these. A text that was counted is not counted again.

    The corrections, oldest first, have the last word on the mentions that they link. They replace the parent's,
    which may since have been edited or deleted. The dictionaries are indexed unless `vocabularies` are given.
    A label also gets the `shipped` vocabularies, the starter's by default, if its mentions use their ids.
    """
    parent = parent or Linker()
    shipped = shipped_vocabularies() if shipped is None else shipped
    given = indexed(dictionaries) if vocabularies is None else vocabularies
    corrected = [list(links_of(document)) for document in corrections]
    fresh: dict[str, Links] = {}
    for document in documents:
        if (hash := text_hash(document.text)) not in parent.counted and (links := list(links_of(document))):
            fresh.setdefault(hash, links)
    learned = {}
    for label in dict.fromkeys((*parent.labels, *labels)):
        known = learn_label(
            parent.labels.get(label, _NOTHING), label, fresh.values(), corrected, given, shipped
        )
        if known.vocabularies or known.corpora.counts or known.corrections.counts:
            learned[label] = known
    return Linker(learned, parent.counted.union(fresh), parent.ranker)


def without_concepts(span: Span) -> Span:
    attributes = {key: value for key, value in span.attributes.items() if key != EXPRESSION}
    return replace(span, concepts=(), candidates=(), attributes=attributes)


def _put_first(decided: ConceptSet, ranking: Ranking) -> Ranking:
    return [(decided, 1.0), *((concepts, 0.0) for concepts, _ in ranking if concepts != decided)]


def _linked(span: Span, ranking: Ranking, linker: LabelLinker) -> Span:
    if span.concepts:
        ranking = _put_first(span.concepts, ranking)
    if not ranking:
        return span
    (best, probability), offered = ranking[0], linker.known.offer(tuple(ranking[: MOST_CANDIDATES + 2]))
    return replace(span, concepts=best if probability >= LEAST_ASSERTED else (), candidates=offered)
