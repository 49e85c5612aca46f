"""Everything that a network knows about tokens besides their spelling, and the arrays that carry it."""

import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from corpora.document import Document
from corpora.vocabularies.dictionary import Dictionary
from model.inputs.channels import Input, OwnCounts, Shapes, Sheet, ShortForms, States
from model.inputs.dictionaries import Dictionaries
from model.inputs.joined import JoinedTexts
from model.inputs.layout import Indices
from model.inputs.mark_counts import Lexicon
from model.inputs.papers import DictionaryBits
from model.inputs.spellings import Spellings
from model.inputs.tokenized import TokenizedText, read
from model.inputs.words import CACHED_WORDS, UNKNOWN, WordTable, lookup_key, pattern, spell
from model.recipes.recipe import Recipe


def input_kinds(recipe: Recipe) -> list[type[Input]]:
    """The inputs of a recipe's network, in the order in which they fill their channels."""
    if not recipe.feature_size:
        return [DictionaryBits, Lexicon]
    return [Shapes, Dictionaries, Lexicon, *[ShortForms] * recipe.abbreviations]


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
    inputs: Sequence[Input]
    channels: Sequence[str] = ()
    in_project: bool = False
    spellings: Spellings | None = None

    @property
    def lexicon(self) -> Lexicon:
        return next(each for each in self.inputs if isinstance(each, Lexicon))

    def with_input(self, new: Input) -> "Features":
        return replace(self, inputs=[new if type(each) is type(new) else each for each in self.inputs])

    def grown(self, labels: Sequence[str], dictionaries: Sequence[Dictionary]) -> "Features":
        inputs = [each.grown(self.recipe, labels, dictionaries) for each in self.inputs]
        channels: list[str] = []
        for each in inputs:
            channels += each.channels(channels)
        return replace(self, inputs=inputs, channels=list(dict.fromkeys([*self.channels, *channels])))

    def read(self, document: Document, language: str) -> TokenizedText:
        return read(document, self.recipe, language, self.spellings)

    def states(self, joined: JoinedTexts, in_project: Sequence[bool] = (), own: OwnCounts = None) -> States:
        """(tokens, channels). Training documents each say their source, and give their `own` counts."""
        columns = {name: column for column, name in enumerate(self.channels)}
        states = np.zeros((joined.size, len(columns)), np.uint8)
        sheet = Sheet(states, columns, joined, in_project or [self.in_project] * len(joined.texts), own)
        for each in self.inputs:
            each.fill(sheet)
        return states

    def forms(self, joined: JoinedTexts) -> tuple[Forms, Indices]:
        """The distinct forms in these texts, and which of them each token is."""
        others: dict[tuple[str, str], int] = {}
        renumbered = {
            at + index: others.setdefault((text.tokens.words[index], lookup), len(joined.words) + len(others))
            for at, text in joined.placed()
            for index, lookup in text.lookups.items()
        }
        numbers = joined.numbers.copy()
        numbers[list(renumbered)] = list(renumbered.values())
        words = joined.words + [word for word, _ in others]
        lookups = joined.words + [lookup for _, lookup in others]
        rows = np.frombuffer(bytearray().join(map(self._rows, words, lookups)), np.int64)
        return Forms(*spell(words), rows.reshape(len(words), len(self.tables))), numbers

    @cached_property
    def _rows(self) -> Callable[[str, str], bytes]:
        """A form's row in each table, from its word and its lookup."""
        recipe, tables, packed = self.recipe, self.tables, struct.Struct(f"{len(self.tables)}q")

        @lru_cache(CACHED_WORDS)
        def rows(word: str, lookup: str) -> bytes:
            keys = {"word": _word_key(lookup, recipe), "sense": lookup}
            keys["pattern"] = pattern(word) if recipe.word_patterns else ""
            return packed.pack(*[table.rows.get(keys[table.kind], UNKNOWN) for table in tables])

        return rows

    def stored(self) -> dict[str, Any]:
        """Arrays and JSON values."""
        return {
            "vocabularies": [{f.name: getattr(t, f.name) for f in fields(t)} for t in self.tables],
            "channels": self.channels,
            "in_project": self.in_project,
            "spellings": self.spellings.words if self.spellings else None,
            **{key: value for each in self.inputs for key, value in each.stored().items()},
        }

    @classmethod
    def load(cls, stored: Mapping[str, Any], recipe: Recipe) -> "Features":
        tables = [WordTable(**table) for table in stored["vocabularies"]]
        inputs = [kind.load(stored) for kind in input_kinds(recipe)]
        spellings = Spellings(stored["spellings"]) if recipe.fold_text else None
        return cls(recipe, tables, inputs, stored["channels"], stored["in_project"], spellings)


def table_keys(lookups: Iterable[str], recipe: Recipe) -> dict[str, list[str]]:
    """The keys of these lookups in a table of each kind."""
    senses = list(lookups)
    return {"word": [_word_key(sense, recipe) for sense in senses], "sense": senses}


def _word_key(lookup: str, recipe: Recipe) -> str:
    return lookup_key(lookup.rpartition("|")[0] if recipe.senses else lookup, recipe.numbers)
