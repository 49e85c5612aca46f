"""Finding many names in a text at once: on token boundaries, ignoring case except for abbreviations."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

import ahocorasick

from corpora.text.term_keys import is_abbreviation
from corpora.text.tokens import split_words, tokenize

Value = TypeVar("Value")


class NameFinder(Generic[Value]):
    """Names, each with a value. Spacing between tokens is ignored, so "IL-2" also finds "IL - 2".

    `fold` gives the form in which a token is compared.
    """

    def __init__(
        self, names: Iterable[tuple[str, Value]], *, fold: Callable[[str], str] = str.casefold
    ) -> None:
        self._fold = fold
        entries: dict[str, list[tuple[list[str] | None, Value]]] = {}
        for name, value in names:
            if words := split_words(name):
                entry = (words if is_abbreviation(name.strip()) else None, value)
                known = entries.setdefault(_spaced(map(fold, words)), [])
                if entry not in known:
                    known.append(entry)
        self._automaton = ahocorasick.Automaton()
        for key, known in entries.items():
            self._automaton.add_word(key, (key.count(" ") - 1, tuple(known)))
        self._automaton.make_automaton()

    def find(self, text: str) -> list[tuple[int, int, Value]]:
        """The character offsets and value of every occurrence, overlapping ones too, ordered by their ends."""
        tokens = tokenize(text)
        found = self.find_words(tokens.words)
        return [(tokens.starts[first], tokens.ends[stop - 1], value) for first, stop, value in found]

    def find_words(
        self, words: Sequence[str], *, folded: Iterable[str] | None = None
    ) -> list[tuple[int, int, Value]]:
        """Like `find`, in token numbers, for a text that is already split and perhaps `folded`."""
        if not len(self._automaton):
            return []
        text = _spaced(map(self._fold, words) if folded is None else folded)
        found = []
        stop = counted = 0
        for space, (length, entries) in self._automaton.iter(text):
            # A match ends on the space after its last token, so the spaces before that count the tokens.
            stop += text.count(" ", counted, space)
            counted = space
            for exact, value in entries:
                if exact is None or exact == list(words[stop - length : stop]):
                    found.append((stop - length, stop, value))
        return found


def longest_matches(matches: Iterable[tuple[int, int, Value]]) -> list[tuple[int, int, Value]]:
    """Drop each match that overlaps a longer one, or an earlier one as long; the rest in text order."""
    taken: set[int] = set()
    kept = []
    for match in sorted(matches, key=lambda match: (match[0] - match[1], match[0])):
        if taken.isdisjoint(extent := range(match[0], match[1])):
            taken.update(extent)
            kept.append(match)
    return sorted(kept, key=lambda match: match[0])


def _spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "
