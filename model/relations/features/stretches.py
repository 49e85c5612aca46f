"""Cutting a long text where its topic changes (Utiyama and Isahara 2001). Importing this imports numba."""

import math

import numpy as np

from model.kernels import kernel
from model.relations.features.pairs import Flags, Ints

_LONGEST = 750  # Tokens of a stretch.
# A stretch's words are drawn from its own earlier words, or with this weight from the language at large.
_NOVELTY, _VOCABULARY = 120.0, 1500.0
# In nats: a cut where a paragraph opens, and one anywhere else.
_BETWEEN_PARAGRAPHS, _WITHIN = 0.0, 6.0


@kernel
def cut(words: Ints, bounds: Ints, opens: Flags) -> Ints:
    """How many sentences each stretch has, for the cuts that make the text likeliest.

    `words` numbers each token's word, or is -1. `bounds` are those of the sentences, and `opens` flags each that
    opens a paragraph.
    """
    size = len(bounds) - 1
    costs, starts = np.full(size + 1, np.inf), np.zeros(size + 1, np.int64)
    costs[0], counts = 0, np.zeros(len(words), np.int64)
    for first in range(size):
        cost, seen, end = costs[first] + (_BETWEEN_PARAGRAPHS if opens[first] else _WITHIN), 0, first
        while end < size and (end == first or bounds[end + 1] - bounds[first] <= _LONGEST):
            for word in words[bounds[end] : bounds[end + 1]]:
                if word >= 0:
                    cost -= math.log((counts[word] + _NOVELTY / _VOCABULARY) / (seen + _NOVELTY))
                    counts[word] += 1
                    seen += 1
            end += 1
            if cost < costs[end]:
                costs[end], starts[end] = cost, first
        for word in words[bounds[first] : bounds[end]]:
            counts[max(word, 0)] = 0
    lengths, count = np.zeros(size, np.int64), 0
    while size:
        lengths[count], size, count = size - starts[size], starts[size], count + 1
    return lengths[:count][::-1].copy()
