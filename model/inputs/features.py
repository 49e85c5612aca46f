"""Everything that a network knows about tokens besides their spelling, and the arrays that carry it."""

import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from corpora.document import Document
from model.inputs.channels import Channels
from model.inputs.gazetteer import Gazetteer
from model.inputs.joined import JoinedTexts
from model.inputs.mark_counts import MarkCounts, Tally
from model.inputs.marks import States
from model.inputs.name_table import Entries, NameTable
from model.inputs.spellings import Spellings
from model.inputs.tokenized import TokenizedText, read
from model.inputs.words import CACHED_WORDS, UNKNOWN, WordTable, lookup_key, pattern, spell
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
        joined: JoinedTexts,
        *,
        own: Sequence[Mapping[str, Tally]] | None = None,
        in_project: Sequence[bool] | None = None,
    ) -> States:
        """(tokens, channels). Training documents each give their `own` counts by label, and say their source."""
        if in_project is None:
            in_project = [self.in_project] * len(joined.texts)
        return self._channels.states(joined, own=own, in_project=in_project)

    @cached_property
    def _channels(self) -> Channels:
        return Channels(self.channels, self.recipe, self.gazetteers, self.name_tables, self.mark_counts)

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

    def to_json(self) -> dict[str, Any]:
        return {
            "vocabularies": list(map(_plain, self.tables)),
            "gazetteers": {label: _plain(gazetteer) for label, gazetteer in self.gazetteers.items()},
            "lexicons": {label: _plain(counts) for label, counts in self.mark_counts.items()},
            "channels": self.channels,
            "in_project": self.in_project,
            "name_tables": {label: table.dictionaries for label, table in self.name_tables.items()},
            "name_digests": {label: table.digests for label, table in self.name_tables.items()},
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
        digests = stored.get("name_digests", {})
        return cls(
            recipe,
            [WordTable(**word_table) for word_table in stored["vocabularies"]],
            {label: Gazetteer(**gazetteer) for label, gazetteer in stored["gazetteers"].items()},
            {label: MarkCounts(**counts) for label, counts in stored["lexicons"].items()},
            stored["channels"],
            stored["in_project"],
            {
                label: NameTable(
                    arrays[f"names:{label}"], arrays[f"words:{label}"], dictionaries, digests.get(label, ())
                )
                for label, dictionaries in stored.get("name_tables", {}).items()
            },
            Spellings(stored["spellings"]) if recipe.fold_text else None,
        )


def table_keys(lookups: Iterable[str], recipe: Recipe) -> dict[str, list[str]]:
    """The keys of these lookups in a table of each kind."""
    senses = list(lookups)
    return {"word": [_word_key(sense, recipe) for sense in senses], "sense": senses}


def _word_key(lookup: str, recipe: Recipe) -> str:
    return lookup_key(lookup.rpartition("|")[0] if recipe.senses else lookup, recipe.numbers)


def _plain(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}
