"""Writing stretches of tokens into channels, as states that tell where each begins and ends."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from model.inputs.layout import Indices
from model.kernels import kernel

States = NDArray[np.uint8]
BEGIN, INSIDE, END, SINGLE = range(1, 5)
_LONG_FORM = 4


def mark_longest(states: States, found: ArrayLike) -> None:
    """`found` is (matches, 4): start, end, channel, and what is added to the states that tell the place.

    In each channel, a match is dropped if it overlaps a longer one, or an earlier one as long.
    """
    matches = np.asarray(found, np.int64).reshape(-1, 4)
    starts, ends = matches[:, 0], matches[:, 1]
    _mark_free(states, matches[np.argsort((starts - ends) * len(states) + starts, kind="stable")])


@kernel
def _mark_free(states: States, matches: Indices) -> None:
    for row in range(len(matches)):
        start, end, channel = matches[row, 0], matches[row, 1], matches[row, 2]
        if not _marked(states, start, end, channel):
            _mark(states, start, end, channel, matches[row, 3])


@kernel
def mark_short_forms(
    states: States, long_forms: Indices, uses: Indices, definition: int, labels: Indices
) -> None:
    """Tell every use of a short form what the dictionaries and the mark counts say of its long form.

    `labels` is (labels, 3): each one's channels for long forms, names and mentions, with -1 for none.
    """
    first = 0
    for form in range(len(long_forms)):
        start, end, stop = long_forms[form, 0], long_forms[form, 1], first
        _mark(states, start, end, definition, np.int64(_LONG_FORM))
        while stop < len(uses) and uses[stop, 2] == form:
            _mark(states, uses[stop, 0], uses[stop, 1], definition, np.int64(0))
            stop += 1
        for label in range(len(labels)):
            state = 1
            for weight, channel in ((1, labels[label, 1]), (3, labels[label, 2])):
                marked = _marked(states, start, end, channel) if channel >= 0 else 0
                state += weight * (int(marked > 0) + int(marked == end - start))
            for use in range(first, stop):
                for token in range(uses[use, 0], uses[use, 1]):
                    states[token, labels[label, 0]] = state
        first = stop


@kernel
def _marked(states: States, start: int, end: int, channel: int) -> int:
    count = 0
    for token in range(start, end):
        count += int(states[token, channel] != 0)
    return count


@kernel
def _mark(states: States, start: int, end: int, channel: int, offset: np.int64) -> None:
    for token in range(start, end):
        states[token, channel] = offset + INSIDE
    states[start, channel] = offset + BEGIN
    states[end - 1, channel] = offset + (END if end - start > 1 else SINGLE)
