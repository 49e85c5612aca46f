"""The names of a large dictionary as sorted hashes, which are small and need no building when a model loads."""

import hashlib
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from corpora.text.term_keys import is_abbreviation, stem
from corpora.text.tokens import split_words
from corpora.vocabularies.dictionary import Dictionary
from model.inputs.channels import States
from model.inputs.joined import JoinedTexts
from model.inputs.layout import Indices
from model.inputs.words import CACHED_WORDS
from model.kernels import kernel

# Longer names are mostly systematic ones of chemicals, which are told by their spelling.
LONGEST_NAME = 8
SYNONYM, SHORT_SYNONYM, PREFERRED = 1, 2, 3

# Sorted, each with 30 bits of a hash and 2 of a value. Among 300,000, one lookup in 3,500 is a false hit.
Entries = NDArray[np.uint32]
_LOW_BITS = 16  # The others choose the few entries among which a key is looked for.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_EXACT = 1  # Starts the checksum of a word that is compared as it is written.
_QUALIFIER = re.compile(r",? (?:type |group )?(?:\d+[A-Z]?|[IVX]+)$|, included$|, formerly$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class NameTable:
    """The `names` in one label's `dictionaries`, each with its kind, and their `words`, each with its state."""

    names: Entries
    words: Entries
    dictionaries: Sequence[str] = ()
    digests: Sequence[str] = ()  # Of what the dictionaries held, so that the same is not hashed again.

    @classmethod
    def of(cls, dictionaries: Sequence[Dictionary]) -> "NameTable":
        concepts = [concept for dictionary in dictionaries for concept in dictionary.concepts]
        preferred = {concept.name for concept in concepts}
        spelled: list[list[str]] = []
        kinds: dict[int, int] = {}
        for name in preferred.union(*(concept.synonyms for concept in concepts)):
            for variant in dict.fromkeys(variants(name)):
                if 0 < len(words := split_words(variant)) <= LONGEST_NAME:
                    is_short = is_abbreviation(variant)
                    kind = PREFERRED if name in preferred else SHORT_SYNONYM if is_short else SYNONYM
                    key = _key(words, exact=True) if is_short else _key(map(stem, words))
                    kinds[key] = max(kind, kinds.get(key, 0))
                    spelled += [words] * (variant == name)
        states = {_key([word]): state - 1 for word, state in sorted(word_states(spelled).items())}
        known = [dictionary.name for dictionary in dictionaries]
        return cls(_entries(kinds), _entries(states), known, list(map(_digest, dictionaries)))

    def holds(self, dictionary: Dictionary) -> bool:
        return _digest(dictionary) in self.digests

    def __or__(self, other: "NameTable") -> "NameTable":
        return NameTable(
            np.union1d(self.names, other.names),
            np.union1d(self.words, other.words),
            sorted({*self.dictionaries, *other.dictionaries}),
            sorted({*self.digests, *other.digests}),
        )

    def word_states(self, words: Entries) -> States:
        return _word_states(*self._words_index, words)

    def find(self, words: Entries, states: States, joined: JoinedTexts) -> Indices:
        """(names, 3): the start, end and kind of each, overlapping ones too. `states` are the `word_states`."""
        return _find(*self._names_index, words, states, joined.numbers, joined.edges)

    @cached_property
    def _names_index(self) -> tuple[Entries, Entries]:
        return _indexed(self.names)

    @cached_property
    def _words_index(self) -> tuple[Entries, Entries]:
        return _indexed(self.words)


def word_states(names: Iterable[Sequence[str]]) -> dict[str, int]:
    """For each stem in these names: 1 in few, 2 in many, 3 and 4 the same where it usually ends the name."""
    anywhere: Counter[str] = Counter()
    last: Counter[str] = Counter()
    for words in names:
        if stems := list(map(stem, words)):
            anywhere.update(stems)
            last[stems[-1]] += 1
    return {word: 1 + (count > 8) + 2 * (last[word] > 0.3 * count) for word, count in anywhere.items()}


def variants(name: str) -> Iterable[str]:
    """A name, and what an index entry such as "Ataxia, Spinocerebellar 2" is called in a sentence."""
    bare = _QUALIFIER.sub("", name)
    for variant in (name, bare) if len(bare) > 6 else (name,):
        yield variant
        head, comma, modifier = variant.partition(", ")
        if comma and "," not in modifier:
            yield f"{modifier} {head}"
        if "-" in variant and len(variant) > 10:
            yield variant.replace("-", " ")


def hash_words(words: Iterable[str]) -> Entries:
    """(words, 2): the checksums of each word's stem, and of the word as it is written."""
    return np.frombuffer(bytearray().join(map(_checksums, words)), dtype="<u4").reshape(-1, 2)


@lru_cache(CACHED_WORDS)
def _checksums(word: str) -> bytes:
    return (_checksum(stem(word)) | _checksum(word, _EXACT) << 32).to_bytes(8, "little")


@lru_cache(CACHED_WORDS)
def _checksum(word: str, start: int = 0) -> int:
    return zlib.crc32(word.encode(errors="replace"), start)


def _key(words: Iterable[str], *, exact: bool = False) -> int:
    """What the kernels compute, for one phrase."""
    value, multiplier = 0, int(_MULTIPLIER)
    for checksum in map(_checksum, words, repeat(_EXACT * exact)):
        value = (value + checksum) * multiplier & 0xFFFF_FFFF_FFFF_FFFF
    return value >> 34 << 2


def _digest(dictionary: Dictionary) -> str:
    names = [(concept.name, *concept.synonyms) for concept in dictionary.concepts]
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:16]


def _entries(values: Mapping[int, int]) -> Entries:
    # A stored table starts with a 0, which has no value.
    return np.sort(np.fromiter(chain([0], map(sum, values.items())), dtype=np.uint32))


def _indexed(entries: Entries) -> tuple[Entries, Entries]:
    """The entries, and where those start that have each value of the first bits."""
    entries = entries.astype(np.uint32)
    counts = np.bincount(entries >> _LOW_BITS, minlength=1 << 32 - _LOW_BITS)
    return entries, np.append(0, counts.cumsum()).astype(np.uint32)


@kernel
def _look_up(entries: Entries, starts: Entries, hash: np.uint64) -> int:
    """The greatest value under this hash's key, or -1."""
    key, bucket, found = np.int64(hash >> np.uint64(34)), np.int64(hash >> np.uint64(32 + _LOW_BITS)), -1
    for at in range(starts[bucket], starts[bucket + 1]):
        entry = np.int64(entries[at])
        if entry >> 2 == key:
            found = int(entry & 3)
    return found


@kernel
def _word_states(entries: Entries, starts: Entries, checksums: Entries) -> States:
    states = np.empty(len(checksums), np.uint8)
    for word in range(len(checksums)):
        states[word] = _look_up(entries, starts, np.uint64(checksums[word, 0]) * _MULTIPLIER) + 1
    return states


@kernel
def _find(
    entries: Entries, starts: Entries, checksums: Entries, states: States, numbers: Indices, edges: Indices
) -> Indices:
    found, count = np.empty((LONGEST_NAME * len(numbers), 3), np.int64), 0
    for text in range(len(edges) - 1):
        for start in range(edges[text], edges[text + 1]):
            stemmed = exact = np.uint64(0)
            for token in range(start, min(start + LONGEST_NAME, edges[text + 1])):
                # A name lies within a run of words that are in names, which spares most lookups.
                if not states[numbers[token]]:
                    break
                stemmed = (stemmed + np.uint64(checksums[numbers[token], 0])) * _MULTIPLIER
                exact = (exact + np.uint64(checksums[numbers[token], 1])) * _MULTIPLIER
                kind = max(_look_up(entries, starts, stemmed), _look_up(entries, starts, exact))
                if kind > 0:
                    found[count, 0], found[count, 1], found[count, 2] = start, token + 1, kind
                    count += 1
    return found[:count]
