"""Altered copies of training documents, which show a network text and names that the corpora lack."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from corpora.document import Document, Span
from corpora.text.term_keys import is_abbreviation
from corpora.vocabularies.dictionary import Dictionary
from model.inputs.spellings import Spellings
from model.spans.training.sources import Example, SourcedDocument

_IN_CAPITALS = 0.15  # The share of the copies in capitals. The others have names swapped.
_SWAPPED = 0.6  # The share of a document's names that are swapped.
_MADE_SYMBOLS = 0.1  # A symbol is swapped for a symbol, and so is this share of the other names.
_LONGEST_NAME = 32
_PLAIN_WORD = re.compile(r"\b[a-z]{5,}\b")
_WORD_BEFORE = re.compile(r"(?<= )([a-z]{5,}) \Z")


class Noise:
    """Swaps the names that a label's dictionaries list for others of theirs, so that the network learns to trust
    a listed name that it has never seen. It also swaps the word before a mention for an unseen word of the
    dictionaries with the same ending, so that the network learns that such a word alone is no name.
    """

    def __init__(self, dictionaries: Sequence[Dictionary], spellings: Spellings, seed: int) -> None:
        self._spellings = spellings
        self._random = random.Random(seed)
        self._listed: dict[str, set[str]] = defaultdict(set)
        self._names: dict[tuple[str, bool], list[str]] = defaultdict(list)  # By label, and whether symbols.
        self._strangers: dict[tuple[str, str], list[str]] = defaultdict(list)  # By label and ending.
        for dictionary in dictionaries:
            for concept in dictionary.concepts:
                self._listed[dictionary.label.casefold()].update(
                    map(str.lower, (concept.name, *concept.synonyms))
                )
        for dictionary in dictionaries:
            label = dictionary.label.casefold()
            others = [listed for other, listed in self._listed.items() if other != label]
            for concept in dictionary.concepts:
                numbered = (name for name in concept.synonyms if is_abbreviation(name) and not name.isalpha())
                for name in filter(_reads_as_prose, (concept.name, *numbered)):
                    if not any(name.lower() in listed for listed in others):
                        self._names[label, is_abbreviation(name)].append(name)
        for label, listed in self._listed.items():
            for word in sorted(set(_PLAIN_WORD.findall(" ".join(listed))).difference(*self._listed.values())):
                if word not in spellings:
                    self._strangers[label, word[-2:]].append(word)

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
            key = mention.lower()
            if key not in chosen and key in self._listed[label] and key not in defined:
                chosen[key] = self._name(label, mention) if self._random.random() < _SWAPPED else ""
            before = _WORD_BEFORE.search(text, max(0, span.start - _LONGEST_NAME), span.start)
            start = before.start() if before else span.start
            if sum(map(replace(span, start=start).overlaps, document.spans)) > 1:
                continue
            strangers = self._strangers[label, before[1][-2:]] if before else []
            if strangers and self._random.random() < _SWAPPED:
                edits.append((start, span.start - 1, self._random.choice(strangers)))
            if name := chosen.get(key):
                edits.append(
                    (span.start, span.end, name[0].upper() + name[1:] if mention.istitle() else name)
                )
        return edited(document, edits)

    def _name(self, label: str, mention: str) -> str:
        """Another name, or "". Dictionaries capitalise names as headings, where running text does not."""
        is_symbol = is_abbreviation(mention) or self._random.random() < _MADE_SYMBOLS
        words = self._random.choice(self._names[label, is_symbol] or [""]).split()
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
