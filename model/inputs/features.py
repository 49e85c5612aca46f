"""Everything that a network knows about tokens besides their spelling, and the arrays that carry it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from itertools import count, repeat
from operator import eq
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpora.text.matching import longest_matches
from corpora.text.terms import stem, word_key
from model.inputs.gazetteer import Gazetteer
from model.inputs.mark_counts import MarkCounts, Tally
from model.inputs.tokenized import TokenizedText
from model.inputs.words import UNKNOWN, WordTable, lookup_key, shape, spell
from model.network.layout import Indices
from model.recipes.recipe import Recipe

# A channel gives each token one of this many states. State 0 says that nothing is known.
STATES = 16
States = NDArray[np.uint8]
BEGIN, INSIDE, END, SINGLE = range(1, 5)
_CACHED_WORDS = 100_000
_JOINED = 8  # Added to the shape of a token that follows another without a space.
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
    tables: Sequence[WordTable]
    gazetteers: Mapping[str, Gazetteer] = field(default_factory=dict)
    mark_counts: Mapping[str, MarkCounts] = field(default_factory=dict)
    channels: Sequence[str] = ()
    in_project: bool = False

    def wanted_channels(self) -> list[str]:
        if not self.recipe.feature_size:
            return [f"bit {bit}:{label}" for label in self.gazetteers for bit in range(4)]
        names = [SHAPE, PROJECT]
        names += [f"{kind}:{label}" for label in self.gazetteers for kind in ("name", "name word")]
        names += [f"{kind}:{label}" for label in self.mark_counts for kind in ("mention", "mention word")]
        if self.recipe.abbreviations:
            names += [
                "definition",
                *(f"long form:{label}" for label in {**self.gazetteers, **self.mark_counts}),
            ]
        return names

    def states(
        self,
        tokenized: TokenizedText,
        *,
        own: Mapping[str, Tally] | None = None,
        in_project: bool | None = None,
    ) -> States:
        """(tokens, channels). A training document gives its `own` counts by label, and says its source."""
        tokens, words = tokenized.tokens, tokenized.tokens.words
        in_project = self.in_project if in_project is None else in_project
        states = np.zeros((len(self.channels), len(words)), dtype=np.uint8)
        column = dict(zip(self.channels, states, strict=True))
        if not self.recipe.feature_size:
            for label, gazetteer in self.gazetteers.items():
                for bit, values in enumerate(gazetteer.bits(words)):
                    column[f"bit {bit}:{label}"][:] = values
            return states.T

        by_word = np.frombuffer(b"".join(map(self._word_states, words)), dtype=np.uint8)
        states[:] = by_word.reshape(len(words), len(self.channels)).T
        column[SHAPE][1:] += _JOINED * np.frombuffer(
            bytes(map(eq, tokens.starts[1:], tokens.ends)), dtype=np.uint8
        )
        column[PROJECT][:] = in_project
        stems = list(map(stem, words))
        for label, gazetteer in self.gazetteers.items():
            marks = column[f"name:{label}"]
            for start, end, is_short in longest_matches(gazetteer.finder.find_words(words, folded=stems)):
                _mark(marks, start, end, 4 * is_short)
        for label, counts in self.mark_counts.items():
            matches = counts.finder.find_words(words, folded=stems)
            if own is None:
                known = counts.states
            else:
                keys = list(map(word_key, words))
                needed = {*keys, *(key for _, _, key in matches)}
                known = {key: counts.state(key, own.get(label, {}), in_project=in_project) for key in needed}
                column[f"mention word:{label}"][:] = list(map(known.__getitem__, keys))
            marks = column[f"mention:{label}"]
            graded = [(start, end, grade) for start, end, key in matches if (grade := known.get(key, 0)) >= 3]
            for start, end, grade in longest_matches(graded):
                _mark(marks, start, end, 0 if grade <= 4 else 4 if grade <= 6 else 8)
        if self.recipe.abbreviations:
            self._mark_short_forms(tokenized, column)
        return states.T

    @cached_property
    def _word_states(self) -> Callable[[str], bytes]:
        """A word's state in each channel that depends on the word alone, and 0 in the others."""
        place = self.channels.index
        in_names = [
            (place(f"name word:{label}"), found.word_states) for label, found in self.gazetteers.items()
        ]
        in_mentions = [
            (place(f"mention word:{label}"), found.states) for label, found in self.mark_counts.items()
        ]
        size, shape_place = len(self.channels), place(SHAPE)

        @lru_cache(_CACHED_WORDS)
        def states(word: str) -> bytes:
            row = bytearray(size)
            row[shape_place] = shape(word)
            for key, tables in ((stem(word), in_names), (word_key(word), in_mentions)):
                for channel, grades in tables:
                    row[channel] = grades.get(key, 0)
            return bytes(row)

        return states

    def _mark_short_forms(self, tokenized: TokenizedText, column: Mapping[str, States]) -> None:
        """Tell every use of a short form what the dictionaries and the mark counts say of its long form."""
        for form in tokenized.short_forms:
            _mark(column["definition"], *form.long, 4)
            for use in form.uses:
                _mark(column["definition"], *use, 0)
            for label in {**self.gazetteers, **self.mark_counts}:
                state = 1
                for weight, kind in ((1, "name"), (3, "mention")):
                    if (marks := column.get(f"{kind}:{label}")) is not None:
                        long = marks[form.long[0] : form.long[1]].tolist()
                        state += weight * (any(long) + all(long))
                for start, end in form.uses:
                    column[f"long form:{label}"][start:end] = state

    def forms(self, texts: Sequence[TokenizedText]) -> tuple[Forms, Indices]:
        """The distinct forms in these texts, and which of them each token is."""
        tokens: list[str | tuple[str, str]] = []
        for tokenized in texts:
            offset, words = len(tokens), tokenized.tokens.words
            tokens += words
            for index, lookup in tokenized.lookups.items():
                tokens[offset + index] = (words[index], lookup)
        numbering = dict(zip(dict.fromkeys(tokens), count()))
        numbers = np.fromiter(map(numbering.__getitem__, tokens), np.int64, len(tokens))
        distinct = [(form, form) if isinstance(form, str) else form for form in numbering]
        keys = table_keys((lookup for _, lookup in distinct), self.recipe)
        rows = np.empty((len(distinct), len(self.tables)), dtype=np.int64)
        for table, word_table in enumerate(self.tables):
            rows[:, table] = list(map(word_table.rows.get, keys[word_table.kind], repeat(UNKNOWN)))
        return Forms(*spell(word for word, _ in distinct), rows), numbers

    def to_json(self) -> dict[str, Any]:
        return {
            "vocabularies": list(map(_plain, self.tables)),
            "gazetteers": {label: _plain(gazetteer) for label, gazetteer in self.gazetteers.items()},
            "lexicons": {label: _plain(counts) for label, counts in self.mark_counts.items()},
            "channels": self.channels,
            "in_project": self.in_project,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], recipe: Recipe) -> "Features":
        return cls(
            recipe,
            [WordTable(**word_table) for word_table in stored["vocabularies"]],
            {label: Gazetteer(**gazetteer) for label, gazetteer in stored["gazetteers"].items()},
            {label: MarkCounts(**counts) for label, counts in stored["lexicons"].items()},
            stored["channels"],
            stored["in_project"],
        )


def table_keys(lookups: Iterable[str], recipe: Recipe) -> dict[str, list[str]]:
    """The keys of these lookups in a table of each kind."""
    senses = list(lookups)
    words = [sense.rpartition("|")[0] for sense in senses] if recipe.senses else senses
    return {"word": [lookup_key(word, recipe.numbers) for word in words], "sense": senses}


def _mark(column: States, start: int, end: int, offset: int) -> None:
    if end - start == 1:
        column[start] = offset + SINGLE
    else:
        column[start:end] = offset + INSIDE
        column[start], column[end - 1] = offset + BEGIN, offset + END


def _plain(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}
