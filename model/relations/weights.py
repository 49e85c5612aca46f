"""Applying learned weights: a linear model over cues and measures, and a small dense network."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from model.relations.features.cues import BUCKETS
from model.relations.features.pairs import Floats

if TYPE_CHECKING:
    from model.relations.features.inputs import Examples


def softmax(logits: np.ndarray) -> Floats:
    by_class = np.ascontiguousarray(logits.T)  # numpy is slow along short rows.
    odds = np.exp(by_class - by_class.max(axis=0))
    shares: Floats = (odds / odds.sum(axis=0)).T
    return shares


@dataclass(frozen=True, eq=False)
class Linear:
    """`cues` has a row of class weights for each of `buckets`, and `measures` a matrix for each part.

    `scales` names the blocks of cues that it reads, and says how much each counts.
    """

    scales: Mapping[str, float]
    buckets: NDArray[np.int32]
    cues: NDArray[np.float16]
    measures: Mapping[str, Floats]
    bias: Floats

    @cached_property
    def _table(self) -> tuple[NDArray[np.int32], Floats]:
        rows = np.zeros(BUCKETS, np.int32)
        rows[self.buckets] = np.arange(1, len(self.buckets) + 1)
        return rows, np.vstack([np.zeros_like(self.bias), self.cues], dtype=np.float32)

    def logits(self, examples: "Examples") -> Floats:
        """(examples, classes)"""
        from model.relations.features.sums import summed

        logits = np.tile(self.bias, (examples.size, 1))
        for name, weights in self.measures.items():
            logits += examples.measures[name] @ weights
        rows, table = self._table
        for name, scale in self.scales.items():
            block = examples.blocks[name]
            sums = scale * summed(block.cues.edges, block.cues.buckets, rows, table)
            for own in block.rows:
                logits += sums[own]
        return logits


@dataclass(frozen=True, eq=False)
class Dense:
    """One hidden layer of rectified units, which may be empty, beside a direct path."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    direct: Floats
    bias: Floats

    def logits(self, inputs: Floats) -> Floats:
        """(examples, classes). Inputs that came after it was fitted are the last, and are left out."""
        inputs = inputs[:, : len(self.direct)]
        hidden = np.maximum(inputs @ self.hidden + self.hidden_bias, 0)
        logits: Floats = hidden @ self.output + inputs @ self.direct + self.bias
        return logits
