"""Lists of strings and of numbers as flat arrays, which are read in place from a mapped file."""

import json
import mmap
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = Mapping[str, Array]

_STRIDE = 32
_TYPES = {"U8": "u1", "U16": "<u2", "U32": "<u4"}


def pack(arrays: Arrays) -> bytes:
    from safetensors.numpy import save

    packed: bytes = save(dict(arrays))
    return packed


def unpack(buffer: bytes | mmap.mmap) -> Arrays:
    """Views of a safetensors file's arrays. The library's own reader would copy them."""
    start = 8 + int.from_bytes(buffer[:8], "little")
    return {
        name: np.frombuffer(
            buffer, _TYPES[entry["dtype"]], entry["shape"][0], start + entry["data_offsets"][0]
        )
        for name, entry in json.loads(buffer[8:start]).items()
    }


class Strings:
    """Strings in UTF-8, each followed by a zero byte. `find` and `place` need them to be sorted."""

    def __init__(self, array: Array) -> None:
        self._array, self._bytes = array, array.data

    @staticmethod
    def pack(strings: Iterable[str]) -> Array:
        joined = "".join(f"{string.replace(chr(0), ' ')}\0" for string in strings)
        return np.frombuffer(joined.encode(errors="surrogatepass"), np.uint8)

    @cached_property
    def _starts(self) -> Sequence[int]:
        return np.append(0, np.flatnonzero(self._array == 0) + 1).astype(np.uint32).data

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, row: int) -> str:
        starts = self._starts
        return str(self._bytes[starts[row] : starts[row + 1] - 1], "utf-8", "surrogatepass")

    def between(self, start: int, stop: int) -> list[str]:
        start, stop = max(start, 0), min(stop, len(self))
        joined = str(self._bytes[self._starts[start] : self._starts[stop]], "utf-8", "surrogatepass")
        return joined.split("\0")[:-1]

    def packed(self, start: int, stop: int) -> Array:
        """Like `between`, as they are stored."""
        starts = self._starts
        return self._array[starts[max(start, 0)] : starts[min(stop, len(starts) - 1)]]

    def place(self, string: str) -> int:
        start = max(0, bisect_left(self._signposts, string) - 1) * _STRIDE
        return start + bisect_left(self.between(start, start + _STRIDE), string)

    @cached_property
    def _signposts(self) -> list[str]:
        return [self[row] for row in range(0, len(self), _STRIDE)]

    def find(self, string: str) -> int | None:
        signposts, starts = self._signposts, self._starts
        if not (after := bisect_right(signposts, string)) or "\0" in string:
            return None
        first = (after - 1) * _STRIDE
        if signposts[after - 1] == string:
            return self.place(string)
        block = self._bytes[
            starts[first] : starts[first + _STRIDE if after < len(signposts) else -1]
        ].tobytes()
        at = block.find(b"\0%b\0" % string.encode("utf-8", "surrogatepass"))
        return None if at < 0 else first + 1 + block.count(0, 0, at)


class NumberLists:
    """A list of numbers for each row. Their lengths are stored, since those compress better than offsets."""

    def __init__(self, arrays: Arrays, name: str) -> None:
        self.values, self.lengths = arrays[name], arrays[f"{name} lengths"]

    @staticmethod
    def pack(name: str, lists: Sequence[Sequence[int]]) -> Arrays:
        return {
            name: np.fromiter(chain.from_iterable(lists), np.uint32),
            f"{name} lengths": np.fromiter(map(len, lists), np.uint32),
        }

    @cached_property
    def _starts(self) -> Sequence[int]:
        return starts_of(self.lengths).data

    def __getitem__(self, row: int) -> Array:
        return self.values[self._starts[row] : self._starts[row + 1]]

    def extent(self, row: int) -> tuple[int, int]:
        """Where a row's list starts and ends in `values`."""
        return self._starts[row], self._starts[row + 1]


def starts_of(lengths: Array) -> Array:
    return np.append(0, lengths.cumsum()).astype(np.uint32)
