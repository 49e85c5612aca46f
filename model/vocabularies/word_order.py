"""When two names with the same words are one name, and when their order tells them apart."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import filterfalse, groupby
from typing import NamedTuple

from corpora.text.term_keys import NameKey, name_words

# A change from one thing to another: "Arg211His", "Gly>Asp", "left-to-right shunt".
_DIRECTED = re.compile(r"[a-z]\d+[a-z]{3}|[>→]|(?<!due)(?<!secondary)[ -]to[ -]", re.IGNORECASE)


class NameParts(NamedTuple):
    words: tuple[str, ...]  # In order, each once.
    marks: tuple[str, ...]  # The numbers and single letters, in order.
    is_ordered: bool  # Whether the place of every word counts.
    key: NameKey  # What "Cancers of the breast" and "breast cancer" share, and "123A>G" and "123G>A" do not.


@lru_cache(maxsize=50_000)
def parts_of(name: str) -> NameParts:
    words = name_words(name)
    distinct, marks = tuple(dict.fromkeys(words)), tuple(filter(is_mark, words))
    # With numbers in two places, each belongs to its neighbour: "IL-1 receptor 2", "2-chloro-4-nitrophenol".
    numbered = len(marks) > 1 and sum([digits for digits, _ in groupby(words, str.isdigit)]) > 1
    may_be_directed = marks or "to" in name.lower() or ">" in name or not name.isascii()
    if numbered or (may_be_directed and _DIRECTED.search(name)):
        return NameParts(distinct, marks, True, tuple(words))
    key = (*sorted(filterfalse(marks.__contains__, distinct) if marks else distinct), *marks)
    return NameParts(distinct, marks, False, key)


def is_mark(word: str) -> bool:
    return len(word) == 1 or word.isdigit()


def is_transposed(first: NameParts, second: NameParts) -> bool:
    """Whether the names differ in an order that carries meaning, so that one is no guide to the other."""
    if len(first.marks) > 1 and _is_shuffled(first.marks, second.marks):
        return True
    # A part that is moved whole, as in "acid, 2-amino-4-methyl-", changes nothing.
    return (
        first.is_ordered
        and second.is_ordered
        and _is_shuffled(first.key, second.key)
        and f" {' '.join(first.key)} " not in f" {' '.join(second.key * 2)} "
    )


def _is_shuffled(first: Sequence[str], second: Sequence[str]) -> bool:
    return first != second and len(first) == len(second) and sorted(first) == sorted(second)
