"""Telling which of a config's choices says whether a paper is relevant."""

from collections.abc import Iterable
from dataclasses import dataclass

from corpora import Document
from corpora.formats.label_studio.controls import Control

_VERDICTS = {
    **dict.fromkeys(("relevant", "include", "included"), True),
    **dict.fromkeys(("not relevant", "irrelevant", "exclude", "excluded"), False),
}


@dataclass(frozen=True, slots=True)
class Screening:
    """The choice's name, and its two verdicts as they are stored. It may have other options, such as Unsure."""

    name: str
    relevant: str
    irrelevant: str

    def verdict(self, document: Document) -> bool | None:
        return {self.relevant: True, self.irrelevant: False}.get(str(document.answers.get(self.name)))


def screening_among(controls: Iterable[Control]) -> Screening | None:
    """The first choice on the document that offers both verdicts, or is named as one and offers Yes and No."""
    for control in (one for one in controls if not (one.per_mention or one.multiple)):
        meanings = dict(_VERDICTS)
        if (named := _VERDICTS.get(_plain(control.name))) is not None:
            meanings |= {"yes": named, "no": not named}
        stored = {meanings.get(_plain(words)): value for value, words in control.options}
        if True in stored and False in stored:
            return Screening(control.name, stored[True], stored[False])
    return None


def _plain(words: str) -> str:
    return " ".join(words.casefold().replace("_", " ").split())
