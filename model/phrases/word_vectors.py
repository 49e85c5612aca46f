"""A vector for any word: the starter's, or else the mean of those of the words that end as it does."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from model.inputs.words import lookup_key
from model.starter_vectors import starter_vectors
from model.vectors.table import Matrix

_ENDINGS = (7, 5, 4, 3)


def word_vectors(keys: Sequence[str]) -> Matrix:
    """(keys, size), each of length 1 or all zeros. A word with several tokens has the mean of theirs."""
    matrix, rows, by_ending = _table()
    vectors = np.zeros((len(keys), matrix.shape[1]), np.float32)
    for at, key in enumerate(keys):
        tokens = key.split()
        for token in (lookup_key(token, "zeros") for token in [*filter(str.isalnum, tokens)] or tokens):
            if token in rows:
                vectors[at] += matrix[rows[token]]
            elif alike := next(filter(None, (by_ending.get(token[-size:]) for size in _ENDINGS)), None):
                vectors[at] += matrix[alike].mean(axis=0)
    return unit(vectors)


def unit(vectors: Matrix) -> Matrix:
    scaled: Matrix = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return scaled


@cache
def _table() -> tuple[Matrix, dict[str, int], dict[str, list[int]]]:
    vectors, by_ending = starter_vectors(), defaultdict(list)
    for row, key in enumerate(vectors.keys):
        for size in _ENDINGS:
            if len(key) >= size:
                by_ending[key[-size:]].append(row)
    return unit(vectors.matrix), {key: row for row, key in enumerate(vectors.keys)}, by_ending
