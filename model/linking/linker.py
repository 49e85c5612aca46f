"""The Linker: from vocabularies and annotated mentions, it gives spans their concepts."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import chain, islice, tee
from operator import itemgetter
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypedDict, Unpack

from corpora.concepts import EXPRESSION
from corpora.document import Document, Span, text_hash
from corpora.errors import UserError
from corpora.labels import standard_label
from corpora.vocabularies.dictionary import Dictionary
from model.component import Component, Request, TrainingData
from model.linking.candidates.annotated import AnnotatedMentions, ConceptSet
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.mentions import LONGEST_MENTION, LabelMentions, spell_out
from model.linking.candidates.ranking import LEAST_ASSERTED, Ranker, Ranking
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
from model.pipeline import Prediction, chunks
from model.spans.training.sources import CORRECTIONS, collect
from model.vocabularies import shipped_vocabularies
from model.vocabularies.vocabulary import Vocabulary
from model.vocabularies.word_order import parts_of

LEAST_OFFERED = 0.02  # If its candidates together are less probable, a span gets none.
_NOTHING = LabelKnowledge()

MarkedText = tuple[str, Sequence[Span]]


class Options(TypedDict, total=False):
    heads: Mapping[str, str]  # The linker's label for each of the spans'.
    vocabularies: VocabulariesByLabel  # More of them, by the spans' labels.
    species: str  # That whose genes are meant in a text that names none.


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

        def linked(chunk: list[Prediction]) -> Iterator[Prediction]:
            heads = {
                label: head
                for label in {span.label for so_far in chunk for span in so_far.document.spans}
                if (head := known.get(label.casefold()) or known.get(standard_label(label).casefold()))
            }
            texts = [
                (d.text, [without_concepts(s) if request.keep else s for s in d.spans if s.label in heads])
                for d in (so_far.document for so_far in chunk)
            ]
            for so_far, own in zip(
                chunk, map(iter, self.link_all(texts, heads=heads, species=request.species)), strict=True
            ):
                spans = tuple([next(own) if s.label in heads else s for s in so_far.document.spans])
                yield replace(so_far, document=replace(so_far.document, spans=spans))

        ahead, behind = tee(predictions)
        sizes = map(len, chunks(so_far.document for so_far in ahead))
        return chain.from_iterable(linked(list(islice(behind, size))) for size in sizes)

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

    def link(self, text: str, spans: Iterable[Span], **options: Unpack[Options]) -> tuple[Span, ...]:
        """The spans in order. Each that has no `candidates` gets them, and `concepts` if it has none either."""
        return self.link_all([(text, tuple(spans))], **options)[0]

    def link_all(self, texts: Sequence[MarkedText], **options: Unpack[Options]) -> list[tuple[Span, ...]]:
        """Like `link` for each, in far less time."""
        linked = [list(spans) for _, spans in texts]
        open_texts = [(text, () if all(s.candidates for s in spans) else spans) for text, spans in texts]
        for linker, rankings in self._by_label(open_texts, **options):
            own = {
                (number, at): _put_first(span.concepts, ranking) if span.concepts else ranking
                for (number, at), ranking in rankings.items()
                if not (span := linked[number][at]).candidates and (ranking or span.concepts)
            }
            # A mention's repeats share one ranking, and a well-known mention has the same in most documents.
            distinct = {id(ranking): ranking for ranking in own.values()}
            offers = dict(zip(distinct, linker.known.offers(list(distinct.values())), strict=True))
            for (number, at), ranking in own.items():
                ids, offered = _asserted(ranking), offers[id(ranking)]
                linked[number][at] = replace(linked[number][at], concepts=ids, candidates=offered)
        return list(map(tuple, linked))

    def rank_all(self, texts: Sequence[MarkedText], **options: Unpack[Options]) -> list[list[Ranking]]:
        """What each span may stand for, whatever concepts it has."""
        found = {
            place: own for _, rankings in self._by_label(texts, **options) for place, own in rankings.items()
        }
        return [[found.get((n, at), []) for at in range(len(spans))] for n, (_, spans) in enumerate(texts)]

    def _by_label(
        self,
        texts: Sequence[MarkedText],
        heads: Mapping[str, str] = MappingProxyType({}),
        vocabularies: VocabulariesByLabel = MappingProxyType({}),
        species: str = "",
    ) -> Iterator[tuple[LabelLinker, dict[tuple[int, int], Ranking]]]:
        """Each label's linker and its rankings, by the text's number and the span's place."""
        mentions = [spell_out(*each) for each in texts]
        by_label: defaultdict[str, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number, said in enumerate(mentions):
            for at, mention in enumerate(said):
                if len(mention.spelled) <= LONGEST_MENTION:
                    by_label[mention.label][number].append(at)
        seen = [list(spans) for _, spans in texts]
        # Species are linked first, since genes depend on them.
        are_species = {label for label in by_label if standard_label(heads.get(label, label)) == "Species"}
        for label in sorted(by_label, key=lambda label: label not in are_species):
            head, batch, rankings = heads.get(label, label), [], {}
            linker, places = self.for_label(head, vocabularies.get(label, ())), by_label[label]
            for n, own in places.items():
                (text, spans), spoken = texts[n], TextSpecies(texts[n][0], seen[n], species)
                batch.append(
                    LabelMentions(text, [spans[at] for at in own], [mentions[n][at] for at in own], spoken)
                )
            for (number, own), found, ranked in zip(places.items(), batch, linker.rank(batch), strict=True):
                decided = _as_decided(ranked, found, self.corrections(head), linker.known)
                for at, span, ranking in zip(own, found.spans, decided, strict=True):
                    rankings[number, at] = ranking
                    if label in are_species and not (span.concepts or span.candidates):
                        seen[number][at] = Span(span.start, span.end, head, concepts=_asserted(ranking))
            yield linker, rankings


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


def _as_decided(
    rankings: list[Ranking], found: LabelMentions, corrections: AnnotatedMentions, known: KnownConcepts
) -> Iterator[Ranking]:
    """The last correction that fits a text's species has the last word on its mention."""
    decisions = corrections.decided
    for given, (span, mention) in zip(rankings, found.pairs, strict=True):
        ranking = given if sum(map(itemgetter(1), given)) >= LEAST_OFFERED else []
        for decided in decisions.get(parts_of(mention.spelled).key, ()) if decisions else ():
            owner = known.species_of(decided[0])
            if not owner or found.species.allows(owner, span.start):
                ranking = _put_first(known.current(decided), ranking)
        yield ranking


def _put_first(decided: ConceptSet, ranking: Ranking) -> Ranking:
    return [(decided, 1.0), *((concepts, 0.0) for concepts, _ in ranking if concepts != decided)]


def _asserted(ranking: Ranking) -> ConceptSet:
    return ranking[0][0] if ranking and ranking[0][1] >= LEAST_ASSERTED else ()
