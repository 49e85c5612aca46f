"""The convolution over words' characters as sums of rows from a table, and its gradient.

The table, (WINDOW, characters, filters), has what each character adds to the filters from each place in a window.
"""

import numpy as np
from numpy.typing import NDArray

from model.inputs.layout import Indices
from model.inputs.words import WINDOW
from model.kernels import kernel
from model.network.integers import Singles

Windows = NDArray[np.int32]


@kernel
def convolve(table: Singles, characters: Indices, widths: Indices) -> tuple[Singles, Windows]:
    """Each filter's greatest value in each word and the window that has it, or 0 and -1 if none is positive."""
    vectors = np.zeros((len(characters), table.shape[2]), np.float32)
    windows = np.full(vectors.shape, -1, np.int32)
    for word in range(len(characters)):
        most, where, spelled = vectors[word], windows[word], characters[word]
        for at in range(widths[word] + 1):
            first, second = table[0, spelled[at]], table[1, spelled[at + 1]]
            third, fourth = table[2, spelled[at + 2]], table[3, spelled[at + 3]]
            for unit in range(len(most)):
                value, known = first[unit] + second[unit] + third[unit] + fourth[unit], most[unit]
                where[unit] = max(where[unit], np.int32((at + 1) * (value > known) - 1))
                most[unit] = max(known, value)
    return vectors, windows


@kernel
def table_gradient(outer: Singles, characters: Indices, windows: Windows, letters: int) -> Singles:
    gradient = np.zeros((WINDOW, letters, outer.shape[1]), np.float32)
    for word in range(len(characters)):
        for unit in range(outer.shape[1]):
            at = windows[word, unit]
            for place in range(WINDOW if at >= 0 else 0):
                gradient[place, characters[word, at + place], unit] += outer[word, unit]
    return gradient
