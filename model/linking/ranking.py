"""Turning the evidence for a mention's concepts into probabilities, with a small network."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from model.linking.annotated import ConceptSet
from model.linking.arrays import Array

Evidence = dict[str, float]
Ranking = list[tuple[ConceptSet, float]]  # Best first. What is left of 1 is the chance that none is right.

LEAST_ASSERTED = 0.4  # Below this a span has candidates and no concept. benchmarks.linking shows the cost.
WEIGHTS_FILE = Path(__file__).with_name("weights.json")


class ConceptMatch(NamedTuple):
    concepts: ConceptSet
    evidence: Evidence
    extra_words: tuple[str, ...] = ()  # Of the nearest name, which the mention lacks.


@dataclass(frozen=True, eq=False)
class Ranker:
    """One hidden layer beside a linear term. `python -m benchmarks.linking --fit` writes its weights."""

    features: Mapping[str, int]  # The row of each in `inputs`.
    inputs: Array  # (features, 1 + hidden units): the linear term comes first.
    outputs: Array  # (hidden units,)

    def sums(self, evidence: Sequence[Evidence]) -> Array:
        """What the evidence adds to each unit: (matches, 1 + hidden units)."""
        width, columns = len(self.features), self.features
        values = np.zeros((len(evidence), width), np.float32)
        places = [row * width + columns[feature] for row, each in enumerate(evidence) for feature in each]
        values.put(places, [value for each in evidence for value in each.values()])
        return values @ self.inputs

    def probabilities(self, sums: Array) -> list[float]:
        odds = np.exp((sums[:, 0] + np.tanh(sums[:, 1:]) @ self.outputs).astype(float))
        shares: list[float] = (odds / (1 + odds.sum())).tolist()
        return shares


@cache
def ranker(weights: Path = WEIGHTS_FILE) -> Ranker:
    stored = json.loads(weights.read_bytes())
    inputs = np.array(list(stored["inputs"].values()), np.float32)
    features = {feature: row for row, feature in enumerate(stored["inputs"])}
    return Ranker(features, inputs, np.array(stored["outputs"], np.float32))


@dataclass(frozen=True, eq=False)
class MatchList:
    """A mention's matches, weighed as far as they can be without its document."""

    matches: Sequence[ConceptMatch]
    sums: Array

    @classmethod
    def of(cls, matches: Sequence[ConceptMatch]) -> "MatchList":
        return cls(matches, ranker().sums([match.evidence for match in matches]))

    def joined(self, matches: Sequence[ConceptMatch]) -> "MatchList":
        return MatchList([*self.matches, *matches], np.vstack([self.sums, self.of(matches).sums]))

    @cached_property
    def best(self) -> tuple[ConceptSet, float]:
        return self._alone[0] if self.matches else ((), 0.0)

    def ranked(self, context: Sequence[Evidence]) -> Ranking:
        """`context` has what the document adds to the evidence of each match."""
        return self._ranked(self.sums + ranker().sums(context)) if any(context) else self._alone

    @cached_property
    def _alone(self) -> Ranking:
        return self._ranked(self.sums)

    def _ranked(self, sums: Array) -> Ranking:
        pairs = zip([match.concepts for match in self.matches], ranker().probabilities(sums), strict=True)
        return sorted(pairs, key=itemgetter(1), reverse=True)
