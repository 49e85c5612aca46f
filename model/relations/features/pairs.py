"""Laying one family's view of a batch out in flat arrays: its mentions, concepts, and the pairs worth judging."""

from collections.abc import Collection
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from model.relations.features.roles import Role
from model.relations.features.words import Mentions, Words, code

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
# Two labels, in alphabetical order.
Join = tuple[str, str]

# A mention is paired with so many of those after it.
_REACH = 60
_AROUND = 3  # words


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """For runs of consecutive numbers: the run that each number belongs to, and the numbers."""
    runs = np.arange(len(counts)).repeat(counts)
    return runs, np.arange(len(runs)) + (starts - counts.cumsum() + counts)[runs]


class PairBatch:
    """The pairs of concepts, within a stretch, whose labels are among `joins`. Spans of other labels are plain words.

    A pair's `first` concept has the label that sorts first, or else is mentioned first. A mention pair is one
    mention of each, `earlier` and `later`.
    """

    def __init__(self, words: Words, mentions: Mentions, joins: Collection[Join]) -> None:
        self.words, self.labels = words, sorted({label for join in joins for label in join})
        numbers = {label: number for number, label in enumerate(self.labels)}
        labels = np.array([numbers.get(concept.label, -1) for concept in mentions.concepts], np.int64)
        is_read = labels >= 0
        self.concepts = list(compress(mentions.concepts, is_read.tolist()))
        self.label_of, self.stretch_of = labels[is_read], mentions.stretches[is_read]
        self.document_of, self.sureness = words.documents[self.stretch_of], mentions.sureness[is_read]
        self.label_codes = np.array(list(map(code, self.labels)), np.int64)[self.label_of]
        own = np.flatnonzero(is_read[mentions.concept_of])
        self.concept_of = (is_read.cumsum() - 1)[mentions.concept_of[own]]
        self.starts, self.ends = mentions.starts[own], mentions.ends[own]
        self.id_counts, self.assertions = mentions.id_counts[own], mentions.assertions[own]
        self.sentence_of = words.sentences[self.starts]
        self._mask_mentions()
        self._pair(joins)

    def __len__(self) -> int:
        return len(self.first)

    def _mask_mentions(self) -> None:
        """`masked` has the words with each mention as one token, its label, which stands at its `place`."""
        masked, kept = self.words.codes.copy(), np.ones(len(self.words.codes), bool)
        kept[spread(self.starts, self.ends - self.starts)[1]] = False
        kept[self.starts] = True
        masked[self.starts] = self.label_codes[self.concept_of]
        self.masked, self.masked_sentences = masked[kept], self.words.sentences[kept]
        self.place = (kept.cumsum() - 1)[self.starts]
        self.masked_roles, self.masked_kinds = self.words.roles[kept], self.words.kinds[kept]
        self.masked_roles[self.place] = Role.MENTION

    @cached_property
    def beside(self) -> dict[int, Ints]:
        """For -1 and 1, (distances, mentions): the words before or after each mention, or 0 outside its sentence."""
        words, sentences = (
            np.pad(self.masked, _AROUND),
            np.pad(self.masked_sentences, _AROUND, constant_values=-1),
        )
        places = {step: self.place + _AROUND + step * np.arange(1, _AROUND + 1)[:, None] for step in (-1, 1)}
        return {step: words[there] * (sentences[there] == self.sentence_of) for step, there in places.items()}

    def _pair(self, joins: Collection[Join]) -> None:
        mentions, stretches = np.arange(len(self.concept_of)), self.stretch_of[self.concept_of]
        following = np.minimum(stretches.searchsorted(stretches, "right") - mentions - 1, _REACH)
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
