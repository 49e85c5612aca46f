"""Altered copies of training documents, which show a network text and names that the corpora lack."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from corpora.document import Document, Span
from corpora.text.terms import is_abbreviation
from corpora.vocabularies.dictionary import Dictionary
from model.inputs.spellings import Spellings
from model.training.sources import Example, SourcedDocument

_IN_CAPITALS = 0.15  # The share of the copies in capitals. The others have names swapped.
_SWAPPED = 0.6  # The share of a document's names that are swapped.
_LONGEST_NAME = 32


class Noise:
    """A name that a label's dictionaries list is swapped for another of theirs, so that the network learns to
    trust a listed name that it has never seen. Symbols are swapped for symbols, and words for words.
    """

    def __init__(self, dictionaries: Sequence[Dictionary], spellings: Spellings, seed: int) -> None:
        self._spellings = spellings
        self._random = random.Random(seed)
        self._listed: dict[str, set[str]] = {}
        self._choices: dict[tuple[str, bool], list[str]] = {}
        for dictionary in dictionaries:
            label = dictionary.label.casefold()
            listed = self._listed.setdefault(label, set())
            for concept in dictionary.concepts:
                listed.update(map(str.lower, (concept.name, *concept.synonyms)))
                if _reads_as_prose(concept.name):
                    self._choices.setdefault((label, is_abbreviation(concept.name)), []).append(concept.name)
        for (label, _), names in self._choices.items():
            others = [listed for other, listed in self._listed.items() if other != label]
            names[:] = [name for name in names if not any(name.lower() in listed for listed in others)]

    def copies(self, examples: Sequence[Example], share: float) -> Iterator[SourcedDocument]:
        """Copies of at most this share of the corpora's documents. Each keeps the hash of its original."""
        for example in examples:
            if not example.is_correction and self._random.random() < share:
                document = example.sourced.document
                copy = in_capitals(document) if self._random.random() < _IN_CAPITALS else self._swap(example)
                if copy.text != document.text:
                    yield replace(example.sourced, document=copy)

    def _swap(self, example: Example) -> Document:
        document = example.sourced.document
        text = document.text
        # A short form must go on matching its long form.
        defined = {
            name.lower()
            for found in example.tokenized.abbreviations
            for name in (found.short, text[found.long_start : found.long_end])
        }
        chosen: dict[str, str] = {}
        edits = []
        for span in document.spans:
            mention, label = text[span.start : span.end], span.label.casefold()
            key, choices = mention.lower(), self._choices.get((label, is_abbreviation(mention)))
            if choices and key in self._listed[label] and key not in defined:
                if key not in chosen:
                    chosen[key] = self._name(choices) if self._random.random() < _SWAPPED else ""
                if (name := chosen[key]) and sum(map(span.overlaps, document.spans)) == 1:
                    edits.append(
                        (span.start, span.end, name[0].upper() + name[1:] if mention.istitle() else name)
                    )
        return edited(document, edits)

    def _name(self, choices: Sequence[str]) -> str:
        """Dictionaries capitalise names as headings, where running text does not."""
        words = self._random.choice(choices).split()
        return " ".join(self._spellings.usual(word) if word.istitle() else word for word in words)


def _reads_as_prose(name: str) -> bool:
    return 1 < len(name) <= _LONGEST_NAME and name[0].isalpha() and not set(name) & set(",()")


def in_capitals(document: Document) -> Document:
    """A letter whose capital is two letters stays, so that offsets do."""
    capitals = (upper if len(upper := letter.upper()) == 1 else letter for letter in document.text)
    return replace(document, text="".join(capitals))


def edited(document: Document, edits: Sequence[tuple[int, int, str]]) -> Document:
    """The document with stretches, which do not overlap, replaced. Spans and passages move with their words."""
    letters = list(document.text)
    for start, end, new in edits:
        letters[start:end] = [new, *[""] * (end - start - 1)]
    moved = [0, *accumulate(map(len, letters))]
    return replace(
        document,
        text="".join(letters),
        spans=tuple(Span(moved[s.start], moved[s.end], s.label) for s in document.spans),
        passages=tuple(replace(p, start=moved[p.start], end=moved[p.end]) for p in document.passages),
    )
