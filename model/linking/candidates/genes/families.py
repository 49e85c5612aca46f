"""Mentions that lean on other names: a list such as "ERK1/2", and "MMPs" beside "MMP-2" and "MMP-9"."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from model.linking.candidates.mentions import split_composite
from model.linking.candidates.rewording import without_fillers
from model.vocabularies.name_index import closed_up
from model.vocabularies.word_order import parts_of

FEATURES = (
    "list", "range", "members as written", "members by symbol", "members", "members of a plural",
    "part of another gene's", "holds another gene's",
)  # fmt: skip

_GREEK = "alpha|beta|gamma|delta"
_MEMBERS_ENDING = re.compile(rf"\d{{1,2}}[a-z]?\d{{0,2}}|[a-z]\d?|{_GREEK}")
_JOINT = r"(?:/|,? (?:and|or) |, )-?"
_LISTS = [
    re.compile(rf"(.*?{before})[- ]?((?:{item})(?:{_JOINT}(?:{item}))+)")
    for before, item in (("[A-Za-z]", r"\d+[A-Za-z]?"), (r"\w", rf"(?:{_GREEK})\d?"), (r"\w", r"[A-Za-z]\d?"))
]
_RANGE = re.compile(r"(.*?[A-Za-z])[- ]?([1-9])(?:-| to )([2-9])")
_MOST_NAMES = 60  # Bounds the cost of a mention in a long text.


@lru_cache(maxsize=20_000)
def readings(mention: str) -> list[list[str]]:
    """The ways to read a list of genes, the fullest first: "ERK1/2", "MMP-2 and -9", "cyclins A and B"."""
    if ends := _RANGE.fullmatch(mention):
        return [[f"{ends[1]} {number}" for number in range(int(ends[2]), int(ends[3]) + 1)]]
    if not (found := list(split_composite(mention))):
        return []
    for listed in filter(None, (each.fullmatch(mention) for each in _LISTS)):
        found.append([f"{listed[1]} {item}" for item in re.split(_JOINT, listed[2])])
    return sorted(found, key=lambda parts: -sum(map(len, parts)))


class Families:
    """The gene `names` of one text. `plain` has the group that a name plainly stands for, and its symbol."""

    def __init__(
        self,
        names: Iterable[str],
        plain: Mapping[str, tuple[int, str]],
        joined: Callable[[Iterable[int]], int],
    ) -> None:
        self._plain, self._joined = plain, joined
        genes = [(name, *plain[name]) for name in names if name in plain][:_MOST_NAMES]
        self._as_written = [(_bare(name), group) for name, group, _ in genes]
        self._by_symbol = [(closed_up(symbol), group) for _, group, symbol in genes]
        self._words = [(set(parts_of(name).words), group) for name, group, _ in genes]

    def candidates(self, name: str) -> Iterator[Sequence[float]]:
        """Each as its number and its `FEATURES`."""
        for parts in readings(name):
            if (
                all(part in self._plain for part in parts)
                and len(groups := {self._plain[p][0] for p in parts}) > 1
            ):
                yield self._joined(groups), 1, bool(_RANGE.fullmatch(name)), 0, 0, 0, 0, 0, 0
                break
        stem = _bare(name)
        for kind, pairs in enumerate((self._as_written, self._by_symbol) if len(stem) > 1 else ()):
            if groups := {
                n for own, n in pairs if own.startswith(stem) and _MEMBERS_ENDING.fullmatch(own, len(stem))
            }:
                yield (
                    self._joined(groups),
                    0,
                    0,
                    1 - kind,
                    kind,
                    math.log(len(groups)),
                    name.endswith("s"),
                    0,
                    0,
                )
        if name not in self._plain and (words := set(parts_of(name).words)):
            for others, group in self._words:
                if words < others or others < words:
                    yield group, 0, 0, 0, 0, 0, 0, words < others, others < words


def _bare(name: str) -> str:
    return closed_up(without_fillers(name))
