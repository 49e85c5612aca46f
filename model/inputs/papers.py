"""The dictionary paper's four bits, which go into the BiLSTM as they are."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

from corpora.errors import UserError
from corpora.text.matching import NameFinder
from corpora.text.term_keys import is_abbreviation
from corpora.vocabularies.dictionary import Dictionary
from model.inputs.channels import Sheet
from model.inputs.dictionaries import Dictionaries
from model.recipes.recipe import Recipe

WHOLE_NAME, PART_OF_NAME, ABBREVIATION, SYNONYM = range(4)


class DictionaryBits(Dictionaries):
    def channels(self, earlier: Sequence[str]) -> list[str]:
        return [f"bit {bit}:{label}" for label in self.gazetteers for bit in range(4)]

    def fill(self, sheet: Sheet) -> None:
        for label, finder in self._finders.items():
            for at, text in sheet.joined.placed():
                for start, end, kind in finder.find_words(text.tokens.words):
                    for bit in {kind} if end - start == 1 else {kind, PART_OF_NAME} - {WHOLE_NAME}:
                        sheet.states[at + start : at + end, sheet.columns[f"bit {bit}:{label}"]] = 1

    def grown(self, recipe: Recipe, labels: Sequence[str], dictionaries: Sequence[Dictionary]) -> Self:
        """An update adds no bits, since the size of the BiLSTM's input is fixed."""
        grown = super().grown(recipe, list(self.gazetteers) or labels, dictionaries)
        if recipe.dictionary and not grown.gazetteers:
            raise UserError(
                f"The recipe {recipe.name} needs a dictionary for its label. Get one with `curaloop fetch medic` or "
                "`curaloop dictionary import`, or do without: --set dictionary=false."
            )
        return grown

    @cached_property
    def _finders(self) -> dict[str, NameFinder[int]]:
        return {
            label: NameFinder(
                (name, ABBREVIATION if is_abbreviation(name) else kind)
                for kind, names in ((WHOLE_NAME, own.names), (SYNONYM, own.synonyms))
                for name in names
            )
            for label, own in self.gazetteers.items()
        }
