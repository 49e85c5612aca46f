"""Ranking the concepts of one label's mentions in a document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

from corpora.labels import standard_label
from model.linking.annotated import AnnotatedMentions, ConceptSet
from model.linking.context import DocumentContext
from model.linking.matching import ConceptMatcher
from model.linking.mentions import SpelledMention
from model.linking.ranking import Evidence, MatchList, Ranking
from model.linking.vocabulary import Vocabulary


class LabelLinker(Protocol):
    """A label whose ids are not found by name alone gets one of its own in `label_linker`."""

    def rank(self, mentions: Sequence[SpelledMention], text: str) -> list[Ranking]:
        """For each of a document's distinct mentions of the label."""

    def name(self, concept: str) -> str: ...

    def current(self, concepts: ConceptSet) -> ConceptSet: ...


@lru_cache(maxsize=32)
def label_linker(
    label: str, vocabularies: tuple[Vocabulary, ...], annotated: tuple[AnnotatedMentions, ...]
) -> LabelLinker:
    return NameLinker(
        ConceptMatcher(vocabularies, annotated, is_chemical=standard_label(label) == "Chemical")
    )


@dataclass(frozen=True)
class NameLinker:
    """Goes by a mention's likeness to known names, and by what else the document names."""

    matcher: ConceptMatcher

    def name(self, concept: str) -> str:
        return self.matcher.known.name(concept)

    def current(self, concepts: ConceptSet) -> ConceptSet:
        return self.matcher.known.current(concepts)

    def rank(self, mentions: Sequence[SpelledMention], text: str) -> list[Ranking]:
        return [found.ranked(context) for found, context in self.evidence(mentions, text)]

    def evidence(
        self, mentions: Sequence[SpelledMention], text: str
    ) -> Iterator[tuple[MatchList, list[Evidence]]]:
        """Each mention's matches, and what the document says of each."""
        return map(DocumentContext(self.matcher, mentions, text).weigh, mentions)
