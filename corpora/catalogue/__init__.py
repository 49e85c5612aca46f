"""The catalogue of public corpora and dictionaries, read with the labels and splits that Curaloop uses."""

from corpora.catalogue.dictionaries import load_dictionaries, load_dictionary
from corpora.catalogue.documents import held_out_splits, load
from corpora.catalogue.entries import ENTRIES, PublicSource, find_entry

__all__ = [
    "ENTRIES",
    "PublicSource",
    "find_entry",
    "held_out_splits",
    "load",
    "load_dictionaries",
    "load_dictionary",
]
