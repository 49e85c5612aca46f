"""Sentences and parts of speech from spaCy, which turn a word into a sense: `word|POS`."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from corpora.errors import UserError
from model.extras import import_extra

PIPELINES = {"en": "en_core_web_sm", "es": "es_core_news_md"}
_UNKNOWN = "X"
# spaCy's parser needs about 1 GB for 100,000 characters, so longer lines are cut, at a full stop if possible.
_PIECE = re.compile(r"[^\n]{1,20000}(?![^\n])|[^\n]{1,20000}\.\s|[^\n]{1,20000}\s|[^\n]{1,20000}")


@dataclass(frozen=True, slots=True)
class Analysis:
    """A text's sentences, and the universal part of speech of the spaCy token at each of `starts`."""

    sentences: tuple[tuple[int, int], ...]
    starts: tuple[int, ...]
    tags: tuple[str, ...]

    def sense(self, word: str, start: int) -> str:
        """The key of the word at this offset. It takes the tag of the spaCy token in which it starts."""
        index = bisect_right(self.starts, start) - 1
        return f"{word.lower()}|{self.tags[index] if index >= 0 else _UNKNOWN}"


def normalise_sense(key: str) -> str:
    """A published sense key as `Analysis.sense` would spell it: `Pain|NOUN` becomes `pain|NOUN`."""
    word, _, tag = key.rpartition("|")
    # The 2015 Reddit vectors predate the universal tag set's second version.
    return f"{word.lower()}|{'CCONJ' if tag == 'CONJ' else tag}"


def analyse(text: str, *, language: str) -> Analysis:
    """Split and tag a text. A line end always ends a sentence."""
    pipeline = load_pipeline(language)
    pieces = list(_PIECE.finditer(text))
    sentences: list[tuple[int, int]] = []
    starts: list[int] = []
    tags: list[str] = []
    for piece, parsed in zip(
        pieces, pipeline.pipe((piece[0] for piece in pieces), batch_size=16), strict=True
    ):
        offset = piece.start()
        for tokens in _sentences(parsed):
            sentences.append((offset + tokens[0].idx, offset + tokens[-1].idx + len(tokens[-1])))
            starts.extend(offset + token.idx for token in tokens)
            tags.extend(token.pos_ or _UNKNOWN for token in tokens)
    return Analysis(tuple(sentences), tuple(starts), tuple(tags))


@cache
def load_pipeline(language: str) -> Any:
    """The language's spaCy pipeline, or a UserError that says how to install it."""
    if language not in PIPELINES:
        raise UserError(f"Parts of speech are available for {' and '.join(PIPELINES)}, not for {language!r}.")
    spacy = import_extra("spacy", extra="senses", purpose="Tagging parts of speech")
    name = PIPELINES[language]
    try:
        return spacy.load(name, exclude=["ner", "lemmatizer"])
    except OSError as error:
        raise UserError(
            f"The spaCy pipeline {name} is not installed. Run: python -m spacy download {name} "
            f"(conda-forge has it as spacy-model-{name})"
        ) from error


def _sentences(parsed: Any) -> Iterator[list[Any]]:
    for sentence in parsed.sents:
        if tokens := [token for token in sentence if not token.is_space]:
            yield tokens
