"""What the dictionaries, the mark counts and the short forms say of each token, as one small number a channel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from corpora.text.matching import NameFinder
from corpora.text.terms import stem, word_key
from model.inputs.gazetteer import Gazetteer
from model.inputs.joined import JoinedTexts
from model.inputs.mark_counts import MarkCounts, Tally, grade
from model.inputs.marks import States, mark_longest, mark_short_forms
from model.inputs.name_table import HashedWords, NameTable
from model.inputs.words import CACHED_WORDS, shape
from model.network.layout import Indices
from model.recipes.recipe import Recipe

# A channel gives each token one of this many states. State 0 says that nothing is known.
STATES = 16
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
        self, joined: JoinedTexts, *, own: Sequence[Mapping[str, Tally]] | None, in_project: Sequence[bool]
    ) -> States:
        """(tokens, channels). `own` and `in_project` have an item for each text."""
        place = self._places
        if not self.recipe.feature_size:
            states = np.zeros((joined.size, len(self.names)), np.uint8)
            for (at, text), (label, gazetteer) in product(joined.placed(), self.gazetteers.items()):
                for bit, values in enumerate(gazetteer.bits(text.tokens.words)):
                    states[at : at + len(values), place[f"bit {bit}:{label}"]] = values
            return states

        known = bytearray().join(map(self._word_states, joined.words))
        by_word = np.frombuffer(known, np.uint8).reshape(-1, len(self.names))
        hashed = HashedWords.of(joined.words if self.name_tables else ())
        matches = []
        for label, table in self.name_tables.items():
            by_word[:, place[f"name word:{label}"]] = graded = table.word_states(hashed)
            starts, ends, kinds = table.find(hashed, graded, joined).T
            matches.append(
                np.column_stack([starts, ends, np.full_like(ends, place[f"name:{label}"]), 4 * (kinds - 1)])
            )
        states = by_word.take(joined.numbers, axis=0)
        attached = b"".join(b"\0" + text.attached for text in joined.texts if text.tokens.words)
        states[:, place[SHAPE]] += _JOINED * np.frombuffer(attached, np.uint8)
        states[:, place[PROJECT]] = np.repeat(in_project, np.diff(joined.edges))
        found = self._matches(joined, own, in_project)
        mark_longest(states, np.concatenate([*matches, np.array(found, np.int64).reshape(-1, 4)]))
        for (at, text), counts, is_ours in zip(joined.placed(), own or (), in_project, strict=bool(own)):
            self._regrade_words(states[at:], text.tokens.words, counts, in_project=is_ours)
        if self.recipe.abbreviations and len(joined.long_forms):
            mark_short_forms(states, joined.long_forms, joined.uses, place["definition"], self._label_places)
        return states

    def _matches(
        self, joined: JoinedTexts, own: Sequence[Mapping[str, Tally]] | None, in_project: Sequence[bool]
    ) -> list[tuple[int, int, int, int]]:
        """The gazetteers' names and the marked phrases, as `mark_longest` takes them."""
        found = []
        all_stems = np.array(list(map(stem, joined.words)), object)[joined.numbers]
        for number, (at, text) in enumerate(joined.placed()):
            words = text.tokens.words
            stems = all_stems[at : at + len(words)].tolist()
            for label, gazetteer in self.gazetteers.items():
                channel = self._places[f"name:{label}"]
                names = gazetteer.finder.find_words(words, folded=stems)
                found += [(at + start, at + end, channel, 4 * is_short) for start, end, is_short in names]
            if own is None:
                phrases = self._graded_phrases.find_words(words, folded=stems)
                found += [(at + start, at + end, *marks) for start, end, marks in phrases]
                continue
            for start, end, (label, key) in self._phrases.find_words(words, folded=stems):
                counts = own[number].get(label, {})
                if marks := self._marks(label, key, counts, in_project=in_project[number]):
                    found.append((at + start, at + end, *marks))
        return found

    def _marks(self, label: str, key: str, own: Tally, *, in_project: bool) -> tuple[int, int] | None:
        """A phrase's channel and what its grade adds to the states, or None if it is too seldom marked."""
        state = self.mark_counts[label].state(key, own, in_project=in_project)
        offset = 0 if state <= 4 else 4 if state <= 6 else 8
        return (self._places[f"mention:{label}"], offset) if state >= 3 else None

    def _regrade_words(
        self, states: States, words: Sequence[str], own: Mapping[str, Tally], *, in_project: bool
    ) -> None:
        keys = list(map(word_key, words))
        for label, counts in self.mark_counts.items():
            if in_project and label not in own:
                continue
            known = {key: counts.state(key, own.get(label, {}), in_project=in_project) for key in set(keys)}
            states[: len(keys), self._places[f"mention word:{label}"]] = list(map(known.__getitem__, keys))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def _label_places(self) -> Indices:
        place = self._places
        rows = [
            (place[f"long form:{label}"], place.get(f"name:{label}", -1), place.get(f"mention:{label}", -1))
            for label in self._labels
        ]
        return np.array(rows, np.int64).reshape(-1, 3)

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
    def _graded_phrases(self) -> NameFinder[tuple[int, int]]:
        """Outside training a phrase's marks are fixed, and one without any need not be found."""
        phrases = (
            (name, marks)
            for label, counts in self.mark_counts.items()
            for key, name in counts.names.items()
            if (marks := self._marks(label, key, {}, in_project=True))
        )
        return NameFinder(phrases, fold=stem)

    @cached_property
    def _word_states(self) -> Callable[[str], bytes]:
        """A word's state in each channel that depends on the word alone, and 0 in the others."""
        place = self.names.index
        in_names = [
            (place(f"name word:{label}"), found.word_states) for label, found in self.gazetteers.items()
        ]
        in_mentions = [(place(f"mention word:{label}"), counts) for label, counts in self.mark_counts.items()]
        size, shape_place = len(self.names), place(SHAPE)

        @lru_cache(CACHED_WORDS)
        def states(word: str) -> bytes:
            row = bytearray(size)
            row[shape_place], stemmed, key = shape(word), stem(word), word_key(word)
            for channel, word_states in in_names:
                row[channel] = word_states.get(stemmed, 0)
            for channel, counts in in_mentions:
                if key in counts.project:
                    row[channel] = counts.state(key)
                elif in_corpora := counts.corpora.get(key):
                    row[channel] = grade(*in_corpora)
            return bytes(row)

        return states
