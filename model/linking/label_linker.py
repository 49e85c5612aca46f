"""Ranking the concepts of one label's mentions in a document."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

from corpora.labels import standard_label
from model.linking.annotated import AnnotatedMentions, ConceptSet
from model.linking.matching import ConceptMatcher
from model.linking.mentions import SpelledMention
from model.linking.ranking import ConceptMatch, Evidence, MatchList, Ranking
from model.linking.vocabulary import Vocabulary

_CONTEXT = 5000  # Characters searched for a name's other words, so that a mention's cost is bounded.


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
    return NameLinker(ConceptMatcher(vocabularies, annotated), standard_label(label) == "Chemical")


@dataclass(frozen=True)
class NameLinker:
    """Goes by a mention's likeness to known names, and by what else the document names."""

    matcher: ConceptMatcher
    is_chemical: bool  # Chemicals with like names are seldom the same, as diseases often are.

    def name(self, concept: str) -> str:
        return self.matcher.name(concept)

    def current(self, concepts: ConceptSet) -> ConceptSet:
        return self.matcher.current(concepts)

    def rank(self, mentions: Sequence[SpelledMention], text: str) -> list[Ranking]:
        return [found.ranked(context) for found, context in self.evidence(mentions, text)]

    def evidence(
        self, mentions: Sequence[SpelledMention], text: str
    ) -> Iterator[tuple[MatchList, list[Evidence]]]:
        """Each mention's matches, and what the document says of each."""
        lists = [self.matcher.matches(mention.spelled, mention.written) for mention in mentions]
        sure = {mention.spelled: _sure_of(found) for mention, found in zip(mentions, lists, strict=True)}
        named = Counter(filter(None, sure.values()))
        above = {parent for concepts in named for parent in self.matcher.parents(concepts)}
        lowered = text[:_CONTEXT].lower()

        def context(match: ConceptMatch, own: ConceptSet) -> Evidence:
            facts = {
                "chemical": self.is_chemical,
                "named elsewhere": named[match.concepts] > (match.concepts == own),
                "child named": not own and match.concepts in above,
                "parent named": not own
                and any(map(named.__contains__, self.matcher.parents(match.concepts))),
                "extra words in document": bool(match.extra_words)
                and all(len(word) > 2 and word in lowered for word in match.extra_words),
            }
            return {fact: 1.0 for fact, holds in facts.items() if holds}

        for mention, found in zip(mentions, lists, strict=True):
            yield found, [context(match, sure[mention.spelled]) for match in found.matches]


def _sure_of(found: MatchList) -> ConceptSet:
    exact = [match for match in found.matches if "exact" in match.evidence]
    best = max(exact, key=lambda match: match.evidence.get("annotated", 0.0), default=None)
    return best.concepts if best else ()
