"""Reading a batch of documents once for all families: its words, and the mentions of its entities."""

import zlib
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from corpora.assertions import ASSERTION
from corpora.document import Document
from corpora.entities import entity_key
from corpora.text.tokens import tokens_and_sentences
from corpora.variants import told_apart
from model.relations.features.roles import Role, role_of
from model.rules.scopes import Kind, Scopes, find_scopes

Ints = NDArray[np.int64]

_STEM = 6  # letters
# Hardly any abstract has more tokens. A longer text is judged in stretches.
_LONGEST_ABSTRACT = 750

# The values of a mention's attribute `assertion`. One that has none gets 0.
Assertion = IntEnum("Assertion", "Present Possible Family Absent")


@lru_cache(maxsize=100_000)
def code(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


def word_code(word: str) -> int:
    return code("0" if word.isdigit() else word.lower()[:_STEM])


@lru_cache(maxsize=100_000)
def _code_and_role(word: str) -> int:
    return word_code(word) << 8 | role_of(word)


@dataclass(frozen=True, slots=True)
class Words:
    """The tokens of some documents, one after another. Offsets count on from one text to the next.

    A *stretch* is a whole document or, of a long one, a run of sentences on one topic.
    """

    codes: Ints
    roles: Ints
    kinds: Ints  # The bits of each `Kind` of cue whose scope it lies in.
    starts: Ints
    ends: Ints
    sentences: Ints
    first_characters: list[int]  # For each document.
    documents: Ints  # For each stretch.
    first_sentences: Ints  # For each stretch, and once more for the end of the last.

    @classmethod
    def of(cls, documents: Sequence[Document], language: str = "en") -> "Words":
        texts = [_scopes(document, language) for document in documents]
        offsets = np.cumsum([0, *(len(document.text) + 1 for document in documents)])
        sizes = [len(text.tokens) for text in texts]
        shifts, firsts, size = offsets[:-1].repeat(sizes), np.cumsum([0, *sizes]).tolist(), sum(sizes)
        words = chain.from_iterable(text.tokens.words for text in texts)
        codes, roles = np.divmod(np.fromiter(map(_code_and_role, words), np.int64, size), 256)
        for first, text in zip(firsts, texts, strict=False):
            for scope in text.scopes:
                if scope.kind is Kind.NEGATED and roles[first + scope.cue.start] != Role.LOSS:
                    roles[first + scope.cue.start] = Role.NOT
        lengths = np.fromiter(map(len, chain.from_iterable(text.sentences for text in texts)), np.int64)
        stretches = [
            _stretches(document, text, codes[first:end], roles[first:end])
            for document, text, first, end in zip(documents, texts, firsts, firsts[1:], strict=False)
        ]
        return cls(
            codes,
            roles,
            np.frombuffer(b"".join(text.kinds for text in texts), np.uint8).astype(np.int64),
            np.fromiter(chain.from_iterable(text.tokens.starts for text in texts), np.int64, size) + shifts,
            np.fromiter(chain.from_iterable(text.tokens.ends for text in texts), np.int64, size) + shifts,
            np.arange(len(lengths)).repeat(lengths),
            offsets.tolist(),
            np.arange(len(documents)).repeat(list(map(len, stretches))),
            np.cumsum([0, *chain.from_iterable(stretches)]),
        )


def _scopes(document: Document, language: str) -> Scopes:
    """Only the sentences that have a mention are searched."""
    tokens, sentences = tokens_and_sentences(document.text, (passage.start for passage in document.passages))
    names = [(span.start, span.end) for span in document.spans]
    starts = [tokens.starts[sentence.start] for sentence in sentences]
    named = [sentences[at - 1] for at in sorted({bisect(starts, start) for start, _ in names} - {0})]
    found = find_scopes(document.text, language, names=names, tokens=tokens, sentences=named)
    return replace(found, sentences=sentences)


def _assertion(attributes: Mapping[str, object]) -> int:
    """In any letter case. Of several answers, the least real counts."""
    given = [value for name, value in attributes.items() if name.casefold() == ASSERTION]
    answers = {
        str(a).strip().capitalize()
        for own in given
        for a in (own if isinstance(own, list | tuple) else [own])
    }
    return max((own for own in Assertion if own.name in answers), default=0)


def _stretches(document: Document, text: Scopes, codes: Ints, roles: Ints) -> list[int]:
    """How many sentences each has."""
    if len(codes) <= _LONGEST_ABSTRACT:
        return [len(text.sentences)]
    from model.relations.features.stretches import cut

    starts, ends = text.tokens.starts, text.tokens.ends
    passages = {passage.start for passage in document.passages}
    bounds = [sentence.start for sentence in text.sentences]
    opens = [starts[at] in passages or "\n" in document.text[ends[at - 1] : starts[at]] for at in bounds]
    # Only words of content tell of a topic.
    numbers = np.where(roles == Role.OTHER, np.unique(codes, return_inverse=True)[1], -1)
    lengths: list[int] = cut(numbers, np.array([*bounds, len(codes)]), np.array(opens)).tolist()
    return lengths


@dataclass(frozen=True, slots=True)
class MentionedConcept:
    """An entity in one stretch of a document. `id` is its key."""

    document: int
    id: str
    label: str
    # The id or term as its first mention spells it, and that mention's words.
    spelling: str
    name: str


@dataclass(frozen=True, slots=True)
class Mentions:
    """In the order of the text. A span with several ids is one mention of each, and one with no token is none."""

    concepts: list[MentionedConcept]
    stretches: Ints  # For each concept.
    sureness: NDArray[np.float32]  # For each concept: the probability that its surest mention is right.
    concept_of: Ints
    starts: Ints  # In tokens.
    ends: Ints
    id_counts: Ints
    assertions: Ints

    @classmethod
    def of(cls, documents: Sequence[Document], words: Words, heads: Mapping[str, str]) -> "Mentions":
        """`heads` gives the model's label for that of each span that is to be read."""
        concepts: list[MentionedConcept] = []
        known: dict[tuple[int, str, str], int] = {}
        spans = [
            (number, span)
            for number, document in enumerate(documents)
            for span in sorted(told_apart(document).spans, key=lambda span: span.start)
            if span.label in heads
        ]
        offsets = [(words.first_characters[n] + s.start, words.first_characters[n] + s.end) for n, s in spans]
        starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
        starts, ends = words.ends.searchsorted(starts, "right"), words.starts.searchsorted(ends)
        kept = np.flatnonzero(starts < ends)
        stretches = words.first_sentences.searchsorted(words.sentences[starts[kept]], "right") - 1
        rows, scores = [], []
        for row, stretch in zip(kept.tolist(), stretches.tolist(), strict=True):
            number, span = spans[row]
            name, label = documents[number].text[span.start : span.end], heads[span.label]
            said = _assertion(span.attributes) if span.attributes else 0
            linked = (
                span.candidates[0].score
                if span.candidates and span.concepts == (span.candidates[0].id,)
                else 1
            )
            for spelling in span.concepts or (f"“{name}”",):
                key = stretch, entity_key(spelling, span.label), label
                if key not in known:
                    known[key] = len(concepts)
                    concepts.append(MentionedConcept(number, key[1], label, spelling, name.lower()))
                rows.append((known[key], row, len(span.concepts), said))
                scores.append(1 if span.score is None else span.score * (1 if linked is None else linked))
        owners, places, id_counts, assertions = np.array(rows, np.int64).reshape(-1, 4).T
        sureness = np.zeros(len(concepts), np.float32)
        np.maximum.at(sureness, owners, np.clip(np.array(scores, np.float32), 0, 1))
        homes = np.array([stretch for stretch, _, _ in known], np.int64)
        return cls(concepts, homes, sureness, owners, starts[places], ends[places], id_counts, assertions)
