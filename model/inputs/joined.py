"""Tokenized texts end to end as arrays, so that what depends on a word alone is worked out once."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, count

import numpy as np

from corpora.text.term_keys import stem
from model.inputs.layout import Indices
from model.inputs.tokenized import TokenizedText


class JoinedTexts:
    """Token n is `words[numbers[n]]`, and text t has the tokens from `edges[t]` up to `edges[t + 1]`."""

    def __init__(self, texts: Sequence[TokenizedText]) -> None:
        self.texts = texts
        self.edges: Indices = np.array([0, *(len(text.tokens.words) for text in texts)]).cumsum()
        self.size = int(self.edges[-1])
        numbering: defaultdict[str, int] = defaultdict(count().__next__)
        tokens = chain.from_iterable(text.tokens.words for text in texts)
        self.numbers: Indices = np.fromiter(map(numbering.__getitem__, tokens), np.int64, self.size)
        self.words = list(numbering)

    def placed(self) -> list[tuple[int, TokenizedText]]:
        """Each text after the number of its first token."""
        return list(zip(self.edges.tolist(), self.texts, strict=False))

    def owners(self, tokens: Indices) -> Indices:
        """The number of each token's text."""
        return self.edges.searchsorted(tokens, side="right") - 1

    @cached_property
    def stems(self) -> list[list[str]]:
        """Those of each text's tokens."""
        stems = np.array(list(map(stem, self.words)), object)[self.numbers]
        return [stems[at : at + len(text.tokens.words)].tolist() for at, text in self.placed()]

    @cached_property
    def long_forms(self) -> Indices:
        """(short forms, 2): the extent of each one's long form."""
        forms = [(at, form.long) for at, text in self.placed() for form in text.short_forms]
        return np.array([(at + start, at + end) for at, (start, end) in forms], np.int64).reshape(-1, 2)

    @cached_property
    def uses(self) -> Indices:
        """(uses, 3): the extent of each use of a short form, and its row in `long_forms`, by which it is ordered."""
        forms = [(at, form.uses) for at, text in self.placed() for form in text.short_forms]
        uses = [(at + start, at + end, row) for row, (at, own) in enumerate(forms) for start, end in own]
        return np.array(uses, np.int64).reshape(-1, 3)
