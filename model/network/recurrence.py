"""The steps of an LSTM through sentences, and back again for its gradient, as compiled loops."""

import numpy as np

from model.inputs.layout import Indices, SentenceLayout
from model.kernels import kernel
from model.network.integers import (
    COLUMNS,
    ONE,
    ROWS,
    Matrix,
    Shorts,
    Singles,
    Sums,
    expect_sizes,
    multiply_tile,
    round_row,
)

_NOT_KEPT = np.zeros((0, 0), np.float32)


def gate_factors(units: int) -> Singles:
    """What `recur` needs each gate's weights to be multiplied by: it takes (1 + tanh(x / 2)) / 2 for a sigmoid."""
    return np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), units)


def recur(
    inputs: tuple[Singles, Singles],
    rows: tuple[Indices, Indices],
    recurrent: Matrix,
    layout: SentenceLayout,
    *,
    backwards: bool,
    cells: Singles = _NOT_KEPT,
) -> Singles:
    """An LSTM's hidden states, (tokens, units). What a token adds to the gates is one row of each of `inputs`.

    For `unwind`, it fills the `cells` that it is given, and puts each token's gates in its row of the first inputs.
    """
    expect_sizes((len(recurrent.scales), *(each.shape[1] for each in inputs)), (4 * recurrent.height,) * 3)
    expect_sizes((len(rows[0]), len(rows[1])), (layout.size,) * 2)
    (first, second), (starts, lengths, step) = inputs, _walks(layout, backwards)
    return _recur(
        first, second, rows[0], rows[1], recurrent.blocks, recurrent.scales, starts, lengths, step, cells
    )


def unwind(
    gates: Singles,
    cells: Singles,
    outer: Singles,
    transposed: Matrix,
    layout: SentenceLayout,
    *,
    backwards: bool,
) -> None:
    """Turn the `gates` that `recur` left into their gradients, from the `outer` gradients of the hidden states.

    `transposed` has the recurrent weights as (gates, units). Neither they nor the gradients have the gate factors.
    """
    expect_sizes((*gates.shape, *outer.shape), (layout.size, transposed.height, *cells.shape))
    _unwind(gates, cells, outer, transposed.blocks, transposed.scales, *_walks(layout, not backwards))


def _walks(layout: SentenceLayout, backwards: bool) -> tuple[Indices, Indices, int]:
    """Where each sentence starts, the longest first, its length, and the step from a token to the next."""
    starts = layout.lasts if backwards else layout.firsts
    return starts[layout.order], layout.lengths[layout.order], -1 if backwards else 1


@kernel
def _recur(
    first: Singles,
    second: Singles,
    first_rows: Indices,
    second_rows: Indices,
    blocks: Shorts,
    scales: Singles,
    starts: Indices,
    lengths: Indices,
    step: int,
    kept_cells: Singles,
) -> Singles:
    """Each row of a tile is a lane, which takes the next sentence when it has finished one."""
    units = len(scales) // 4
    states = np.empty((len(first_rows), units), np.float32)
    hidden = np.zeros((ROWS, 2 * blocks.shape[1]), np.int16)
    cells = np.zeros((ROWS, units), np.float32)
    sums = np.empty((ROWS, COLUMNS * len(blocks)), np.int32)
    gates = np.empty(4 * units, np.float32)
    tokens, left = np.zeros(ROWS, np.int64), np.zeros(ROWS, np.int64)
    taken = done = 0
    while done < len(states):
        for lane in range(ROWS):
            if not left[lane] and taken < len(starts):
                tokens[lane], left[lane] = starts[taken], lengths[taken]
                hidden[lane], cells[lane] = 0, 0
                taken += 1
        for block in range(len(blocks)):
            multiply_tile(hidden, 0, blocks, block, sums)
        for lane in range(ROWS):
            if left[lane]:
                token = tokens[lane]
                _activate(first[first_rows[token]], second[second_rows[token]], sums[lane], scales, gates)
                _advance(gates, cells[lane], states[token], hidden[lane])
                if len(kept_cells):
                    _copy(gates, first[first_rows[token]])
                    _copy(cells[lane], kept_cells[token])
                tokens[lane] += step
                left[lane] -= 1
                done += 1
    return states


@kernel
def _unwind(
    gates: Singles,
    cells: Singles,
    outer: Singles,
    blocks: Shorts,
    scales: Singles,
    starts: Indices,
    lengths: Indices,
    step: int,
) -> None:
    """Walks each sentence from its `start` back against the LSTM's direction, in lanes as `_recur` does."""
    units = len(scales)
    rounded = np.zeros((ROWS, 2 * blocks.shape[1]), np.int16)
    sums, sizes = np.zeros((ROWS, COLUMNS * len(blocks)), np.int32), np.zeros(ROWS, np.float32)
    to_cells, to_state, empty = (
        np.zeros((ROWS, units), np.float32),
        np.empty(units, np.float32),
        np.zeros(units, np.float32),
    )
    tokens, left = np.zeros(ROWS, np.int64), np.zeros(ROWS, np.int64)
    taken = done = 0
    while done < len(gates):
        for lane in range(ROWS):
            if not left[lane] and taken < len(starts):
                tokens[lane], left[lane], sizes[lane] = starts[taken], lengths[taken], 0
                _copy(empty, to_cells[lane])
                taken += 1
            if left[lane]:
                token, size, own = tokens[lane], sizes[lane], sums[lane]
                from_above = outer[token]
                for at in range(units):
                    to_state[at] = from_above[at] + np.float32(own[at]) * scales[at] * size
                before = cells[token + step] if left[lane] > 1 else empty
                _retreat(gates[token], cells[token], before, to_state, to_cells[lane])
                sizes[lane] = round_row(gates[token], rounded[lane])
                tokens[lane] += step
                left[lane] -= 1
                done += 1
        for block in range(len(blocks)):
            multiply_tile(rounded, 0, blocks, block, sums)


@kernel
def _retreat(gates: Singles, cells: Singles, before: Singles, to_state: Singles, to_cells: Singles) -> None:
    """The reverse of `_advance`. The gates become their gradients, and `to_cells` that of the cells `before`."""
    units, one, half, quarter = len(cells), np.float32(1), np.float32(0.5), np.float32(0.25)
    remember, keep, candidate, show = gates[:units], gates[units:], gates[2 * units :], gates[3 * units :]
    for at in range(units):
        squashed, gate = _tanh(cells[at]), show[at]
        to_cells[at] += to_state[at] * (half + half * gate) * (one - squashed * squashed)
        show[at] = to_state[at] * squashed * quarter * (one - gate * gate)
    for at in range(units):
        gate, value = remember[at], candidate[at]
        remember[at] = to_cells[at] * value * quarter * (one - gate * gate)
        candidate[at] = to_cells[at] * (half + half * gate) * (one - value * value)
    for at in range(units):
        gate = keep[at]
        keep[at] = to_cells[at] * before[at] * quarter * (one - gate * gate)
        to_cells[at] *= half + half * gate


@kernel
def _copy(source: Singles, target: Singles) -> None:
    for at in range(len(source)):
        target[at] = source[at]


@kernel
def _activate(first: Singles, second: Singles, sums: Sums, scales: Singles, gates: Singles) -> None:
    for at in range(len(gates)):
        gates[at] = _tanh(first[at] + second[at] + np.float32(sums[at]) * scales[at])


@kernel
def _advance(gates: Singles, cells: Singles, state: Singles, hidden: Shorts) -> None:
    units, half = len(cells), np.float32(0.5)
    remember, keep, candidate, show = gates[:units], gates[units:], gates[2 * units :], gates[3 * units :]
    for at in range(units):
        cells[at] = (half + half * keep[at]) * cells[at] + (half + half * remember[at]) * candidate[at]
    for at in range(units):
        state[at] = (half + half * show[at]) * _tanh(cells[at])
    for at in range(units):
        hidden[at] = np.int32(np.rint(state[at] * np.float32(ONE)))


@kernel
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, within 0.0001. Unlike the library's, it is computed in vectors."""
    single = np.float32
    x = min(max(x, single(-4.97)), single(4.97))
    square = x * x
    above = single(135135) + square * (single(17325) + square * (single(378) + square))
    below = single(135135) + square * (single(62370) + square * (single(3150) + square * single(28)))
    return single(x * above / below)
