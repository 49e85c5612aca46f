"""The short forms that a text defines, as terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from corpora.text.term_keys import term_key
from model.rules.abbreviations import find_abbreviations


@dataclass(frozen=True, slots=True)
class LongForm:
    start: int
    end: int
    key: str


@lru_cache(32)  # Several steps ask about one text in turn.
def definitions(text: str) -> Mapping[str, LongForm]:
    """The long form of each short form that the text defines, by the short form's key."""
    found = {}
    for defined in find_abbreviations(text):
        short, long = term_key(defined.short), term_key(text[defined.long_start : defined.long_end])
        if short and long:
            found[short] = LongForm(defined.long_start, defined.long_end, long)
    return found
