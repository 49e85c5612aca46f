"""Matrix products and the LSTM's recurrence in 16-bit integers.

A CPU multiplies twice as many of these at once as of floats, and without special instructions no more of 8 bits.
Their sums are exact, so a row's result is the same in any batch.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from model.kernels import kernel
from model.network.layout import Indices, SentenceLayout

Singles = NDArray[np.float32]
Shorts = NDArray[np.int16]
Sums = NDArray[np.int32]

ONE = 4096  # What the largest value of a row becomes.
_ROWS, _COLUMNS = 4, 16  # A tile of sums that stays in the vector registers.
_ROWS_IN_CACHE = 32


@dataclass(frozen=True, slots=True)
class Matrix:
    """`blocks` is (column blocks, pairs of rows, 2 * _COLUMNS). `scales` turn a column's sums into floats."""

    blocks: Shorts
    scales: Singles
    height: int

    @classmethod
    def of(cls, weights: NDArray[np.floating]) -> "Matrix":
        """From (inputs, outputs). Each column is made as large as it can be with no sum overflowing."""
        (height, width), weights = weights.shape, np.nan_to_num(weights)
        sizes = np.abs(weights)
        scales = np.maximum(sizes.max(axis=0, initial=1e-20) / 32_000, sizes.sum(axis=0) * (ONE / 2e9))
        padded = np.pad(np.rint(weights / scales), ((0, height % 2), (0, -width % _COLUMNS))).astype(np.int16)
        blocks = padded.reshape(-1, 2, padded.shape[1] // _COLUMNS, _COLUMNS).transpose(2, 0, 3, 1)
        packed = np.ascontiguousarray(blocks).reshape(len(blocks), -1, 2 * _COLUMNS)
        return cls(packed, (scales / ONE).astype(np.float32), height)

    def times(self, rows: Singles, bias: Singles) -> Singles:
        """`rows @ weights + bias`"""
        _expect(rows.shape[1:] + bias.shape, (self.height, len(self.scales)))
        return _product(np.ascontiguousarray(rows, np.float32), self.blocks, self.scales, bias)


def recur(
    inputs: tuple[Singles, Singles],
    rows: tuple[Indices, Indices],
    recurrent: Matrix,
    layout: SentenceLayout,
    *,
    backwards: bool,
) -> Singles:
    """An LSTM's hidden states, (tokens, units). What a token adds to the gates is one row of each of `inputs`."""
    gates = 4 * recurrent.height
    _expect((len(recurrent.scales), *(each.shape[1] for each in inputs)), (gates,) * 3)
    _expect(tuple(map(len, rows)), (layout.size,) * 2)
    order = np.argsort(-layout.lengths)
    starts, step = (layout.lasts, -1) if backwards else (layout.firsts, 1)
    return _recur(
        *inputs, *rows, recurrent.blocks, recurrent.scales, starts[order], layout.lengths[order], step
    )


def _expect(sizes: tuple[int, ...], expected: tuple[int, ...]) -> None:
    if sizes != expected:
        raise ValueError(f"The weights need the sizes {expected}, not {sizes}.")


@kernel
def _product(rows: Singles, blocks: Shorts, scales: Singles, bias: Singles) -> Singles:
    result = np.empty((len(rows), len(scales)), np.float32)
    shorts = np.zeros((_ROWS_IN_CACHE, 2 * blocks.shape[1]), np.int16)
    sums = np.empty((_ROWS_IN_CACHE, _COLUMNS * len(blocks)), np.int32)
    sizes = np.empty(_ROWS_IN_CACHE, np.float32)
    for start in range(0, len(rows), _ROWS_IN_CACHE):
        count = min(_ROWS_IN_CACHE, len(rows) - start)
        for row in range(count):
            sizes[row] = _round_row(rows[start + row], shorts[row])
        for block in range(len(blocks)):
            for row in range(0, count, _ROWS):
                _multiply_tile(shorts, row, blocks, block, sums)
        for row in range(count):
            size, own, out = sizes[row], sums[row], result[start + row]
            for column in range(len(scales)):
                out[column] = np.float32(own[column]) * scales[column] * size + bias[column]
    return result


@kernel
def _round_row(values: Singles, shorts: Shorts) -> np.float32:
    """Returns the value that `ONE` stands for."""
    # Without their signs, floats are ordered as their bits are, and integers are compared in vectors.
    bits, most = values.view(np.int32), np.int32(1 << 23)
    for at in range(len(bits)):
        most = max(most, np.int32(bits[at] & 0x7FFFFFFF))
    size = max(np.int32(most).view(np.float32), np.float32(1e-20))
    factor = np.float32(ONE) / size
    for at in range(len(values)):
        shorts[at] = np.int32(np.rint(values[at] * factor))
    return size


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
) -> Singles:
    """Each row of a tile is a lane, which takes the next sentence when it has finished one."""
    units = len(scales) // 4
    states = np.empty((len(first_rows), units), np.float32)
    hidden = np.zeros((_ROWS, 2 * blocks.shape[1]), np.int16)
    cells = np.zeros((_ROWS, units), np.float32)
    sums = np.empty((_ROWS, _COLUMNS * len(blocks)), np.int32)
    gates = np.empty(4 * units, np.float32)
    tokens, left = np.zeros(_ROWS, np.int64), np.zeros(_ROWS, np.int64)
    taken = done = 0
    while done < len(states):
        for lane in range(_ROWS):
            if not left[lane] and taken < len(starts):
                tokens[lane], left[lane] = starts[taken], lengths[taken]
                hidden[lane], cells[lane] = 0, 0
                taken += 1
        for block in range(len(blocks)):
            _multiply_tile(hidden, 0, blocks, block, sums)
        for lane in range(_ROWS):
            if left[lane]:
                token = tokens[lane]
                _activate(first[first_rows[token]], second[second_rows[token]], sums[lane], scales, gates)
                _advance(gates, cells[lane], states[token], hidden[lane])
                tokens[lane] += step
                left[lane] -= 1
                done += 1
    return states


@kernel
def _activate(first: Singles, second: Singles, sums: Sums, scales: Singles, gates: Singles) -> None:
    """The sigmoid gates' weights are halved beforehand, since sigmoid(x) = (1 + tanh(x / 2)) / 2."""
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


def _tile_instructions(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """Portable vector code, in which LLVM recognises the instruction that multiplies and adds pairs."""
    rows, blocks, sums = (
        context.make_array(signature.args[n])(context, builder, arguments[n]) for n in (0, 2, 4)
    )
    first, block = arguments[1], arguments[3]
    short, word, number = ir.IntType(16), ir.IntType(32), first.type
    narrow, wide = ir.VectorType(short, 2 * _COLUMNS), ir.VectorType(word, 2 * _COLUMNS)
    tile_row = ir.VectorType(word, _COLUMNS)

    def address(array: Any, dimensions: int, indices: list[Any], kind: Any) -> Any:
        shape, strides = (
            cgutils.unpack_tuple(builder, each, dimensions) for each in (array.shape, array.strides)
        )
        pointer = cgutils.get_item_pointer2(context, builder, array.data, shape, strides, "C", indices)
        return builder.bitcast(pointer, kind.as_pointer())

    def choose(vector: Any, places: Any) -> Any:
        return builder.shuffle_vector(vector, vector, tile_row(list(places)))

    totals = [cgutils.alloca_once_value(builder, tile_row(None)) for _ in range(_ROWS)]
    places = [builder.add(first, number(row)) for row in range(_ROWS)]
    with cgutils.for_range(builder, builder.extract_value(blocks.shape, 1)) as loop:
        weights = builder.load(address(blocks, 3, [block, loop.index, number(0)], narrow), align=2)
        for row, total in zip(places, totals, strict=True):
            pair = builder.load(address(rows, 2, [row, builder.shl(loop.index, number(1))], word), align=2)
            repeated = choose(builder.insert_element(tile_row(None), pair, word(0)), [0] * _COLUMNS)
            products = builder.mul(
                builder.sext(builder.bitcast(repeated, narrow), wide), builder.sext(weights, wide)
            )
            even, odd = (choose(products, range(start, 2 * _COLUMNS, 2)) for start in (0, 1))
            builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
    for row, total in zip(places, totals, strict=True):
        place = address(sums, 2, [row, builder.mul(block, number(_COLUMNS))], tile_row)
        builder.store(builder.load(total), place, align=4)


def _tile_signature(_: Any, rows: Any, first: Any, blocks: Any, block: Any, sums: Any) -> Any:
    return types.void(rows, types.intp, blocks, types.intp, sums), _tile_instructions


# (rows, first, blocks, block, sums) sets the sums of _ROWS rows from `first`, for one block of columns.
_multiply_tile = intrinsic(_tile_signature)
