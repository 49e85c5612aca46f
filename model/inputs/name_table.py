"""The names of a large dictionary as sorted hashes, which are small and need no building when a model loads."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from corpora.text.terms import is_abbreviation, stem
from corpora.text.tokens import tokenize
from corpora.vocabularies.dictionary import Dictionary
from model.inputs.gazetteer import variants, word_states

# Longer names are mostly systematic ones of chemicals, which are told by their spelling.
LONGEST_NAME = 8
SYNONYM, SHORT_SYNONYM, PREFERRED = 1, 2, 3

Hashes = NDArray[np.uint64]
# Sorted, each with 30 bits of a hash and 2 of a value. Among 300,000, one lookup in 3,500 is a false hit.
Entries = NDArray[np.uint32]
_VALUE = np.uint32(3)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_EXACT = 1  # Starts the checksum of a word that is compared as it is written.


@dataclass(frozen=True, slots=True)
class HashedText:
    """`phrases` is (2, LONGEST_NAME, tokens): the keys of the stems, and of the words, from each token on."""

    phrases: Entries

    @classmethod
    def of(cls, words: Sequence[str]) -> "HashedText":
        pairs = np.frombuffer(b"".join(map(_checksums, words)), dtype="<u4").reshape(-1, 2).T
        padded = np.zeros((2, len(words) + LONGEST_NAME), dtype=np.uint64)
        padded[:, : len(words)] = pairs
        hashes = np.zeros((2, LONGEST_NAME + 1, len(words)), dtype=np.uint64)
        for length in range(LONGEST_NAME):
            hashes[:, length + 1] = (
                hashes[:, length] + padded[:, length : length + len(words)]
            ) * _MULTIPLIER
        return cls((hashes[:, 1:] >> np.uint64(32)).astype(np.uint32) & ~_VALUE)


@dataclass(frozen=True, eq=False)
class NameTable:
    """The `names` in one label's `dictionaries`, each with its kind, and their `words`, each with its state."""

    names: Entries
    words: Entries
    dictionaries: Sequence[str] = ()

    @classmethod
    def of(cls, dictionaries: Sequence[Dictionary]) -> "NameTable":
        concepts = [concept for dictionary in dictionaries for concept in dictionary.concepts]
        preferred = {concept.name for concept in concepts}
        spelled: list[list[str]] = []
        kinds: dict[int, int] = {}
        for name in preferred.union(*(concept.synonyms for concept in concepts)):
            for variant in dict.fromkeys(variants(name)):
                if 0 < len(words := tokenize(variant).words) <= LONGEST_NAME:
                    is_short = is_abbreviation(variant)
                    kind = PREFERRED if name in preferred else SHORT_SYNONYM if is_short else SYNONYM
                    key = _key(words, exact=True) if is_short else _key(map(stem, words))
                    kinds[key] = max(kind, kinds.get(key, 0))
                    spelled += [words] * (variant == name)
        states = {_key([word]): state - 1 for word, state in sorted(word_states(spelled).items())}
        return cls(_entries(kinds), _entries(states), [dictionary.name for dictionary in dictionaries])

    def __or__(self, other: "NameTable") -> "NameTable":
        return NameTable(
            np.union1d(self.names, other.names),
            np.union1d(self.words, other.words),
            sorted({*self.dictionaries, *other.dictionaries}),
        )

    def find(self, text: HashedText) -> tuple[list[tuple[int, int, int]], NDArray[np.uint8]]:
        """The start, end and kind of every name, overlapping ones too, and the state of each word."""
        states = _look_up(self.words, text.phrases[0, 0]) + 1
        # A name lies within a run of words that are in names, which spares most lookups.
        places = np.arange(len(states))
        reach = np.minimum.accumulate(np.where(states, len(states), places)[::-1])[::-1] - places
        lengths, starts = np.nonzero(np.arange(LONGEST_NAME)[:, None] < reach)
        kinds = _look_up(self.names, text.phrases[:, lengths, starts]).max(axis=0)
        hits = kinds > 0
        found = zip(
            starts[hits].tolist(), (starts + lengths + 1)[hits].tolist(), kinds[hits].tolist(), strict=True
        )
        return list(found), states.astype(np.uint8)


@lru_cache(100_000)
def _checksums(word: str) -> bytes:
    return (_checksum(stem(word)) | _checksum(word, _EXACT) << 32).to_bytes(8, "little")


def _checksum(word: str, start: int = 0) -> int:
    return zlib.crc32(word.encode(errors="replace"), start)


def _key(words: Iterable[str], *, exact: bool = False) -> int:
    """What `HashedText` computes, for one phrase."""
    value, multiplier = 0, int(_MULTIPLIER)
    for word in words:
        value = (value + _checksum(word, _EXACT * exact)) * multiplier % 2**64
    return value >> 34 << 2


def _entries(values: Mapping[int, int]) -> Entries:
    # The 0 in front keeps every search inside the array.
    return np.sort(np.fromiter(chain([0], map(sum, values.items())), dtype=np.uint32))


def _look_up(entries: Entries, keys: Entries) -> NDArray[np.int64]:
    """The greatest value of each key, or -1."""
    nearest = entries[entries.searchsorted(keys | _VALUE, side="right") - 1] ^ keys
    return np.where(nearest <= _VALUE, nearest.astype(np.int64), -1)
