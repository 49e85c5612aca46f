"""Reading the word vectors out of a fastText model, the .bin that is published beside each .vec."""

import shutil
import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from corpora.errors import UserError
from model.extras import import_extra
from model.vectors.table import BLOCK_ROWS, Block

MAGIC = struct.pack("<i", 793712314)


def read_blocks(file: IO[bytes], *, scratch: Path) -> Iterator[Block]:
    """A word's vector is the mean of its own row and the rows of its character n-grams."""
    gensim = import_extra("gensim.models.fasttext", extra="vectors", purpose="Reading a fastText .bin")
    _magic, _version, *settings = _unpack("<2i12id", file)
    buckets, shortest, longest = settings[8:11]
    entries, word_count, _labels, _tokens, pruned = _unpack("<3i2q", file)
    words = [_entry(file) for _ in range(entries)][:word_count]
    if pruned > 0 or _unpack("<?", file)[0]:
        raise UserError("it is a quantised fastText model. Import its .vec or .bin file instead.")
    shape = _unpack("<2q", file)
    # The n-grams' rows are scattered over gigabytes, and a compressed stream cannot be read out of order.
    with tempfile.TemporaryFile(dir=scratch) as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        matrix = np.asarray(np.memmap(copy, dtype=np.float32, mode="r", shape=shape))

    def rows(index: int) -> list[int]:
        if not buckets or words[index] == "</s>":
            return [index]
        hashes = gensim.ft_ngram_hashes(words[index], shortest, longest, buckets)
        return [index, *(word_count + bucket for bucket in hashes)]

    for start in range(0, word_count, BLOCK_ROWS):
        stop = min(start + BLOCK_ROWS, word_count)
        yield words[start:stop], np.stack([matrix[rows(index)].mean(axis=0) for index in range(start, stop)])


def _unpack(layout: str, file: IO[bytes]) -> tuple[Any, ...]:
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def _entry(file: IO[bytes]) -> str:
    word = bytearray()
    while (byte := file.read(1)) not in (b"\0", b""):
        word += byte
    _count, _type = _unpack("<qb", file)
    return word.decode(errors="replace")
