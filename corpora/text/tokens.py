"""Tokens and sentences that keep their offsets. Time is linear in the length of any text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

# Stored with a model, whose vocabularies are only right for the tokens it was trained on.
VERSION = 1
LONGEST_SENTENCE = 160
_LONGEST_KEPT = 4000  # characters

# Chinese and Japanese put no space between words, so each of their characters is a token.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W_{_UNSPACED}]"
_ACCENTS = "\u0300-\u036f"
_INVISIBLE = "\u200b\ufeff"
_TOKEN = re.compile(rf"({_LETTER}+(?:[{_ACCENTS}]+{_LETTER}*)*|[^\s{_INVISIBLE}])")
_ASCII_TOKEN = re.compile(r"([A-Za-z0-9]+|[^\t-\r\x1c- ])")  # The same for ASCII text, and quicker.

_STOP = re.compile(r"[.!?][\"'”’)\]]{0,3}(?=\s)|[。！？\n\r\u2028\u2029]")
_LINE_END = re.compile(r"\r\n|[\n\r\u2028\u2029]")
_NO_STOP_AFTER = frozenset({"al", "approx", "ca", "cf", "Dr", "Dra", "Fig", "fig", "No", "Sr", "St", "vs"})


@dataclass(frozen=True, slots=True)
class Tokens:
    """The tokens of one text: `words[i]` is `text[starts[i]:ends[i]]`."""

    words: list[str]
    starts: list[int]
    ends: list[int]

    def __len__(self) -> int:
        return len(self.words)

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The first token that these characters touch and the one after the last; equal if there is none."""
        first = bisect_right(self.ends, start)
        return first, max(first, bisect_left(self.starts, end))


def tokenize(text: str) -> Tokens:
    """Split a text into runs of letters and digits, and single other characters."""
    pieces = (_ASCII_TOKEN if text.isascii() else _TOKEN).split(text)  # gap, word, gap, ..., word, gap
    offsets = list(accumulate(map(len, pieces)))
    return Tokens(pieces[1::2], offsets[:-1:2], offsets[1::2])


def split_words(text: str) -> list[str]:
    """The words of `tokenize`, without their offsets."""
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)


def split_sentences(text: str, tokens: Tokens, *, breaks: Iterable[int] = ()) -> list[range]:
    """Share all tokens out into sentences, as ranges of token numbers of at most `LONGEST_SENTENCE`.

    A sentence also starts at each character offset in `breaks`, such as the start of a passage.
    """
    offsets = list(breaks)
    seen = 0
    for stop in _STOP.finditer(text):
        following = bisect_left(tokens.starts, stop.end())
        if seen < following < len(tokens):
            seen = following
            if _starts_sentence(text, tokens, following):
                offsets.append(tokens.starts[following])
    return cut_sentences(tokens, offsets)


def tokens_and_sentences(text: str, breaks: Iterable[int] = ()) -> tuple[Tokens, list[range]]:
    """Those of a short text are kept a while, since each part of a model asks for them. Change neither."""
    return (_recent if len(text) <= _LONGEST_KEPT else _recent.__wrapped__)(text, tuple(breaks))


@lru_cache(maxsize=192)
def _recent(text: str, breaks: tuple[int, ...]) -> tuple[Tokens, list[range]]:
    tokens = tokenize(text)
    return tokens, split_sentences(text, tokens, breaks=breaks)


def cut_sentences(tokens: Tokens, breaks: Iterable[int]) -> list[range]:
    """Like `split_sentences`, where the offsets at which sentences start are already known."""
    sentences = []
    start = 0
    for end in sorted({bisect_left(tokens.starts, offset) for offset in breaks} | {len(tokens)}):
        while start < end:
            cut = end if end - start <= LONGEST_SENTENCE else _pause(tokens, start)
            sentences.append(range(start, cut))
            start = cut
    return sentences


def _starts_sentence(text: str, tokens: Tokens, index: int) -> bool:
    word, previous = tokens.words[index], tokens.words[index - 1]
    line_ends = len(_LINE_END.findall(text, tokens.ends[index - 1], tokens.starts[index]))
    if line_ends:
        # A line that goes on in lower case was only wrapped.
        return line_ends > 1 or previous in ".!?" or not word.islower()
    if previous == "." and index >= 2:
        before = tokens.words[index - 2]
        dotted = len(before) == 1 and index >= 3 and tokens.words[index - 3] == "." and before.isalpha()
        if dotted or before in _NO_STOP_AFTER:
            return False
    return not word.islower() and word not in ",;:)]"


def _pause(tokens: Tokens, start: int) -> int:
    """Where to cut an overlong sentence so that a mention is least likely to be split."""
    limit = start + LONGEST_SENTENCE
    for marks in (".;:", ","):
        for cut in range(limit, start + LONGEST_SENTENCE // 2, -1):
            if tokens.words[cut - 1] in marks and tokens.starts[cut] > tokens.ends[cut - 1]:
                return cut
    return limit
