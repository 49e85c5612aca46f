"""Turning the evidence for a mention's readings into probabilities, with a log-linear model."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from importlib import resources
from operator import attrgetter
from typing import NamedTuple

from model.linking.lexicon import Reading

Evidence = dict[str, float]

# Fitted on the train and dev splits of NCBI and BC5CDR by `python -m benchmarks.linking --fit`.
WEIGHTS: dict[str, float] = json.loads(resources.files(__package__).joinpath("weights.json").read_bytes())
LEAST_ASSERTED = 0.1  # The probability below which a span gets no concept.
_CONTEXT = 5000  # Characters searched for a name's other words, so that a mention's cost is bounded.


class Match(NamedTuple):
    reading: Reading
    evidence: Evidence
    strength: float  # The log of its odds against no reading at all.
    extra_words: tuple[str, ...]  # Of the matched name, which the mention lacks.

    @classmethod
    def of(cls, reading: Reading, evidence: Evidence, extra_words: tuple[str, ...] = ()) -> "Match":
        strength = sum([WEIGHTS.get(feature, 0.0) * value for feature, value in evidence.items()])
        return cls(reading, evidence, strength, extra_words)

    def given(self, feature: str) -> "Match":
        strength = self.strength + WEIGHTS.get(feature, 0.0)
        return Match(self.reading, {**self.evidence, feature: 1.0}, strength, self.extra_words)


STRENGTH = attrgetter("strength")


def in_context(mentions: Sequence[Sequence[Match]], text: str) -> list[list[Match]]:
    """Add what the rest of a document says to the matches of each of its distinct mentions."""
    firsts = [max(matches, key=STRENGTH, default=None) for matches in mentions]
    sure = [first.reading if first and "exact" in first.evidence else None for first in firsts]
    named = Counter(sure)
    lowered = text[:_CONTEXT].lower()

    def informed(match: Match, own: Reading | None) -> Match:
        if named.get(match.reading, 0) > (match.reading == own):
            match = match.given("exact, named elsewhere" if own else "named elsewhere")
        if match.extra_words and all(len(word) > 2 and word in lowered for word in match.extra_words):
            match = match.given("extra words in document")
        return match

    return [[informed(match, own) for match in matches] for matches, own in zip(mentions, sure, strict=True)]


def rank(matches: Sequence[Match]) -> list[tuple[Reading, float]]:
    """Readings and their probabilities, best first. What is left of 1 is the chance that none is right."""
    odds: dict[Reading, float] = {}
    for match in matches:
        odds[match.reading] = odds.get(match.reading, 0.0) + math.exp(match.strength)
    total = 1.0 + sum(odds.values())
    return sorted(((reading, value / total) for reading, value in odds.items()), key=lambda pair: -pair[1])


def asserted(ranked: Sequence[tuple[Reading, float]]) -> Reading:
    return ranked[0][0] if ranked and ranked[0][1] >= LEAST_ASSERTED else ()
