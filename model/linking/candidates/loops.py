"""The ranker's compiled loops."""

import math

import numpy as np

from model.kernels import kernel
from model.vocabularies.arrays import Array


@kernel
def add_evidence(sums: Array, inputs: Array, columns: Array, values: Array) -> Array:
    """`sums` with each match's values times their rows of `inputs`. A column of -1 ends a match's own."""
    sums, match, taken = sums.copy(), 0, 0
    for column in columns:
        if column < 0:
            match += 1
        else:
            value, total, weights = values[taken], sums[match], inputs[column]
            for unit in range(len(total) if value else 0):
                total[unit] += value * weights[unit]
            taken += 1
    return sums


@kernel
def match_probabilities(sums: Array, outputs: Array) -> Array:
    """A softmax over the matches and, with a score of 0, none of them."""
    odds, total = np.empty(len(sums)), 1.0
    for match in range(len(sums)):
        score = np.float64(sums[match, 0])
        for unit in range(len(outputs)):
            score += (1 - 2 / (1 + math.exp(np.float32(2) * sums[match, 1 + unit]))) * outputs[unit]
        odds[match] = math.exp(score)
        total += odds[match]
    for match in range(len(sums)):
        odds[match] /= total
    return odds
