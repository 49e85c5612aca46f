"""Reading word2vec's binary and text files. fastText's .vec is the text form, and GloVe's has no header."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO

import numpy as np

from corpora.errors import UserError
from model.vectors.table import BLOCK_ROWS, Block, Matrix

MAX_SIZE = 10_000
_MAX_LINE = 1 << 20
_EXPECTED = "Expected word2vec, GloVe, fastText or sense2vec vectors."

_Row = tuple[bytes, Matrix]


def read_blocks(file: IO[bytes]) -> Iterator[Block]:
    rows = _rows(file)
    while block := list(islice(rows, BLOCK_ROWS)):
        # word2vec cuts long words at a byte count, sometimes inside a character.
        yield [key.decode(errors="replace") for key, _ in block], np.stack([row for _, row in block])


def _rows(file: IO[bytes]) -> Iterator[_Row]:
    lines = enumerate(iter(lambda: file.readline(_MAX_LINE), b""), start=1)
    filled = ((number, line) for number, line in lines if line.removeprefix(codecs.BOM_UTF8).strip())
    number, first = next(filled, (0, b""))
    fields = first.removeprefix(codecs.BOM_UTF8).split()
    if not fields:
        return
    if len(fields) != 2 or not all(field.isdigit() for field in fields):
        yield from _text_rows(chain([(number, b" ".join(fields))], filled), max(1, len(fields) - 1))
        return
    count, size = map(int, fields)
    if not 0 < size <= MAX_SIZE:
        raise UserError(f"its header gives vectors of size {size}; the limit is {MAX_SIZE}.")
    number, second = next(filled, (0, b""))
    text = chain([(number, second)], filled)
    rows = _text_rows(text, size) if _is_text(second) else _binary_rows(second, file, size)
    found = 0
    for row in rows:
        found += 1
        yield row
    if found != count:
        raise UserError(
            f"its header promises {count} vectors, but it holds {found}. Is the download complete?"
        )


def _is_text(line: bytes) -> bool:
    """Whether a key is followed by digits. A binary row can be cut short by a byte that is a line end."""
    values = line.split()[1:]
    return len(values) > 1 and not b"".join(values).translate(None, b"0123456789+-.,eEnaNinf")


def _text_rows(lines: Iterable[tuple[int, bytes]], size: int) -> Iterator[_Row]:
    for number, line in lines:
        # From the right, since a few of GloVe's keys have spaces.
        key, *values = line.strip().rsplit(None, size)
        surplus = key.split()[1:]
        row = _numbers(values)
        if row is None or len(row) != size or (surplus and _numbers(surplus[-1:]) is not None):
            raise UserError(
                f"line {number} is not a word and {size} numbers, separated by spaces. {_EXPECTED}"
            )
        yield key, row


def _numbers(fields: list[bytes]) -> Matrix | None:
    try:
        with np.errstate(over="ignore"):
            return np.array(fields, dtype=np.float32)
    except ValueError:
        return None


def _binary_rows(buffer: bytes, file: IO[bytes], size: int) -> Iterator[_Row]:
    at = 0
    while True:
        space = buffer.find(b" ", at)
        end = space + 1 + 4 * size
        if space >= 0 and end <= len(buffer):
            yield buffer[at:space].lstrip(b"\n"), np.frombuffer(buffer, np.float32, size, space + 1)
            at = end
        elif len(buffer) - at > _MAX_LINE:
            raise UserError(f"it has no words. {_EXPECTED}")
        elif more := file.read(_MAX_LINE):
            buffer, at = buffer[at:] + more, 0
        else:
            return
