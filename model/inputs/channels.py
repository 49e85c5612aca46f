"""What the dictionaries, the mark counts and the short forms say of each token, as one small number a channel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from corpora.text.matching import NameFinder, longest_matches
from corpora.text.terms import stem, word_key
from model.inputs.gazetteer import Gazetteer
from model.inputs.mark_counts import MarkCounts, Tally
from model.inputs.name_table import HashedText, NameTable
from model.inputs.tokenized import TokenizedText
from model.inputs.words import shape
from model.recipes.recipe import Recipe

# A channel gives each token one of this many states. State 0 says that nothing is known.
STATES = 16
States = NDArray[np.uint8]
BEGIN, INSIDE, END, SINGLE = range(1, 5)
_CACHED_WORDS = 100_000
_JOINED = 8  # Added to the shape of a token that follows another without a space.
# The channels that describe the text itself, and so are never dropped in training.
SHAPE, PROJECT = "shape", "project"


@dataclass(frozen=True)
class Channels:
    """`names` are the columns of `states`. The mappings are by label."""

    names: Sequence[str]
    recipe: Recipe
    gazetteers: Mapping[str, Gazetteer]
    name_tables: Mapping[str, NameTable]
    mark_counts: Mapping[str, MarkCounts]

    def wanted(self) -> list[str]:
        if not self.recipe.feature_size:
            return [f"bit {bit}:{label}" for label in self.gazetteers for bit in range(4)]
        names = [SHAPE, PROJECT]
        names += [
            f"{kind}:{label}"
            for label in (*self.gazetteers, *self.name_tables)
            for kind in ("name", "name word")
        ]
        names += [f"{kind}:{label}" for label in self.mark_counts for kind in ("mention", "mention word")]
        if self.recipe.abbreviations:
            names += [
                "definition",
                *(f"long form:{label}" for label in self._labels),
            ]
        return names

    def states(
        self,
        tokenized: TokenizedText,
        *,
        own: Mapping[str, Tally] | None,
        in_project: bool,
    ) -> States:
        """(tokens, channels)."""
        words = tokenized.tokens.words
        states = np.zeros((len(self.names), len(words)), dtype=np.uint8)
        column = dict(zip(self.names, states, strict=True))
        if not self.recipe.feature_size:
            for label, gazetteer in self.gazetteers.items():
                for bit, values in enumerate(gazetteer.bits(words)):
                    column[f"bit {bit}:{label}"][:] = values
            return states.T

        by_word = np.frombuffer(b"".join(map(self._word_states, words)), dtype=np.uint8)
        states[:] = by_word.reshape(len(words), len(self.names)).T
        column[SHAPE][1:] += _JOINED * np.frombuffer(tokenized.attached, dtype=np.uint8)
        column[PROJECT][:] = in_project
        stems = list(map(stem, words))
        self._mark_names(words, stems, column)
        self._mark_mentions(words, stems, column, own, in_project=in_project or own is None)
        if self.recipe.abbreviations:
            self._mark_short_forms(tokenized, column)
        return states.T

    def _mark_names(self, words: Sequence[str], stems: Sequence[str], column: Mapping[str, States]) -> None:
        for label, gazetteer in self.gazetteers.items():
            for start, end, is_short in longest_matches(gazetteer.finder.find_words(words, folded=stems)):
                _mark(column[f"name:{label}"], start, end, 4 * is_short)
        if self.name_tables:
            hashed = HashedText.of(words)
            for label, table in self.name_tables.items():
                names, column[f"name word:{label}"][:] = table.find(hashed)
                for start, end, kind in longest_matches(names):
                    _mark(column[f"name:{label}"], start, end, 4 * (kind - 1))

    def _mark_mentions(
        self,
        words: Sequence[str],
        stems: Sequence[str],
        column: Mapping[str, States],
        own: Mapping[str, Tally] | None,
        *,
        in_project: bool,
    ) -> None:
        graded: dict[str, list[tuple[int, int, int]]] = {label: [] for label in self.mark_counts}
        for start, end, (label, key) in self._phrases.find_words(words, folded=stems):
            grade = self.mark_counts[label].state(
                key, own.get(label, {}) if own else {}, in_project=in_project
            )
            if grade >= 3:
                graded[label].append((start, end, grade))
        for label, matches in graded.items():
            for start, end, grade in longest_matches(matches):
                _mark(column[f"mention:{label}"], start, end, 0 if grade <= 4 else 4 if grade <= 6 else 8)
        if own is not None:
            keys = list(map(word_key, words))
            for label, counts in self.mark_counts.items():
                known = {
                    key: counts.state(key, own.get(label, {}), in_project=in_project) for key in set(keys)
                }
                column[f"mention word:{label}"][:] = list(map(known.__getitem__, keys))

    @cached_property
    def _labels(self) -> list[str]:
        return list({**self.gazetteers, **self.name_tables, **self.mark_counts})

    @cached_property
    def _phrases(self) -> NameFinder[tuple[str, str]]:
        """Finds the marked phrases of all labels in one pass, each with its label and key."""
        phrases = (
            (name, (label, key))
            for label, counts in self.mark_counts.items()
            for key, name in counts.names.items()
        )
        return NameFinder(phrases, fold=stem)

    @cached_property
    def _word_states(self) -> Callable[[str], bytes]:
        """A word's state in each channel that depends on the word alone, and 0 in the others."""
        place = self.names.index
        in_names = [
            (place(f"name word:{label}"), found.word_states) for label, found in self.gazetteers.items()
        ]
        in_mentions = [
            (place(f"mention word:{label}"), counts.state) for label, counts in self.mark_counts.items()
        ]
        size, shape_place = len(self.names), place(SHAPE)

        @lru_cache(_CACHED_WORDS)
        def states(word: str) -> bytes:
            row = bytearray(size)
            row[shape_place] = shape(word)
            for channel, word_states in in_names:
                row[channel] = word_states.get(stem(word), 0)
            for channel, state in in_mentions:
                row[channel] = state(word_key(word))
            return bytes(row)

        return states

    def _mark_short_forms(self, tokenized: TokenizedText, column: Mapping[str, States]) -> None:
        """Tell every use of a short form what the dictionaries and the mark counts say of its long form."""
        for form in tokenized.short_forms:
            _mark(column["definition"], *form.long, 4)
            for use in form.uses:
                _mark(column["definition"], *use, 0)
            for label in self._labels:
                state = 1
                for weight, kind in ((1, "name"), (3, "mention")):
                    if (marks := column.get(f"{kind}:{label}")) is not None:
                        long = marks[form.long[0] : form.long[1]].tolist()
                        state += weight * (any(long) + all(long))
                for start, end in form.uses:
                    column[f"long form:{label}"][start:end] = state


def _mark(column: States, start: int, end: int, offset: int) -> None:
    if end - start == 1:
        column[start] = offset + SINGLE
    else:
        column[start:end] = offset + INSIDE
        column[start], column[end - 1] = offset + BEGIN, offset + END
