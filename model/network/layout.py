"""Where the sentences lie in a flat array of tokens, and the order in which a recurrence visits them."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

Indices = NDArray[np.int64]


class SentenceLayout:
    """Sentences of the given lengths, none empty, end to end.

    Step t of a recurrence takes token t of every sentence that has one, longest sentence first. Reading from
    the right is then the same loop over other indices, and neither direction needs a mask.
    """

    def __init__(self, lengths: ArrayLike) -> None:
        self.lengths: Indices = np.asarray(lengths, dtype=np.int64)
        self.lasts: Indices = self.lengths.cumsum() - 1
        self.firsts: Indices = self.lasts - self.lengths + 1
        self.size = int(self.lengths.sum())

    @cached_property
    def order(self) -> Indices:
        """The sentences, longest first."""
        return np.argsort(-self.lengths, kind="stable")

    @cached_property
    def _present(self) -> NDArray[np.bool_]:
        """(steps, sentences)"""
        present: NDArray[np.bool_] = np.arange(self.lengths.max())[:, None] < self.lengths[self.order]
        return present

    @cached_property
    def _grids(self) -> Indices:
        steps = np.arange(len(self._present))[:, None]
        return np.stack([self.firsts[self.order] + steps, self.lasts[self.order] - steps])

    @cached_property
    def counts(self) -> list[int]:
        """How many sentences each step has."""
        counts: list[int] = self._present.sum(axis=1).tolist()
        return counts

    @cached_property
    def packed(self) -> Indices:
        """(2, tokens): the tokens in the order visited from the left and from the right; `counts` a step."""
        return self._grids[:, self._present]

    @cached_property
    def unpacked(self) -> Indices:
        """(2, tokens): where each token is in `packed`."""
        places = np.empty_like(self.packed)
        np.put_along_axis(places, self.packed, np.arange(self.size)[None], axis=1)
        return places

    @property
    def padded(self) -> Indices:
        """(2, steps, sentences): like `packed`, with token 0 after the end of a sentence."""
        return np.where(self._present, self._grids, 0)

    @property
    def unpadded(self) -> Indices:
        """(2, tokens): where each token is in the flattened steps and sentences of `padded`."""
        return np.flatnonzero(self._present)[self.unpacked]


def ranges(starts: Indices, lengths: Indices) -> Indices:
    """The numbers of all these ranges, end to end."""
    ends = lengths.cumsum()
    numbers: Indices = np.repeat(starts - ends + lengths, lengths) + np.arange(lengths.sum())
    return numbers
