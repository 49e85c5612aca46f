"""Single words: how they are normalised, spelled for the network, and looked up in its tables."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Literal

import numpy as np

from corpora.text.term_keys import DASHES
from model.inputs.hashed_keys import by_word
from model.inputs.layout import Indices

# Latin and Greek characters have a row each, and all others share 256 rows.
_OWN_ROWS = 0x400
CHARACTERS = _OWN_ROWS + 256
LONGEST_WORD = 24
MARGIN = 2  # Blanks before a word, from which the network knows where it starts.
UNKNOWN = 0
CACHED_WORDS = 100_000
WINDOW = 4  # Characters that the convolution sees at once.
_WIDTHS = np.array([3, 6, 9, 13, LONGEST_WORD])

_KINDS = str.maketrans(digits + ascii_uppercase + ascii_lowercase, "0" * 10 + "A" * 26 + "a" * 26)
_DIGIT = re.compile(r"\d")
_LONG_RUN = re.compile(r"(?<=00)0|(?<=aaaa)a|(?<=AAAA)A")


def lookup_key(word: str, numbers: Literal["zeros", "NUM"]) -> str:
    """The key of a word in a table of word vectors."""
    if numbers == "NUM":
        return "NUM" if word.isdigit() or word == "NUM" else word.lower()
    return word.lower() if word.isalpha() else _DIGIT.sub("0", word.lower().translate(DASHES))


@lru_cache(CACHED_WORDS)
def shape(word: str) -> int:
    """One of seven kinds of word, by case and digits."""
    if word.isalpha():
        return 0 if word.islower() else 1 if word.isupper() else 2 if word.istitle() else 3
    return 4 if word.isdigit() else 5 if len(word) > 1 else 6


@lru_cache(CACHED_WORDS)
def pattern(word: str) -> str:
    """A word's capitals, small letters and digits, with long runs cut short: "Ile105Val" is "Aaa00Aaa"."""
    if word.isascii():
        return _LONG_RUN.sub("", word[:LONGEST_WORD].translate(_KINDS))
    kinds = (
        "0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in word[:LONGEST_WORD]
    )
    return _LONG_RUN.sub("", "".join(kinds))


def spell(words: Iterable[str]) -> tuple[Indices, Indices]:
    """Character rows, (words, LONGEST_WORD + 2 * MARGIN), and lengths. A longer word loses its middle."""
    half = LONGEST_WORD // 2
    cut = [word if len(word) <= LONGEST_WORD else word[:half] + word[-half:] for word in words]
    points = np.array(cut, dtype=f"U{LONGEST_WORD}").view(np.uint32).reshape(len(cut), LONGEST_WORD)
    rows = np.zeros((len(cut), LONGEST_WORD + 2 * MARGIN), np.int64)
    rows[:, MARGIN:-MARGIN] = points
    if points.max(initial=0) >= _OWN_ROWS:
        dashes = ((rows >= 0x2010) & (rows <= 0x2015)) | (rows == 0x2212)
        rows = np.where(dashes, ord("-"), np.where(rows < _OWN_ROWS, rows, _OWN_ROWS + (rows & 255)))
    return rows, np.fromiter(map(len, cut), np.int64, len(cut))


def padded_widths(lengths: Indices) -> Indices:
    """How far the convolution pads words: by their own length alone, so a vector does not depend on its batch."""
    return _WIDTHS[_WIDTHS.searchsorted(lengths)]


@dataclass(frozen=True)
class WordTable:
    """The keys of one table of vectors. Row `UNKNOWN` stands for every other key, so `keys[0]` has row 1."""

    name: str
    kind: Literal["word", "sense", "pattern"]
    size: int
    trainable: bool
    keys: Sequence[str]

    @cached_property
    def rows(self) -> Mapping[str, int]:
        return by_word({key: row for row, key in enumerate(self.keys, start=1)})
