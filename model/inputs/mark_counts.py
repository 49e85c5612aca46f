"""What the training documents say about a word or a phrase: in how many it is marked, and in how many not.

A training document is shown the counts of all the others. It then meets new and misleading names as often as
a user's text will, and the network learns how far to trust them.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from corpora.text.matching import NameFinder
from corpora.text.schemes import TokenSpan
from corpora.text.terms import is_abbreviation, stem, word_key
from model.inputs.hashed_keys import are_hashed, by_word, hashed

# Documents in which a key is marked, and in which it is not. Phrases' keys start with a space.
Tally = Mapping[str, Sequence[int]]
_NONE = (0, 0)
_LONGEST_PHRASE = 12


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
