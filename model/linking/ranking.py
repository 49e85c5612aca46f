"""Turning the evidence for a mention's readings into probabilities, with a log-linear model."""

import json
import math
from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from importlib import resources

from model.linking.lexicon import Reading

Evidence = dict[str, float]

# Fitted on the train and dev splits of NCBI and BC5CDR by `python -m benchmarks.linking --fit`.
WEIGHTS: dict[str, float] = json.loads(resources.files(__package__).joinpath("weights.json").read_bytes())
LEAST_ASSERTED = 0.1  # The probability below which a span gets no concept.


@dataclass(frozen=True, slots=True)
class Match:
    reading: Reading
    evidence: Evidence
    extra_words: tuple[str, ...] = ()  # Of the matched name, which the mention lacks.


def strength(evidence: Mapping[str, float]) -> float:
    return sum([WEIGHTS.get(feature, 0.0) * value for feature, value in evidence.items()])


def in_context(
    mentions: Sequence[Sequence[Match]], document_words: Callable[[], Container[str]]
) -> list[list[Match]]:
    """Add what the rest of a document says to the matches of each of its distinct mentions."""
    firsts = [max(matches, key=lambda match: strength(match.evidence), default=None) for matches in mentions]
    sure = [first.reading if first and "exact" in first.evidence else None for first in firsts]
    named = Counter(sure)
    informed = []
    for matches, own in zip(mentions, sure, strict=True):
        informed.append(list(matches))
        for index, match in enumerate(matches):
            context = {}
            if named[match.reading] > (match.reading == own):
                context["exact, named elsewhere" if own else "named elsewhere"] = 1.0
            if match.extra_words:
                words = document_words()
                context["extra words in document"] = float(all(word in words for word in match.extra_words))
            if context:
                informed[-1][index] = Match(match.reading, match.evidence | context)
    return informed


def rank(matches: Sequence[Match]) -> list[tuple[Reading, float]]:
    """Readings and their probabilities, best first. What is left of 1 is the chance that none is right."""
    odds: dict[Reading, float] = {}
    for match in matches:
        odds[match.reading] = odds.get(match.reading, 0.0) + math.exp(strength(match.evidence))
    total = 1.0 + sum(odds.values())
    return sorted(((reading, value / total) for reading, value in odds.items()), key=lambda pair: -pair[1])


def asserted(ranked: Sequence[tuple[Reading, float]]) -> Reading:
    return ranked[0][0] if ranked and ranked[0][1] >= LEAST_ASSERTED else ()
