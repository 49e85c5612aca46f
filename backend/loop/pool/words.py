"""The words of documents as numbers, small enough that a whole pool's can be read in seconds."""

import string
import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Stored pools hold these numbers, so nothing here can change without a migration.
WORDS = 2**16
_NUMBER = np.dtype("<u2")
# A paper's opening says what it is about, and an article is then no more like everything than its abstract.
OPENING = 5000  # characters
_SEPARATORS = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


def pack(texts: Iterable[str]) -> bytes:
    """How many texts there are, how many different words each has, and then the words."""
    counts: list[int] = []
    numbers: list[int] = []
    for text in texts:
        words = text[:OPENING].casefold().encode(errors="replace").translate(_SEPARATORS).split()
        own = {zlib.crc32(word) % WORDS for word in set(words)}
        counts.append(len(own))
        numbers += own
    return np.array([len(counts), *counts, *numbers], _NUMBER).tobytes()


def unpack(packed: bytes) -> "csr_array":
    """Shape (texts, WORDS), with a one where a text has a word."""
    from scipy.sparse import csr_array

    numbers = np.frombuffer(packed, _NUMBER).astype(np.int32)
    ends = np.cumsum([0, *numbers[1 : 1 + numbers[0]].tolist()], dtype=np.int32)
    words = numbers[len(ends) :]
    return csr_array((np.ones(len(words), np.float32), words, ends), shape=(len(ends) - 1, WORDS))
