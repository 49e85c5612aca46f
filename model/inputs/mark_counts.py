"""What the training documents say about a word or a phrase: in how many it is marked, and in how many not.

A training document is shown the counts of all the others. It then meets new and misleading names as often as
a user's text will, and the network learns how far to trust them.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from corpora.text.matching import NameFinder
from corpora.text.schemes import TokenSpan
from corpora.text.term_keys import is_abbreviation, stem, word_key
from corpora.vocabularies.dictionary import Dictionary
from model.inputs.channels import Input, Sheet, Tally
from model.inputs.hashed_keys import are_hashed, by_word, hashed
from model.inputs.words import CACHED_WORDS
from model.recipes.recipe import Recipe

_NONE = (0, 0)
_LONGEST_PHRASE = 12
_SOMETIMES = 3  # The least grade of a phrase that is shown to the network.
_PHRASE_OFFSETS = (0, 0, 0, 0, 0, 4, 4, 8)  # What each grade adds to the states that tell a token's place.


@dataclass(frozen=True)
class MarkCounts:
    """One label's counts, in the corpora and in the project's corrections. `names` spells each phrase."""

    names: Mapping[str, str] = field(default_factory=dict)
    corpora: Tally = field(default_factory=dict)
    project: Tally = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("corpora", "project"):
            object.__setattr__(self, name, by_word(getattr(self, name)))

    @cached_property
    def finder(self) -> NameFinder[str]:
        return NameFinder(((name, key) for key, name in self.names.items()), fold=stem)

    def state(self, key: str, own: Mapping[str, Sequence[int]] = {}, *, in_project: bool = True) -> int:
        """A key's `grade`, leaving out `own` counts."""
        marked: float
        unmarked: float
        marked, unmarked = self.corpora.get(key, _NONE)
        own_marked, own_unmarked = own.get(key, _NONE)
        if in_project:
            ours, not_ours = self.project.get(key, _NONE)
            ours, not_ours = max(0, ours - own_marked), max(0, not_ours - own_unmarked)
            if ours + not_ours:
                # Once the project has spoken, all the corpora together count as half a document.
                weight = 0.5 / max(1, marked + unmarked)
                marked, unmarked = ours + marked * weight, not_ours + unmarked * weight
        else:
            marked, unmarked = max(0, marked - own_marked), max(0, unmarked - own_unmarked)
        return grade(marked, unmarked)

    def tally(self, words: Sequence[str], spans: Sequence[TokenSpan]) -> dict[str, tuple[int, int]]:
        """One document's counts. A phrase that overlaps another mention counts neither for nor against."""
        inside = {index for span in spans for index in range(span.start, span.end)}
        keys = list(map(word_key, words))
        counts = dict.fromkeys(keys, (0, 1))
        counts.update((keys[index], (1, 0)) for index in sorted(inside))
        matches = self.finder.find_words(words)
        counts.update((key, (0, 1)) for start, end, key in matches if inside.isdisjoint(range(start, end)))
        extents = {span[:2] for span in spans}
        counts.update((key, (1, 0)) for start, end, key in matches if (start, end) in extents)
        return counts


@dataclass(frozen=True)
class Lexicon(Input):
    """Each label's counts as an input: a token's place in the longest marked phrase, and its word's grade."""

    counts: Mapping[str, MarkCounts] = field(default_factory=dict)

    def channels(self, earlier: Sequence[str]) -> list[str]:
        return [f"{kind}:{label}" for label in self.counts for kind in ("mention", "mention word")]

    def fill(self, sheet: Sheet) -> None:
        joined, found = sheet.joined, []
        columns = {label: sheet.columns[f"mention:{label}"] for label in self.counts}
        grades = np.frombuffer(b"".join(map(self._word_grades, joined.words)), np.uint8)
        for number, label in enumerate(self.counts):
            sheet.by_word(f"mention word:{label}", grades[number :: len(self.counts)])
        for number, (at, text) in enumerate(joined.placed() if self.counts else ()):
            words, in_project = text.tokens.words, sheet.in_project[number]
            own = None if sheet.own is None else sheet.own[number]
            finder = self._marked_phrases if own is None else self._phrases
            for start, end, (label, key, state) in finder.find_words(words, folded=joined.stems[number]):
                if own is not None:
                    state = self.counts[label].state(key, own.get(label, {}), in_project=in_project)
                if state >= _SOMETIMES:
                    found.append((at + start, at + end, columns[label], _PHRASE_OFFSETS[state]))
            for label, counts in self.counts.items():
                if own is not None and (label in own or not in_project):
                    keys = list(map(word_key, words))
                    known = {k: counts.state(k, own.get(label, {}), in_project=in_project) for k in set(keys)}
                    column = sheet.states[at : at + len(keys), sheet.columns[f"mention word:{label}"]]
                    column[:] = list(map(known.__getitem__, keys))
        sheet.mark(found)

    @cached_property
    def _phrases(self) -> NameFinder[tuple[str, str, int]]:
        return self._finder(0)

    @cached_property
    def _marked_phrases(self) -> NameFinder[tuple[str, str, int]]:
        """Outside training a phrase's grade is fixed, and one that is too seldom marked need not be found."""
        return self._finder(_SOMETIMES)

    def _finder(self, least: int) -> NameFinder[tuple[str, str, int]]:
        """Finds the phrases of all labels in one pass, each with its label, key and grade."""
        phrases = (
            (name, (label, key, state))
            for label, counts in self.counts.items()
            for key, name in counts.names.items()
            if (state := counts.state(key)) >= least
        )
        return NameFinder(phrases, fold=stem)

    @cached_property
    def _word_grades(self) -> Callable[[str], bytes]:
        tables = [(each.state, each.project, each.corpora.get) for each in self.counts.values()]
        graded = lru_cache(CACHED_WORDS)(grade)

        @lru_cache(CACHED_WORDS)
        def grades(word: str) -> bytes:
            key = word_key(word)
            return bytes(
                [state(key) if key in own else graded(*get(key, _NONE)) for state, own, get in tables]
            )

        return grades

    def grown(self, recipe: Recipe, labels: Sequence[str], dictionaries: Sequence[Dictionary]) -> Self:
        return type(self)({label: MarkCounts() for label in labels if recipe.lexicon} | dict(self.counts))

    def stored(self) -> dict[str, Any]:
        fields = ("names", "corpora", "project")
        return {"lexicons": {k: {name: getattr(c, name) for name in fields} for k, c in self.counts.items()}}

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        return cls({label: MarkCounts(**counts) for label, counts in stored["lexicons"].items()})


def grade(marked: float, unmarked: float) -> int:
    """From 0 (never seen) by 1 and 2 (never marked) to 7 (always)."""
    seen = marked + unmarked
    if not seen:
        return 0
    share = marked / seen
    if share < 0.03:
        return 1 if seen <= 2 else 2
    return 3 if share < 0.2 else 4 if share < 0.55 else 5 if share < 0.85 else 6 if seen <= 1 else 7


def phrase_names(mentions: Iterable[tuple[str, Sequence[str]]]) -> dict[str, str]:
    """A spelling for each distinct phrase among these mentions, given as text and as words."""
    return {
        " " + " ".join(words if is_abbreviation(text) else map(stem, words)): text
        for text, words in mentions
        if len(words) <= _LONGEST_PHRASE
    }


def total(tallies: Sequence[Tally]) -> dict[str, list[int]]:
    counts: dict[str, list[int]] = {}
    spelled = hashed if any(map(are_hashed, tallies)) else str
    for tally in tallies:
        for key, (marked, unmarked) in tally.items():
            count = counts.setdefault(spelled(key), [0, 0])
            count[0] += marked
            count[1] += unmarked
    return counts
