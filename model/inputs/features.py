"""Everything that a network knows about tokens besides their spelling, and the arrays that carry it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpora.matching import longest_matches
from model.inputs.gazetteer import Gazetteer
from model.inputs.lexicon import Lexicon, Tally, word_key
from model.inputs.reading import Reading
from model.inputs.words import UNKNOWN, Form, Vocabulary, lookup_key, shape, spell, stem
from model.layout import Indices
from model.recipe import Recipe

# A channel gives each token one of this many states. State 0 says that nothing is known.
STATES = 16
States = NDArray[np.uint8]
BEGIN, INSIDE, END, SINGLE = range(1, 5)
# The channels that describe the text itself, and so are never dropped in training.
SHAPE, PROJECT = "shape", "project"


@dataclass(frozen=True, slots=True)
class Forms:
    """Distinct forms as arrays: `characters` (forms, width), `lengths` (forms,) and `rows` (forms, tables)."""

    characters: Indices
    lengths: Indices
    rows: Indices

    def __getitem__(self, chosen: Indices) -> "Forms":
        return Forms(self.characters[chosen], self.lengths[chosen], self.rows[chosen])


@dataclass(frozen=True)
class Features:
    """`channels` names the columns of `states`. A grown network adds to them, and never reorders them."""

    recipe: Recipe
    vocabularies: Sequence[Vocabulary]
    gazetteers: Mapping[str, Gazetteer] = field(default_factory=dict)
    lexicons: Mapping[str, Lexicon] = field(default_factory=dict)
    channels: Sequence[str] = ()
    in_project: bool = False

    def wanted_channels(self) -> list[str]:
        if not self.recipe.feature_size:
            return [f"bit {bit}:{label}" for label in self.gazetteers for bit in range(4)]
        names = [SHAPE, PROJECT]
        names += [f"{kind}:{label}" for label in self.gazetteers for kind in ("name", "name word")]
        names += [f"{kind}:{label}" for label in self.lexicons for kind in ("mention", "mention word")]
        if self.recipe.abbreviations:
            names += ["definition", *(f"long form:{label}" for label in {**self.gazetteers, **self.lexicons})]
        return names

    def states(
        self, reading: Reading, *, own: Mapping[str, Tally] | None = None, in_project: bool | None = None
    ) -> States:
        """(tokens, channels). A training document gives its `own` counts by label, and says its source."""
        words = reading.tokens.words
        in_project = self.in_project if in_project is None else in_project
        states = np.zeros((len(self.channels), len(words)), dtype=np.uint8)
        column = dict(zip(self.channels, states, strict=True))
        if not self.recipe.feature_size:
            for label, gazetteer in self.gazetteers.items():
                for bit, values in enumerate(gazetteer.bits(words)):
                    column[f"bit {bit}:{label}"][:] = values
            return states.T

        distinct, numbers = _number(words)
        column[SHAPE][:] = _each(map(shape, distinct))[numbers]
        column[SHAPE][1:] += np.uint8(8) * np.equal(reading.tokens.starts[1:], reading.tokens.ends[:-1])
        column[PROJECT][:] = in_project
        for label, gazetteer in self.gazetteers.items():
            for start, end, is_short in longest_matches(gazetteer.matcher.find_words(words)):
                _mark(column[f"name:{label}"], start, end, 4 * is_short)
            grades = map(gazetteer.word_states.get, map(stem, distinct), repeat(0))
            column[f"name word:{label}"][:] = _each(grades)[numbers]
        keys = list(map(word_key, distinct)) if self.lexicons else []
        for label, lexicon in self.lexicons.items():
            matches = lexicon.matcher.find_words(words)
            known = (
                lexicon.states
                if own is None
                else {
                    key: lexicon.state(key, own.get(label, {}), in_project=in_project)
                    for key in (*keys, *(match[2] for match in matches))
                }
            )
            graded = ((start, end, grade) for start, end, key in matches if (grade := known.get(key, 0)) >= 3)
            for start, end, grade in longest_matches(graded):
                _mark(column[f"mention:{label}"], start, end, 0 if grade <= 4 else 4 if grade <= 6 else 8)
            column[f"mention word:{label}"][:] = _each(map(known.get, keys, repeat(0)))[numbers]
        if self.recipe.abbreviations:
            self._mark_short_forms(reading, column)
        return states.T

    def _mark_short_forms(self, reading: Reading, column: Mapping[str, States]) -> None:
        """Tell every use of a short form what the dictionaries and the lexicons say of its long form."""
        for form in reading.short_forms:
            _mark(column["definition"], *form.long, 4)
            for use in form.uses:
                _mark(column["definition"], *use, 0)
            for label in {**self.gazetteers, **self.lexicons}:
                state = 1
                for weight, kind in ((1, "name"), (3, "mention")):
                    if (marks := column.get(f"{kind}:{label}")) is not None:
                        long = marks[form.long[0] : form.long[1]].tolist()
                        state += weight * (any(long) + all(long))
                for start, end in form.uses:
                    column[f"long form:{label}"][start:end] = state

    def forms(self, readings: Sequence[Reading]) -> tuple[Forms, Indices]:
        """The distinct forms in these texts, and which of them each token is."""
        pairs = (zip(reading.tokens.words, reading.lookups, strict=True) for reading in readings)
        distinct: list[Form]
        distinct, numbers = _number(list(chain.from_iterable(pairs)))
        keys = table_keys((lookup for _, lookup in distinct), self.recipe)
        rows = np.empty((len(distinct), len(self.vocabularies)), dtype=np.int64)
        for table, vocabulary in enumerate(self.vocabularies):
            rows[:, table] = list(map(vocabulary.rows.get, keys[vocabulary.kind], repeat(UNKNOWN)))
        return Forms(*spell(word for word, _ in distinct), rows), numbers

    def to_json(self) -> dict[str, Any]:
        return {
            "vocabularies": list(map(_plain, self.vocabularies)),
            "gazetteers": {label: _plain(gazetteer) for label, gazetteer in self.gazetteers.items()},
            "lexicons": {label: _plain(lexicon) for label, lexicon in self.lexicons.items()},
            "channels": self.channels,
            "in_project": self.in_project,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], recipe: Recipe) -> "Features":
        return cls(
            recipe,
            [Vocabulary(**vocabulary) for vocabulary in stored["vocabularies"]],
            {label: Gazetteer(**gazetteer) for label, gazetteer in stored["gazetteers"].items()},
            {label: Lexicon(**lexicon) for label, lexicon in stored["lexicons"].items()},
            stored["channels"],
            stored["in_project"],
        )


def table_keys(lookups: Iterable[str], recipe: Recipe) -> dict[str, list[str]]:
    """The keys of these lookups in a table of each kind."""
    senses = list(lookups)
    words = [sense.rpartition("|")[0] for sense in senses] if recipe.senses else senses
    return {"word": [lookup_key(word, recipe.numbers) for word in words], "sense": senses}


def _number(items: Sequence[Any]) -> tuple[list[Any], Indices]:
    distinct = list(dict.fromkeys(items))
    numbers = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(numbers.__getitem__, items), np.int64, len(items))


def _each(states: Iterable[int]) -> States:
    return np.frombuffer(bytes(states), dtype=np.uint8)


def _mark(column: States, start: int, end: int, offset: int) -> None:
    if end - start == 1:
        column[start] = offset + SINGLE
    else:
        column[start:end] = offset + INSIDE
        column[start], column[end - 1] = offset + BEGIN, offset + END


def _plain(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}
