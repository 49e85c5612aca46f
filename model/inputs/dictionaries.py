"""The names in each label's dictionaries, as an input."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from corpora.text.matching import NameFinder
from corpora.text.term_keys import is_abbreviation, stem
from corpora.text.tokens import split_words
from corpora.vocabularies.dictionary import Dictionary
from model.inputs.channels import Input, Sheet
from model.inputs.name_table import NameTable, hash_words, variants, word_states
from model.recipes.recipe import Recipe

# So many concepts are always hashed, and not again in an update: such a vocabulary changes too little.
_LARGE_DICTIONARY = 20_000


@dataclass(frozen=True)
class Gazetteer:
    """Names as they are spelled."""

    names: Sequence[str]
    synonyms: Sequence[str]

    @classmethod
    def of(cls, dictionaries: Iterable[Dictionary]) -> "Gazetteer":
        concepts = [concept for dictionary in dictionaries for concept in dictionary.concepts]
        synonyms = {synonym for concept in concepts for synonym in concept.synonyms}
        return cls(sorted({concept.name for concept in concepts}), sorted(synonyms))

    @cached_property
    def finder(self) -> NameFinder[bool]:
        """Finds names as running text has them, and says whether each is an abbreviation."""
        spellings = dict.fromkeys(
            variant for name in (*self.names, *self.synonyms) for variant in variants(name)
        )
        return NameFinder(((name, is_abbreviation(name)) for name in spellings), fold=stem)

    @cached_property
    def word_states(self) -> dict[str, int]:
        return word_states(map(split_words, (*self.names, *self.synonyms)))


@dataclass(frozen=True)
class Dictionaries(Input):
    """A token's place in the longest name around it, and how its word occurs in names. A label is in one mapping."""

    gazetteers: Mapping[str, Gazetteer] = field(default_factory=dict)
    name_tables: Mapping[str, NameTable] = field(default_factory=dict)

    def channels(self, earlier: Sequence[str]) -> list[str]:
        labels = (*self.gazetteers, *self.name_tables)
        return [f"{kind}:{label}" for label in labels for kind in ("name", "name word")]

    def fill(self, sheet: Sheet) -> None:
        joined, found = sheet.joined, [np.zeros((0, 4), np.int64)]
        hashed = hash_words(joined.words if self.name_tables else ())
        for label, table in self.name_tables.items():
            sheet.by_word(f"name word:{label}", graded := table.word_states(hashed))
            starts, ends, kinds = table.find(hashed, graded, joined).T
            column = np.full_like(ends, sheet.columns[f"name:{label}"])
            found.append(np.array([starts, ends, column, 4 * (kinds - 1)]).T)
        sheet.mark(np.concatenate(found))
        for label, gazetteer in self.gazetteers.items():
            sheet.by_word(f"name word:{label}", [gazetteer.word_states.get(stem(w), 0) for w in joined.words])
            names = [
                (at + start, at + end, sheet.columns[f"name:{label}"], 4 * is_short)
                for (at, text), stems in zip(joined.placed(), joined.stems, strict=True)
                for start, end, is_short in gazetteer.finder.find_words(text.tokens.words, folded=stems)
            ]
            sheet.mark(names)

    def grown(self, recipe: Recipe, labels: Sequence[str], dictionaries: Sequence[Dictionary]) -> Self:
        """A dictionary may spell its label in any letter case."""
        gazetteers, tables = dict(self.gazetteers), dict(self.name_tables)
        for label in sorted(labels) if recipe.dictionary else ():
            members = [each for each in dictionaries if each.label.casefold() == label.casefold()]
            if old := tables.get(label):
                members = [
                    d for d in members if not ((d.name in old.dictionaries and _large([d])) or old.holds(d))
                ]
            can_hash = recipe.feature_size and label not in gazetteers
            if members and can_hash and (old or recipe.hash_names or _large(members)):
                tables[label] = old | NameTable.of(members) if old else NameTable.of(members)
            elif members:
                gazetteers[label] = Gazetteer.of(members)
        return type(self)(gazetteers, tables)

    def stored(self) -> dict[str, Any]:
        tables = self.name_tables.items()
        return {
            "gazetteers": {k: {"names": g.names, "synonyms": g.synonyms} for k, g in self.gazetteers.items()},
            "name_tables": {label: table.dictionaries for label, table in tables},
            "name_digests": {label: table.digests for label, table in tables},
            **{f"names:{label}": table.names for label, table in tables},
            **{f"words:{label}": table.words for label, table in tables},
        }

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        digests = stored.get("name_digests", {})
        tables = {
            label: NameTable(
                stored[f"names:{label}"], stored[f"words:{label}"], names, digests.get(label, ())
            )
            for label, names in stored.get("name_tables", {}).items()
        }
        return cls({label: Gazetteer(**names) for label, names in stored["gazetteers"].items()}, tables)


def _large(dictionaries: Iterable[Dictionary]) -> bool:
    return sum(len(dictionary.concepts) for dictionary in dictionaries) >= _LARGE_DICTIONARY
