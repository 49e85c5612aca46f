"""Turning the evidence for a mention's concepts into probabilities, with a small network."""

import importlib
import json
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from operator import itemgetter
from types import ModuleType
from typing import NamedTuple

import numpy as np

from model.linking.candidates.annotated import ConceptSet
from model.vocabularies.arrays import Array

Evidence = dict[str, float]
Ranking = list[tuple[ConceptSet, float]]  # Best first. What is left of 1 is the chance that none is right.

MOST_CANDIDATES = 5
LEAST_ASSERTED = 0.4  # Below this a span has candidates and no concept. benchmarks.linking shows the cost.


@cache
def _loops() -> ModuleType:
    """Their import is slow, and opening a linker does not need them."""
    return importlib.import_module("model.linking.candidates.loops")


class ConceptMatch(NamedTuple):
    concepts: ConceptSet
    evidence: Evidence
    extra_words: tuple[str, ...] = ()  # Of the nearest name, which the mention lacks.


class Ranker:
    """One hidden layer beside a linear term, from the JSON that `benchmarks.starter.linking_weights` writes.

    Evidence of a kind that it was not fitted on counts for nothing.
    """

    def __init__(self, stored: bytes) -> None:
        self.stored, weights = stored, json.loads(stored)
        rows = {feature: row for row, feature in enumerate(weights["inputs"])}
        # (features + 1, 1 + hidden units): the linear term comes first, and a row of zeros last.
        self.inputs = np.pad(np.array(list(weights["inputs"].values()), np.float32), ((0, 1), (0, 0)))
        self.outputs = np.array(weights["outputs"], np.float32)
        # The rows of some features, and then -1. The same few sets of them come again and again.
        self._columns = cache(
            lambda features: array("h", [*(rows.get(f, len(rows)) for f in features), -1]).tobytes()
        )

    def sums(self, evidence: Sequence[Evidence], start: Array | None = None) -> Array:
        """What the evidence adds to each unit, or to the sums at the `start`: (matches, 1 + hidden units)."""
        if start is None:
            start = np.zeros((len(evidence), self.inputs.shape[1]), np.float32)
        if len(start) != len(evidence):
            raise ValueError(f"There are {len(start)} matches, not {len(evidence)}.")
        columns = np.frombuffer(b"".join(map(self._columns, map(tuple, evidence))), np.int16)
        values = np.fromiter(
            chain.from_iterable(map(dict.values, evidence)), np.float32, len(columns) - len(start)
        )
        sums: Array = _loops().add_evidence(start, self.inputs, columns, values)
        return sums

    def probabilities(self, sums: Array) -> list[float]:
        shares: list[float] = _loops().match_probabilities(sums, self.outputs).tolist()
        return shares


@dataclass(frozen=True, eq=False)
class MatchList:
    """A mention's matches, weighed as far as they can be without its document."""

    ranker: Ranker
    matches: Sequence[ConceptMatch]
    sums: Array

    @classmethod
    def of(cls, ranker: Ranker, matches: Sequence[ConceptMatch]) -> "MatchList":
        return cls(ranker, matches, ranker.sums([match.evidence for match in matches]))

    def joined(self, matches: Sequence[ConceptMatch]) -> "MatchList":
        sums = np.vstack([self.sums, self.of(self.ranker, matches).sums])
        return MatchList(self.ranker, [*self.matches, *matches], sums)

    @cached_property
    def places(self) -> dict[ConceptSet, int]:
        return {match.concepts: place for place, match in enumerate(self.matches)}

    @cached_property
    def best(self) -> tuple[ConceptSet, float]:
        return self._alone[0] if self.matches else ((), 0.0)

    def ranked(self, context: Sequence[Evidence]) -> Ranking:
        """`context` has what the document adds to the evidence of each match."""
        return self._ranked(self.ranker.sums(context, self.sums)) if any(context) else self._alone

    @cached_property
    def _alone(self) -> Ranking:
        return self._ranked(self.sums)

    def _ranked(self, sums: Array) -> Ranking:
        pairs = zip(self.places, self.ranker.probabilities(sums), strict=True)
        return sorted(pairs, key=itemgetter(1), reverse=True)
