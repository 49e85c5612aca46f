"""Finding where texts repeat some of their own phrases, in time that is linear in their length."""

import numpy as np
from numpy.typing import NDArray

from model.inputs.layout import Indices
from model.kernels import kernel

_SHIFT = 32
_END = (1 << _SHIFT) - 1


def extent_codes(starts: Indices, ends: Indices) -> Indices:
    """An extent as one number, which sorts as the extent does."""
    return starts << _SHIFT | ends


def extents_of(codes: Indices) -> tuple[Indices, Indices]:
    return codes >> _SHIFT, codes & _END


@kernel
def find_repeats(extents: Indices, keys: Indices, edges: Indices, kinds: int) -> tuple[Indices, Indices]:
    """The code of each place where a text has the phrase of one of its `extents`, and a number for that phrase.

    `extents` are sorted codes. Tokens agree if their `keys` do, which are numbers below `kinds`.
    """
    size = 2 * len(extents) + 1
    hashes = np.zeros(size, np.uint64)  # An open table, whose slots number the phrases.
    longest, seen_in = np.zeros(kinds, np.int64), np.full(kinds, -1, np.int64)
    codes, phrases = [np.int64(0)], [np.int64(0)]
    taken = 0
    for text in range(len(edges) - 1):
        while taken < len(extents) and extents[taken] >> _SHIFT < edges[text + 1]:
            start, end, hash = extents[taken] >> _SHIFT, extents[taken] & _END, _mixed(np.uint64(0), text)
            for token in range(start, end):
                hash = _mixed(hash, keys[token])
            hashes[_slot(hashes, hash)] = hash
            key = keys[start]
            longest[key], seen_in[key] = max(end - start, longest[key] * (seen_in[key] == text)), text
            taken += 1
        for start in range(edges[text], edges[text + 1]):
            if seen_in[keys[start]] == text:
                hash = _mixed(np.uint64(0), text)
                for token in range(start, min(start + longest[keys[start]], edges[text + 1])):
                    hash = _mixed(hash, keys[token])
                    slot = _slot(hashes, hash)
                    if hashes[slot]:
                        codes.append(np.int64(start << _SHIFT | token + 1))
                        phrases.append(slot)
    return np.array(codes)[1:], np.array(phrases)[1:]


@kernel
def _mixed(hash: np.uint64, number: int) -> np.uint64:
    """Never 0, which marks a free slot."""
    hash = (hash + np.uint64(number + 1)) * np.uint64(0x9E3779B97F4A7C15)
    return np.uint64(hash ^ hash >> np.uint64(29) | np.uint64(1 << 63))


@kernel
def _slot(hashes: NDArray[np.uint64], hash: np.uint64) -> np.int64:
    """Where the hash is, or where it would go."""
    slot = np.int64(hash % np.uint64(len(hashes)))
    while hashes[slot] and hashes[slot] != hash:
        slot = np.int64((slot + 1) % len(hashes))
    return slot
