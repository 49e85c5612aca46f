"""Ranking the concepts of one label's mentions in a batch of documents."""

from collections.abc import Sequence
from typing import Protocol

from corpora.concepts import standard_shapes
from corpora.labels import standard_label
from model.linking.binomials import BinomialLinker
from model.linking.candidates.annotated import AnnotatedMentions
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.matching import ConceptMatcher
from model.linking.candidates.mentions import LabelMentions
from model.linking.candidates.ranking import Ranker, Ranking
from model.linking.cell_lines import CellLineLinker
from model.linking.genes import GeneLinker
from model.linking.names import NameLinker
from model.linking.variants import VariantLinker
from model.vocabularies.vocabulary import Vocabulary


class LabelLinker(Protocol):
    """A label whose ids are not found by name alone gets one of its own in `label_linker`."""

    @property
    def known(self) -> KnownConcepts: ...

    def rank(self, batch: Sequence[LabelMentions]) -> list[list[Ranking]]:
        """For each span of each document. It does not depend on the batch's other documents."""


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
        return VariantLinker(known, ranker)
    if kind == "CellLine":
        return CellLineLinker(known, ranker)
    names = NameLinker(ConceptMatcher(known, ranker, kind))
    return BinomialLinker(names) if kind == "Species" else names
