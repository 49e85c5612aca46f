"""The texts and ids that a project has, as sixteen bytes for each document."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np

# Stored pools hold these keys, so nothing here can change without a migration.
_KEY = np.dtype("<u8")
_MOST_UNSORTED = 100_000


def key(kind: str, name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{kind} {name}".encode(errors="surrogatepass")).digest()[:8])


def pack_keys(keys: Iterable[int]) -> bytes:
    return np.fromiter(keys, _KEY).tobytes()


def has_any(packed: bytes, keys: set[int]) -> bool:
    return not keys.isdisjoint(np.frombuffer(packed, _KEY).tolist())


class KnownKeys:
    """A set that is kept in memory, since an index of hashes would have every addition write all over the disk."""

    def __init__(self) -> None:
        self._sorted = np.empty(0, _KEY)
        self._recent: set[int] = set()

    def add(self, packed: bytes) -> None:
        new = np.frombuffer(packed, _KEY)
        if len(self._recent) + len(new) <= _MOST_UNSORTED:
            self._recent.update(new.tolist())
        else:
            every = np.concatenate([self._sorted, np.fromiter(self._recent, _KEY), new])
            self._sorted, self._recent = np.sort(every, kind="stable"), set()

    def among(self, keys: Sequence[int]) -> set[int]:
        wanted = np.array(keys, _KEY)
        is_held = self._sorted.searchsorted(wanted, "right") > self._sorted.searchsorted(wanted)
        return self._recent.intersection(keys).union(wanted[is_held].tolist())
