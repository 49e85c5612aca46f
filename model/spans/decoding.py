"""From a chain's distribution to spans of tokens, each with its marginal probability."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from model.inputs.layout import Indices
from model.kernels import kernel
from model.network.crf import TINY, Chain, Floats

# Spans less probable than this are not worth a second look.
FLOOR = 0.01


class Stretches(NamedTuple):
    """Spans as arrays, ordered by their starts and then their ends."""

    starts: Indices
    ends: Indices
    probabilities: Floats


NO_STRETCHES = Stretches(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


def probable_spans(chain: Chain, head: int, tags: Sequence[str], label: str) -> Stretches:
    """Every span of an IOBES head's label that is more probable than `FLOOR`, on the best path or not."""
    begin, inside, end, single = (tags.index(f"{prefix}-{label}") for prefix in "BIES")
    chain_arrays = chain.marginals[head], chain.ahead[head], chain.steps[head]
    # The probabilities of all spans add up to those of their first tags.
    room = int(np.nansum(chain.marginals[head, [begin, single]]) / FLOOR) + 1
    return Stretches(
        *_grow(*chain_arrays, chain.layout.firsts, chain.layout.lasts, (begin, inside, end, single), room)
    )


@kernel
def _grow(
    marginals: Floats,
    ahead: Floats,
    steps: Floats,
    firsts: Indices,
    lasts: Indices,
    tags: tuple[int, int, int, int],
    room: int,
) -> tuple[Indices, Indices, Floats]:
    """A span that has begun grows by a token at a time, until it is too improbable. At most `room` are found."""
    begin, inside, end, single = tags
    starts, ends, probabilities = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    found = 0
    for sentence in range(len(firsts)):
        for start in range(firsts[sentence], lasts[sentence] + 1):
            token, previous = start, begin
            ended, so_far = marginals[single, start], marginals[begin, start]
            while True:
                if ended > FLOOR and found < room:
                    starts[found], ends[found], probabilities[found] = start, token + 1, ended
                    found += 1
                if token == lasts[sentence] or not so_far > FLOOR:
                    break
                token, total = token + 1, TINY
                for tag in range(len(steps)):
                    total += steps[previous, tag] * ahead[tag, token]
                ended = so_far * steps[previous, end] * ahead[end, token] / total
                so_far, previous = so_far * steps[previous, inside] * ahead[inside, token] / total, inside
    return starts[:found], ends[:found], probabilities[:found]
