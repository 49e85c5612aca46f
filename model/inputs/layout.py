"""Where the sentences lie in a flat array of tokens, and the order in which a recurrence visits them."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

Indices = NDArray[np.int64]


class SentenceLayout:
    """Sentences of the given lengths, none empty, end to end."""

    def __init__(self, lengths: ArrayLike) -> None:
        self.lengths: Indices = np.asarray(lengths, dtype=np.int64)
        self.lasts: Indices = self.lengths.cumsum() - 1
        self.firsts: Indices = self.lasts - self.lengths + 1
        self.size = int(self.lengths.sum())

    @cached_property
    def order(self) -> Indices:
        """The sentences, longest first."""
        return np.argsort(-self.lengths, kind="stable")

    def padded(self) -> tuple[Indices, Indices]:
        """The tokens as a padded batch, read from the left and from the right, and each token's place in that.

        They are (2, steps, sentences), with token 0 after the end of a sentence, and (2, tokens).
        """
        count, tokens = len(self.lengths), np.arange(self.size)
        owners = np.repeat(np.arange(count), self.lengths)
        places = np.stack([tokens - self.firsts[owners], self.lasts[owners] - tokens]) * count + owners
        grid = np.zeros((2, self.lengths.max() * count), np.int64)
        np.put_along_axis(grid, places, tokens[None], axis=1)
        return grid.reshape(2, -1, count), places


def ranges(starts: Indices, lengths: Indices) -> Indices:
    """The numbers of all these ranges, end to end."""
    ends = lengths.cumsum()
    numbers: Indices = np.repeat(starts - ends + lengths, lengths) + np.arange(lengths.sum())
    return numbers
