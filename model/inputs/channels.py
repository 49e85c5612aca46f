"""What an input of the network is: something that is known of each token, as one small number a channel."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from corpora.vocabularies.dictionary import Dictionary
from model.inputs.joined import JoinedTexts
from model.inputs.marks import States, mark_short_forms
from model.inputs.words import shape
from model.recipes.recipe import Recipe

# A channel gives each token one of this many states. State 0 says that nothing is known.
STATES = 16
_JOINED = 8  # Added to the shape of a token that follows another without a space.
# The channels that describe the text itself, and so are never dropped in training.
SHAPE, PROJECT = "shape", "project"
# Documents in which a key is marked, and in which it is not. Phrases' keys start with a space.
Tally = Mapping[str, Sequence[int]]


@dataclass(frozen=True, slots=True)
class Sheet:
    """The `states` (tokens, channels) that the inputs fill in, and each channel's column in them.

    Each text says whether it is `in_project` and, in training, gives its `own` counts by label.
    """

    states: States
    columns: Mapping[str, int]
    joined: JoinedTexts
    in_project: Sequence[bool]
    own: Sequence[Mapping[str, Tally]] | None

    def by_word(self, channel: str, states: Sequence[int] | States) -> None:
        """Fill a channel from the state of each distinct word."""
        self.states[:, self.columns[channel]] = np.asarray(states, np.uint8)[self.joined.numbers]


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
        mark_short_forms(sheet.states, joined.long_forms, joined.uses, columns["definition"], labels)
