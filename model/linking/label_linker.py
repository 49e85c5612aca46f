"""Ranking the concepts of one label's mentions in a document."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from corpora.concepts import standard_shapes
from corpora.labels import standard_label
from model.linking.binomials import BinomialLinker
from model.linking.candidates.annotated import AnnotatedMentions
from model.linking.candidates.context import DocumentContext
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.matching import ConceptMatcher
from model.linking.candidates.mentions import LabelMentions, SpelledMention
from model.linking.candidates.ranking import Evidence, MatchList, Ranker, Ranking
from model.linking.cell_lines import CellLineLinker
from model.linking.genes import GeneLinker
from model.linking.variants import VariantLinker
from model.vocabularies.vocabulary import Vocabulary


class LabelLinker(Hashable, Protocol):
    """A label whose ids are not found by name alone gets one of its own in `label_linker`."""

    @property
    def known(self) -> KnownConcepts: ...

    def rank(self, found: LabelMentions) -> list[Ranking]:
        """For each span."""


def is_parsed(label: str) -> bool:
    """Whether a label's ids are read from its mentions, so that it is linked with nothing learned."""
    return standard_label(label) == "Variant"


def label_linker(
    label: str, ranker: Ranker, vocabularies: tuple[Vocabulary, ...], *annotated: AnnotatedMentions
) -> LabelLinker:
    known, kind = KnownConcepts(vocabularies, annotated), standard_label(label)
    if known.has_species:
        return GeneLinker(known, ranker)
    # A project may list its variants under ids of its own.
    if is_parsed(label) and all(each.shapes.issubset(standard_shapes(label)) for each in vocabularies):
        return VariantLinker(known)
    if kind == "CellLine":
        return CellLineLinker(known)
    names = NameLinker(known, ConceptMatcher(known, ranker, is_chemical=kind == "Chemical"))
    return BinomialLinker(names) if kind == "Species" else names


@dataclass(frozen=True)
class NameLinker:
    """Goes by a mention's likeness to known names, and by what else the document names."""

    known: KnownConcepts
    matcher: ConceptMatcher

    def rank(self, found: LabelMentions) -> list[Ranking]:
        distinct = list(dict.fromkeys(found.mentions))
        context = DocumentContext(self.matcher, distinct, found.text)
        rankings = {mention: context.rank(mention) for mention in distinct}
        return [rankings[mention] for mention in found.mentions]

    def evidence(
        self, mentions: Sequence[SpelledMention], text: str
    ) -> Iterator[tuple[MatchList, list[Evidence]]]:
        """Each mention's matches, and what the document says of each."""
        return map(DocumentContext(self.matcher, mentions, text).weigh, mentions)
