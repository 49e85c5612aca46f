"""Finding terms in text by whole tokens, in a set that grows without being rebuilt."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from corpora.text.term_keys import term_word
from corpora.text.tokens import tokenize


@dataclass(frozen=True, slots=True)
class Occurrence:
    start: int
    end: int
    key: str


class Phrases:
    """Terms, each given by its `term_key`. With `any_case`, an occurrence has its key in small letters."""

    def __init__(self, keys: Iterable[str] = (), *, any_case: bool = False) -> None:
        self._any_case = any_case
        self._keys: set[str] = set()
        self._openings: set[str] = set()
        for key in keys:
            self.add(key)

    def add(self, key: str) -> None:
        key = key.casefold() if self._any_case else key
        words = key.split(" ")
        self._openings.update(" ".join(words[:length]) for length in range(1, len(words) + 1))
        self._keys.add(key)

    def find(self, text: str) -> Iterator[Occurrence]:
        """Every occurrence, overlapping ones included."""
        if not self._keys:
            return
        tokens = tokenize(text)
        words = list(map(str.casefold if self._any_case else term_word, tokens.words))
        for first, key in enumerate(words):
            last = first
            while key in self._openings:
                if key in self._keys:
                    yield Occurrence(tokens.starts[first], tokens.ends[last], key)
                last += 1
                if last == len(words):
                    break
                key = f"{key} {words[last]}"
