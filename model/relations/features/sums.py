"""The loops over cues, of which an abstract has many thousands. Importing this imports numba."""

import numpy as np
from numpy.typing import NDArray

from model.kernels import kernel
from model.relations.features.pairs import Floats, Ints

_SLOTS = 2**12


@kernel
def distinct(rows: Ints, buckets: Ints, size: int) -> tuple[Ints, Ints]:
    """Where each of `size` rows starts and the last ends, and their buckets without repeats."""
    edges = np.zeros(size + 2, np.int64)
    for row in rows:
        edges[row + 2] += 1
    edges, grouped = edges.cumsum(), np.empty_like(buckets)
    for at in range(len(rows)):
        grouped[edges[rows[at] + 1]] = buckets[at]
        edges[rows[at] + 1] += 1
    slots = _SLOTS
    while size and slots < 2 * (edges[1 : size + 1] - edges[:size]).max():
        slots *= 2
    # An open hash table, whose entries are free if they lie before the row's start.
    places, kept, start = np.full(slots, -1, np.int64), 0, 0
    for row in range(size):
        end, edges[row] = edges[row + 1], kept
        for at in range(start, end):
            bucket = grouped[at]
            slot = bucket & (slots - 1)
            while places[slot] >= edges[row] and grouped[places[slot]] != bucket:
                slot = (slot + 1) & (slots - 1)
            if places[slot] < edges[row]:
                places[slot], grouped[kept] = kept, bucket
                kept += 1
        start = end
    edges[size] = kept
    return edges[: size + 1], grouped[:kept]


@kernel
def summed(edges: Ints, buckets: Ints, places: NDArray[np.int32], weights: Floats) -> Floats:
    """For each row, its buckets' weights over the root of their number. `places` gives a bucket's row of weights."""
    found = places[buckets]
    sums = np.zeros((len(edges) - 1, weights.shape[1]), np.float32)
    for row in range(len(sums)):
        share = np.float32(max(1, edges[row + 1] - edges[row]) ** -0.5)
        for column in range(weights.shape[1]):
            total = np.float32(0)
            for at in range(edges[row], edges[row + 1]):
                total += weights[found[at], column]
            sums[row, column] = total * share
    return sums
