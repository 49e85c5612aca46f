"""Everything that a network knows about tokens besides their spelling, and the arrays that carry it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import count, repeat
from typing import Any

import numpy as np

from corpora.document import Document
from model.inputs.channels import Channels, States
from model.inputs.gazetteer import Gazetteer
from model.inputs.mark_counts import MarkCounts, Tally
from model.inputs.name_table import Entries, NameTable
from model.inputs.spellings import Spellings
from model.inputs.tokenized import TokenizedText, read
from model.inputs.words import UNKNOWN, WordTable, lookup_key, pattern, spell
from model.network.layout import Indices
from model.recipes.recipe import Recipe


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
    name_tables: Mapping[str, NameTable] = field(default_factory=dict)
    spellings: Spellings | None = None

    def read(self, document: Document, language: str) -> TokenizedText:
        return read(document, self.recipe, language, self.spellings)

    def wanted_channels(self) -> list[str]:
        return self._channels.wanted()

    def states(
        self,
        tokenized: TokenizedText,
        *,
        own: Mapping[str, Tally] | None = None,
        in_project: bool | None = None,
    ) -> States:
        """(tokens, channels). A training document gives its `own` counts by label, and says its source."""
        return self._channels.states(
            tokenized, own=own, in_project=self.in_project if in_project is None else in_project
        )

    @cached_property
    def _channels(self) -> Channels:
        return Channels(self.channels, self.recipe, self.gazetteers, self.name_tables, self.mark_counts)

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
        if self.recipe.word_patterns:
            keys["pattern"] = [pattern(word) for word, _ in distinct]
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
            "name_tables": {label: table.dictionaries for label, table in self.name_tables.items()},
            "spellings": self.spellings.words if self.spellings else None,
        }

    def arrays(self) -> dict[str, Entries]:
        """What `to_json` leaves out."""
        return {
            f"{part}:{label}": entries
            for label, table in self.name_tables.items()
            for part, entries in (("names", table.names), ("words", table.words))
        }

    @classmethod
    def from_json(
        cls, stored: Mapping[str, Any], arrays: Mapping[str, Entries], recipe: Recipe
    ) -> "Features":
        return cls(
            recipe,
            [WordTable(**word_table) for word_table in stored["vocabularies"]],
            {label: Gazetteer(**gazetteer) for label, gazetteer in stored["gazetteers"].items()},
            {label: MarkCounts(**counts) for label, counts in stored["lexicons"].items()},
            stored["channels"],
            stored["in_project"],
            {
                label: NameTable(arrays[f"names:{label}"], arrays[f"words:{label}"], dictionaries)
                for label, dictionaries in stored.get("name_tables", {}).items()
            },
            Spellings(stored["spellings"]) if recipe.fold_text else None,
        )


def table_keys(lookups: Iterable[str], recipe: Recipe) -> dict[str, list[str]]:
    """The keys of these lookups in a table of each kind."""
    senses = list(lookups)
    words = [sense.rpartition("|")[0] for sense in senses] if recipe.senses else senses
    return {"word": [lookup_key(word, recipe.numbers) for word in words], "sense": senses}


def _plain(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}
