"""Turning the evidence for candidates into probabilities, with one small network for every label."""

import json
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import TypeVar

import numpy as np

from model.linking.candidates.annotated import ConceptSet
from model.linking.candidates.evidence import LOOPS, Evidence
from model.vocabularies.arrays import Array, best_rows, loops

Ranking = list[tuple[ConceptSet, float]]  # Best first. What is left of 1 is the chance that none is right.
Item = TypeVar("Item")

MOST_CANDIDATES = 5
LEAST_ASSERTED = 0.4  # Below this a span has candidates and no concept. benchmarks.linking shows the cost.


class Ranker:
    """One hidden layer beside a linear term, from the JSON that `benchmarks.starter.linking_weights` writes.

    Evidence of a kind that it was not fitted on counts for nothing.
    """

    def __init__(self, stored: bytes) -> None:
        self.stored, weights = stored, json.loads(stored)
        self._outputs = np.array(weights["outputs"], np.float32)
        nothing = [0.0] * (1 + len(self._outputs))
        # (features, 1 + hidden units), with the linear term first.
        self._inputs = cache(
            lambda own: np.array([weights["inputs"].get(f, nothing) for f in own], np.float32)
        )

    def probabilities(self, evidence: Evidence) -> Array:
        """Of each candidate. The cases must be sorted."""
        inputs = self._inputs(evidence.features)
        found: Array = loops(LOOPS).probabilities(evidence.cases, evidence.values, inputs, self._outputs)
        return found

    def best(self, evidence: Evidence, most: int = MOST_CANDIDATES + 1) -> tuple[Array, list[float]]:
        """The rows of each case's likeliest candidates, in order, and their probabilities."""
        rows = best_rows(evidence.cases, probabilities := self.probabilities(evidence), most)
        return rows, probabilities[rows].tolist()


def by_case(cases: Array, items: Sequence[Item], count: int) -> list[list[Item]]:
    """The items of each of so many cases, where the sorted `cases` has each item's."""
    items = list(items)
    return [items[start:end] for start, end in pairwise(cases.searchsorted(np.arange(count + 1)).tolist())]
