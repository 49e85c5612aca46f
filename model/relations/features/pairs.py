"""Laying a batch of documents out in flat arrays: words, mentions, concepts, and the pairs worth judging."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from corpora.concepts import normalise
from corpora.document import Document, Span
from corpora.text.tokens import split_sentences, tokenize
from corpora.variants import told_apart

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
# Two labels, in alphabetical order.
Join = tuple[str, str]

# A mention is paired with so many of those after it, which keeps the time linear in an article's length.
_REACH = 60
_STEM = 6  # letters


@lru_cache(maxsize=100_000)
def code(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


@lru_cache(maxsize=100_000)
def word_code(word: str) -> int:
    return code("0" if word.isdigit() else word.lower()[:_STEM])


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """For runs of consecutive numbers: the run that each number belongs to, and the numbers."""
    runs = np.arange(len(counts)).repeat(counts)
    return runs, np.arange(len(runs)) + (starts - counts.cumsum() + counts)[runs]


@dataclass(frozen=True, slots=True)
class Words:
    """The tokens of some documents, one after another. Offsets count on from one text to the next."""

    codes: Ints
    starts: Ints
    ends: Ints
    sentences: Ints
    # For each document, and once more for the end of the last.
    first_characters: list[int]
    first_sentences: Ints

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Words":
        texts = [tokenize(document.text) for document in documents]
        sentences = [
            split_sentences(document.text, tokens, breaks=[passage.start for passage in document.passages])
            for document, tokens in zip(documents, texts, strict=True)
        ]
        offsets = np.cumsum([0, *(len(document.text) + 1 for document in documents)])
        shifts = offsets[:-1].repeat(list(map(len, texts)))
        lengths = np.fromiter(map(len, chain(*sentences)), np.int64)
        return cls(
            np.fromiter(map(word_code, chain(*(tokens.words for tokens in texts))), np.int64),
            np.fromiter(chain(*(tokens.starts for tokens in texts)), np.int64) + shifts,
            np.fromiter(chain(*(tokens.ends for tokens in texts)), np.int64) + shifts,
            np.arange(len(lengths)).repeat(lengths),
            offsets.tolist(),
            np.cumsum([0, *map(len, sentences)]),
        )


@dataclass(frozen=True, slots=True)
class MentionedConcept:
    document: int
    id: str
    label: str
    # The id as its first mention spells it, and that mention's words.
    spelling: str
    name: str
    mentions: list[Span]


class PairBatch:
    """The pairs of concepts whose labels are among `joins`. Spans of other labels are plain words.

    `heads` gives the model's label for a span's. A pair's `first` concept has the label that sorts first, or
    else is mentioned first. A mention pair is one mention of each, `earlier` and `later`.
    """

    def __init__(
        self,
        documents: Sequence[Document],
        words: Words,
        joins: Collection[Join],
        heads: Mapping[str, str],
    ) -> None:
        self.words = words
        self.labels = sorted({label for join in joins for label in join})
        self.concepts: list[MentionedConcept] = []
        self._read_mentions(documents, {own: head for own, head in heads.items() if head in self.labels})
        self.document_of = np.array([concept.document for concept in self.concepts], np.int64)
        self.label_of = np.array([self.labels.index(concept.label) for concept in self.concepts], np.int64)
        self.label_codes = np.array(list(map(code, self.labels)), np.int64)[self.label_of]
        self._mask_mentions()
        self._pair(joins)

    def __len__(self) -> int:
        return len(self.first)

    def _read_mentions(self, documents: Sequence[Document], heads: Mapping[str, str]) -> None:
        """A span with several ids is one mention of each, and a span with no token is none."""
        rows = []
        for number, document in enumerate(documents):
            known: dict[str, int] = {}
            offset = self.words.first_characters[number]
            for span in sorted(told_apart(document).spans, key=lambda span: span.start):
                name = document.text[span.start : span.end].lower()
                if span.label not in heads or not (name[:1].isalnum() or tokenize(name)):
                    continue
                for spelling in span.concepts:
                    if (id := normalise(spelling, span.label)) not in known:
                        known[id] = len(self.concepts)
                        self.concepts.append(
                            MentionedConcept(number, id, heads[span.label], spelling, name, [])
                        )
                    self.concepts[known[id]].mentions.append(span)
                    rows.append((known[id], offset + span.start, offset + span.end, len(span.concepts)))
        concepts, starts, ends, ids = np.array(rows, np.int64).reshape(-1, 4).T
        self.starts, self.ends = (
            self.words.ends.searchsorted(starts, "right"),
            self.words.starts.searchsorted(ends),
        )
        self.concept_of, self.id_counts = concepts, ids
        self.sentence_of = self.words.sentences[self.starts]

    def _mask_mentions(self) -> None:
        """`masked` has the words with each mention as one token, its label, which stands at its `place`."""
        masked, kept = self.words.codes.copy(), np.ones(len(self.words.codes), bool)
        kept[spread(self.starts, self.ends - self.starts)[1]] = False
        kept[self.starts] = True
        masked[self.starts] = self.label_codes[self.concept_of]
        self.masked, self.masked_sentences = masked[kept], self.words.sentences[kept]
        self.place = (kept.cumsum() - 1)[self.starts]

    def _pair(self, joins: Collection[Join]) -> None:
        mentions, documents = np.arange(len(self.concept_of)), self.document_of[self.concept_of]
        following = np.minimum(documents.searchsorted(documents, "right") - mentions - 1, _REACH)
        earlier, later = spread(mentions + 1, following)
        one, other = self.concept_of[earlier], self.concept_of[later]
        rank = self.label_of * len(self.concepts) + np.arange(len(self.concepts))
        forward = rank[one] < rank[other]
        first, second = np.where(forward, one, other), np.where(forward, other, one)
        joined = np.array([[(a, b) in joins for b in self.labels] for a in self.labels], bool)
        wanted = np.flatnonzero(joined[self.label_of[first], self.label_of[second]] & (one != other))
        keys = (first * len(self.concepts) + second)[wanted]
        earlier, later = earlier[wanted], later[wanted]
        apart = self.sentence_of[later] - self.sentence_of[earlier]
        gap = self.place[later] - self.place[earlier]
        # Each pair's mention pairs lie together, with its nearest first.
        order = np.argsort(
            (keys << 16) + (np.minimum(apart, 63) << 10) + np.minimum(gap, 1023), kind="stable"
        )
        self.earlier, self.later, self.apart, self.gap = (a[order] for a in (earlier, later, apart, gap))
        self.forward: Flags = forward[wanted][order]
        is_new = np.diff(keys[order], prepend=-1) > 0
        self.nearest, self.pair_of = np.flatnonzero(is_new), is_new.cumsum() - 1
        self.first, self.second = np.divmod(keys[order][self.nearest], max(1, len(self.concepts)))
