"""What an input of the network is: something that is known of each token, as one small number a channel."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corpora.vocabularies.dictionary import Dictionary
from model.inputs.joined import JoinedTexts
from model.inputs.layout import Indices
from model.inputs.words import shape
from model.kernels import kernel
from model.recipes.recipe import Recipe

# A channel gives each token one of this many states. State 0 says that nothing is known.
STATES = 16
States = NDArray[np.uint8]
BEGIN, INSIDE, END, SINGLE = range(1, 5)
_LONG_FORM = 4
_JOINED = 8  # Added to the shape of a token that follows another without a space.
# The channels that describe the text itself, and so are never dropped in training.
SHAPE, PROJECT = "shape", "project"
# Documents in which a key is marked, and in which it is not. Phrases' keys start with a space.
Tally = Mapping[str, Sequence[int]]
OwnCounts = Sequence[Mapping[str, Tally]] | None


@dataclass(frozen=True, slots=True)
class Sheet:
    """The `states` (tokens, channels) that the inputs fill in, and each channel's column in them.

    Each text says whether it is `in_project` and, in training, gives its `own` counts by label.
    """

    states: States
    columns: Mapping[str, int]
    joined: JoinedTexts
    in_project: Sequence[bool]
    own: OwnCounts

    def by_word(self, channel: str, states: Sequence[int] | States) -> None:
        """Fill a channel from the state of each distinct word."""
        self.states[:, self.columns[channel]] = np.asarray(states, np.uint8)[self.joined.numbers]

    def mark(self, stretches: ArrayLike) -> None:
        """(stretches, 4): start, end, column, and what is added to the states that tell a token's place in it.

        In each channel, a stretch is dropped if it overlaps a longer one, or an earlier one as long.
        """
        rows = np.asarray(stretches, np.int64).reshape(-1, 4)
        _mark_free(self.states, rows[np.lexsort((rows[:, 0], rows[:, 0] - rows[:, 1]))])


class Input(ABC):
    """It never changes. One that is made with no arguments knows nothing yet."""

    @abstractmethod
    def channels(self, earlier: Sequence[str]) -> list[str]:
        """The names of its channels, given those of the inputs before it."""

    @abstractmethod
    def fill(self, sheet: Sheet) -> None: ...

    def grown(self, recipe: Recipe, labels: Sequence[str], dictionaries: Sequence[Dictionary]) -> Self:
        """What it becomes before these labels are trained."""
        return self

    def stored(self) -> dict[str, Any]:
        """Arrays and JSON values, under keys that no other input has."""
        return {}

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        """A model from before the input existed has none of its keys."""
        return cls()


class Shapes(Input):
    """A token's case and digits, and whether its text is the project's."""

    def channels(self, earlier: Sequence[str]) -> list[str]:
        return [SHAPE, PROJECT]

    def fill(self, sheet: Sheet) -> None:
        joined = sheet.joined
        sheet.by_word(SHAPE, list(map(shape, joined.words)))
        attached = b"".join(b"\0" + text.attached for text in joined.texts if text.tokens.words)
        sheet.states[:, sheet.columns[SHAPE]] += _JOINED * np.frombuffer(attached, np.uint8)
        sheet.states[:, sheet.columns[PROJECT]] = np.repeat(sheet.in_project, np.diff(joined.edges))


class ShortForms(Input):
    """Where abbreviations are defined and used, and what the earlier inputs say of their long forms."""

    def channels(self, earlier: Sequence[str]) -> list[str]:
        labels = (name.partition(":")[2] for name in earlier if name.startswith(("name:", "mention:")))
        return ["definition", *(f"long form:{label}" for label in dict.fromkeys(labels))]

    def fill(self, sheet: Sheet) -> None:
        columns, joined = sheet.columns, sheet.joined
        rows = [
            [columns.get(name.replace("long form", kind, 1), -1) for kind in ("long form", "name", "mention")]
            for name in columns
            if name.startswith("long form:")
        ]
        labels = np.array(rows, np.int64).reshape(-1, 3)
        _mark_short_forms(sheet.states, joined.long_forms, joined.uses, columns["definition"], labels)


@kernel
def _mark_free(states: States, matches: Indices) -> None:
    for row in range(len(matches)):
        start, end, channel = matches[row, 0], matches[row, 1], matches[row, 2]
        if not np.count_nonzero(states[start:end, channel]):
            _mark(states, start, end, channel, matches[row, 3])


@kernel
def _mark_short_forms(
    states: States, long_forms: Indices, uses: Indices, definition: int, labels: Indices
) -> None:
    """Tell every use of a short form what the dictionaries and the mark counts say of its long form.

    `labels` is (labels, 3): each one's channels for long forms, names and mentions, with -1 for none.
    """
    first = 0
    for form in range(len(long_forms)):
        start, end, stop = long_forms[form, 0], long_forms[form, 1], first
        _mark(states, start, end, definition, np.int64(_LONG_FORM))
        while stop < len(uses) and uses[stop, 2] == form:
            _mark(states, uses[stop, 0], uses[stop, 1], definition, np.int64(0))
            stop += 1
        for label in range(len(labels)):
            state = 1
            for weight, channel in ((1, labels[label, 1]), (3, labels[label, 2])):
                marked = np.count_nonzero(states[start:end, channel]) if channel >= 0 else 0
                state += weight * (int(marked > 0) + int(marked == end - start))
            for use in range(first, stop):
                states[uses[use, 0] : uses[use, 1], labels[label, 0]] = state
        first = stop


@kernel
def _mark(states: States, start: int, end: int, channel: int, offset: np.int64) -> None:
    states[start:end, channel] = offset + INSIDE
    states[start, channel] = offset + BEGIN
    states[end - 1, channel] = offset + (END if end - start > 1 else SINGLE)
