"""Matrix products in 16-bit integers.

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

Singles = NDArray[np.float32]
Shorts = NDArray[np.int16]
Sums = NDArray[np.int32]

ONE = 4096  # What the largest value of a row becomes.
ROWS, COLUMNS = 4, 16  # A tile of sums that stays in the vector registers.
_ROWS_IN_CACHE = 32


@dataclass(frozen=True, slots=True)
class Matrix:
    """`blocks` is (column blocks, pairs of rows, 2 * COLUMNS). `scales` turn a column's sums into floats."""

    blocks: Shorts
    scales: Singles
    height: int

    @classmethod
    def of(cls, weights: NDArray[np.floating]) -> "Matrix":
        """From (inputs, outputs). Each column is made as large as it can be with no sum overflowing."""
        return cls(*_pack(np.ascontiguousarray(weights, np.float32)), len(weights))

    def times(self, rows: Singles, bias: Singles) -> Singles:
        """`rows @ weights + bias`"""
        expect_sizes(rows.shape[1:] + bias.shape, (self.height, len(self.scales)))
        return _product(np.ascontiguousarray(rows, np.float32), self.blocks, self.scales, bias)


def expect_sizes(sizes: tuple[int, ...], expected: tuple[int, ...]) -> None:
    if sizes != expected:
        raise ValueError(f"The weights need the sizes {expected}, not {sizes}.")


@kernel
def _pack(weights: Singles) -> tuple[Shorts, Singles]:
    height, width = weights.shape
    most, total = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for row in weights:
        for column in range(width):
            most[column] = max(most[column], abs(row[column]))
            total[column] += abs(row[column])
    scales, factors = np.empty(width, np.float32), np.empty(width, np.float32)
    for column in range(width):
        factors[column] = 1 / max(most[column] / 32_000, total[column] * (ONE / 2e9), 1e-30)
        scales[column] = 1 / (factors[column] * ONE)
    blocks = np.empty((-(-width // COLUMNS), -(-height // 2), 2 * COLUMNS), np.int16)
    pair = np.zeros(2 * COLUMNS * len(blocks), np.int16)
    for number in range(blocks.shape[1]):
        first, second = weights[2 * number], weights[min(2 * number + 1, height - 1)]
        for column in range(width):  # An odd height repeats its last row, which only meets zeros.
            pair[2 * column] = np.int32(np.rint(first[column] * factors[column]))
            pair[2 * column + 1] = np.int32(np.rint(second[column] * factors[column]))
        for block in range(len(blocks)):
            target, source = blocks[block, number], pair[2 * COLUMNS * block :]
            for at in range(2 * COLUMNS):
                target[at] = source[at]
    return blocks, scales


@kernel
def _product(rows: Singles, blocks: Shorts, scales: Singles, bias: Singles) -> Singles:
    result = np.empty((len(rows), len(scales)), np.float32)
    shorts = np.zeros((_ROWS_IN_CACHE, 2 * blocks.shape[1]), np.int16)
    sums = np.empty((_ROWS_IN_CACHE, COLUMNS * len(blocks)), np.int32)
    sizes = np.empty(_ROWS_IN_CACHE, np.float32)
    for start in range(0, len(rows), _ROWS_IN_CACHE):
        count = min(_ROWS_IN_CACHE, len(rows) - start)
        for row in range(count):
            sizes[row] = round_row(rows[start + row], shorts[row])
        for block in range(len(blocks)):
            for row in range(0, count, ROWS):
                multiply_tile(shorts, row, blocks, block, sums)
        for row in range(count):
            size, own, out = sizes[row], sums[row], result[start + row]
            for column in range(len(scales)):
                out[column] = np.float32(own[column]) * scales[column] * size + bias[column]
    return result


@kernel
def round_row(values: Singles, shorts: Shorts) -> np.float32:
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


def _tile_instructions(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """Portable vector code, in which LLVM recognises the instruction that multiplies and adds pairs."""
    rows, blocks, sums = (
        context.make_array(signature.args[n])(context, builder, arguments[n]) for n in (0, 2, 4)
    )
    first, block = arguments[1], arguments[3]
    short, word, number = ir.IntType(16), ir.IntType(32), first.type
    narrow, wide = ir.VectorType(short, 2 * COLUMNS), ir.VectorType(word, 2 * COLUMNS)
    tile_row = ir.VectorType(word, COLUMNS)

    def address(array: Any, dimensions: int, indices: list[Any], kind: Any) -> Any:
        shape, strides = (
            cgutils.unpack_tuple(builder, each, dimensions) for each in (array.shape, array.strides)
        )
        pointer = cgutils.get_item_pointer2(context, builder, array.data, shape, strides, "C", indices)
        return builder.bitcast(pointer, kind.as_pointer())

    def choose(vector: Any, places: Any) -> Any:
        return builder.shuffle_vector(vector, vector, tile_row(list(places)))

    totals = [cgutils.alloca_once_value(builder, tile_row(None)) for _ in range(ROWS)]
    places = [builder.add(first, number(row)) for row in range(ROWS)]
    with cgutils.for_range(builder, builder.extract_value(blocks.shape, 1)) as loop:
        weights = builder.load(address(blocks, 3, [block, loop.index, number(0)], narrow), align=2)
        for row, total in zip(places, totals, strict=True):
            pair = builder.load(address(rows, 2, [row, builder.shl(loop.index, number(1))], word), align=2)
            repeated = choose(builder.insert_element(tile_row(None), pair, word(0)), [0] * COLUMNS)
            products = builder.mul(
                builder.sext(builder.bitcast(repeated, narrow), wide), builder.sext(weights, wide)
            )
            even, odd = (choose(products, range(start, 2 * COLUMNS, 2)) for start in (0, 1))
            builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
    for row, total in zip(places, totals, strict=True):
        place = address(sums, 2, [row, builder.mul(block, number(COLUMNS))], tile_row)
        builder.store(builder.load(total), place, align=4)


def _tile_signature(_: Any, rows: Any, first: Any, blocks: Any, block: Any, sums: Any) -> Any:
    return types.void(rows, types.intp, blocks, types.intp, sums), _tile_instructions


# (rows, first, blocks, block, sums) sets the sums of ROWS rows from `first`, for one block of columns.
multiply_tile = intrinsic(_tile_signature)
