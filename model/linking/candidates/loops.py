"""The ranker's compiled loops."""

import math

import numpy as np

from model.kernels import kernel
from model.vocabularies.arrays import Array


@kernel
def raise_to(merged: Array, rows: Array, columns: Array, values: Array) -> None:
    """Each of the `values` raises the cell of its row and column."""
    for row in range(len(rows)):
        for column in range(len(columns)):
            merged[rows[row], columns[column]] = max(merged[rows[row], columns[column]], values[row, column])


@kernel
def probabilities(cases: Array, values: Array, inputs: Array, outputs: Array) -> Array:
    """For each case, a softmax over its candidates and, with a score of 0, none of them."""
    odds, sums = np.empty(len(cases)), np.empty(inputs.shape[1], np.float32)
    totals = np.ones(cases[-1] + 1 if len(cases) else 0)
    for row in range(len(cases)):
        sums[:] = 0
        for column in range(len(inputs)):
            value = values[row, column]
            for unit in range(len(sums) if value else 0):
                sums[unit] += value * inputs[column, unit]
        score = np.float64(sums[0])
        for unit in range(len(outputs)):
            score += (1 - 2 / (1 + math.exp(np.float32(2) * sums[1 + unit]))) * outputs[unit]
        odds[row] = math.exp(score)
        totals[cases[row]] += odds[row]
    for row in range(len(cases)):
        odds[row] /= totals[cases[row]]
    return odds
