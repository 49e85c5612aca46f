"""Lists of strings and of numbers as flat arrays, which are read in place from a mapped file."""

import importlib
import json
import mmap
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from types import ModuleType
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = Mapping[str, Array]
# In a compiled loop `int` leaves an unsigned number unsigned, and its differences would wrap round.
signed = cast(type[int], np.int64)

_STRIDE = 32
_TYPES = {"U8": "u1", "U16": "<u2", "U32": "<u4"}


@cache
def loops(module: str = "model.vocabularies.string_loops") -> ModuleType:
    """Compiled loops, whose import is slow and which opening a vocabulary does not need."""
    return importlib.import_module(module)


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


class Outlines(NamedTuple):
    """What tells the spellings of a name apart. The first four are hashes."""

    written: Array
    lowered: Array
    closed: Array  # Of `closed_up`, where it is ASCII.
    capitals: Array
    number: Array  # That which it ends with, or has before its last letter. Otherwise -1.
    ending: Array  # The last byte of a single word. Otherwise 0.
    is_ascii: Array

    def at(self, rows: Array) -> "Outlines":
        return Outlines._make([column[rows] for column in self])


class Strings:
    """Strings in UTF-8, each followed by a zero byte. `find`, `place` and `rows` need them to be sorted."""

    def __init__(self, array: Array) -> None:
        self.text, self._bytes = array, array.data

    @staticmethod
    def pack(strings: Iterable[str]) -> Array:
        listed = [*strings, ""]
        if (joined := "\0".join(listed)).count("\0") >= len(listed):
            joined = "\0".join(string.replace("\0", " ") for string in listed)
        return np.frombuffer(joined.encode(errors="surrogatepass"), np.uint8)

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        packed = cls(cls.pack(listed := list(strings)))
        packed._count = len(listed)
        return packed

    @cached_property
    def starts(self) -> Array:
        return np.concatenate(([0], (self.text == 0).nonzero()[0] + 1), dtype=np.uint32, casting="unsafe")

    @cached_property
    def _starts(self) -> Sequence[int]:
        return self.starts.data

    @cached_property
    def _count(self) -> int:
        return len(self.starts) - 1

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, row: int) -> str:
        starts = self._starts
        return str(self._bytes[starts[row] : starts[row + 1] - 1], "utf-8", "surrogatepass")

    def between(self, start: int, stop: int) -> list[str]:
        start, stop = max(start, 0), min(stop, len(self))
        joined = str(self._bytes[self._starts[start] : self._starts[stop]], "utf-8", "surrogatepass")
        return joined.split("\0")[:-1]

    def take(self, rows: Array) -> list[str]:
        taken = loops().gather(self.text, self.starts, rows)
        return str(taken.data, "utf-8", "surrogatepass").split("\0")[:-1]

    def rows(self, wanted: "Strings") -> Array:
        """The row of each. One that is not here has -1 less the place where it would be."""
        rows: Array = loops().places(self.text, self.starts, wanted.text, len(wanted))
        return rows

    def outlines(self, rows: Array | None = None) -> Outlines:
        return Outlines(
            *loops().outlines(self.text, self.starts, np.arange(len(self)) if rows is None else rows)
        )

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

    @classmethod
    def grouped(cls, rows: Array, values: Array, size: int) -> "NumberLists":
        """From pairs of a row and a value. A row's values keep their order."""
        lengths = np.bincount(rows, minlength=size).astype(np.uint32)
        return cls({"": values[rows.argsort(kind="stable")].astype(np.uint32), " lengths": lengths}, "")

    @cached_property
    def starts(self) -> Array:
        return starts_of(self.lengths)

    def __getitem__(self, row: int) -> Array:
        return self.values[self.starts[row] : self.starts[row + 1]]

    def of(self, rows: Array) -> tuple[Array, Array]:
        """The values of all these rows, after the place among them that each belongs to.

        A row beyond the end has those of the last.
        """
        owners, places = spread(self.starts.take(rows, mode="clip"), self.lengths.take(rows, mode="clip"))
        return owners, self.values[places].astype(np.int64)


def starts_of(lengths: Array) -> Array:
    return np.append(0, lengths.cumsum()).astype(np.uint32)


def spread(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """The numbers in all these ranges, after the range that each belongs to."""
    owners = np.arange(len(lengths)).repeat(lengths := lengths.astype(np.int64, copy=False))
    return owners, np.arange(len(owners)) + (starts + lengths - lengths.cumsum())[owners]


def ranks(sorted_owners: Array) -> Array:
    """Each row's place among those of its owner."""
    return np.arange(len(sorted_owners)) - sorted_owners.searchsorted(sorted_owners)


def best_rows(owners: Array, scores: Array, most: int = 1) -> Array:
    """The rows with each owner's highest scores, in the order of the owners. Of equals, the earlier wins."""
    order = np.lexsort((-scores, owners))
    return order[ranks(owners[order]) < most]
