"""Undoing what typesetting does to a text: ligatures, wrapped lines, words broken at line ends, and capitals.

The network reads the folded text. Each of its characters knows where it came from, so spans keep the offsets
of the text as it was given.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, takewhile
from operator import eq

from corpora.text.term_keys import DASHES
from model.inputs.spellings import Spellings
from model.rules.abbreviations import find_abbreviations

_NEWLINE = r"(?:\r\n|[\n\r\u2028])"
_SOFT_HYPHEN = re.compile(rf"\xad(?:[ \t]*{_NEWLINE}[ \t]*)?")
# A few Greek letters are a symbol, which the corpora spell out. More of them are Greek.
_UNUSUAL = re.compile(r"(?P<greek>[Α-Ωα-ωµ]+)|[^\W\d_]?[\u0300-\u036f]+|[^\x00-\x7f]")
_LONGEST_SYMBOL = 3
_INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff"
_MARKS = DASHES | {0x2018: "'", 0x201C: '"', 0x201D: '"', 0x2032: "'"}
_BROKEN_WORD = re.compile(rf"(?<![^\W_])([^\W_]+)-[ \t]*{_NEWLINE}[ \t]*(?=([^\W_]+))")
_PARAGRAPH = re.compile(rf"(?<![^\n\r\u2028])(?:[^\S\n\r\u2028]*\S[^\n\r\u2028]*(?:{_NEWLINE}|\Z))+")
_LINE = re.compile(rf"[^\n\r\u2028]+{_NEWLINE}?")
_NARROWEST, _WIDEST = 25, 200  # Characters in the longest line of a wrapped paragraph.
_FULL = 0.75  # The share of that line which another must reach, with the next word, to have been wrapped.
_NO_LOWER_CASE = re.compile(r"[A-ZÀ-Þ](?<![^\W_].)[^a-zß-ÿ]{10,}(?![^\W_])")
_WORD = re.compile(r"[^\W_]+")
_SENTENCE_START = re.compile(r"(?:^|[.!?:]\s+|\n)([^\W\d_]+)\b")
_FEWEST_WORDS = 2


@dataclass(frozen=True, slots=True)
class FoldedText:
    """Character n of `text` stands for `starts[n]:ends[n]` of the original."""

    text: str
    starts: list[int] | range
    ends: list[int] | range

    @classmethod
    def unchanged(cls, text: str) -> "FoldedText":
        return cls(text, range(len(text)), range(1, len(text) + 1))

    def replaced(self, pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str]) -> "FoldedText":
        pieces: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for match in pattern.finditer(self.text):
            if (new := replacement(match)) != match[0]:
                start, end = match.span()
                # What is kept of the match, or replaced letter by letter, keeps its own offsets.
                own = (
                    len(new)
                    if len(new) == end - start
                    else len(list(takewhile(bool, map(eq, new, match[0]))))
                )
                pieces += [self.text[done:start], new]
                starts += [*self.starts[done : start + own], *[self.starts[start]] * (len(new) - own)]
                ends += [*self.ends[done : start + own], *[self.ends[end - 1]] * (len(new) - own)]
                done = end
        if not pieces:
            return self
        text = "".join(pieces) + self.text[done:]
        return FoldedText(text, [*starts, *self.starts[done:]], [*ends, *self.ends[done:]])


def fold(text: str, spellings: Spellings) -> FoldedText:
    folded = FoldedText.unchanged(text)
    has_lines = "\n" in text or "\r" in text or "\u2028" in text
    if has_lines:
        folded = folded.replaced(_PARAGRAPH, lambda match: _unwrapped(match[0]))
    if not text.isascii():
        folded = folded.replaced(_SOFT_HYPHEN, lambda _: "").replaced(_UNUSUAL, _plain)
    if has_lines:
        folded = folded.replaced(_BROKEN_WORD, lambda match: _mended(match[1], match[2], spellings))
    return folded.replaced(_NO_LOWER_CASE, lambda match: _recased(match[0], spellings))


def _plain(match: re.Match[str]) -> str:
    found = match[0]
    if match["greek"]:
        letters = unicodedata.normalize("NFKC", found)
        names = (unicodedata.name(letter, letter).split()[-1].lower() for letter in letters)
        return "".join(names).replace("lamda", "lambda") if len(found) <= _LONGEST_SYMBOL else found
    if found in _INVISIBLE:
        return ""
    plain = unicodedata.normalize("NFKC", found).translate(_MARKS)
    # "™" would join the word before it, and "½" would be three tokens in one character.
    return plain if len(plain) == 1 or (plain.isalnum() and found[0].isalnum()) else found


def _unwrapped(paragraph: str) -> str:
    """With spaces for the ends of lines that were only wrapped. A line end after a hyphen stays."""
    lines = _LINE.findall(paragraph)
    width = max(len(line.rstrip()) for line in lines)
    goes_on = any(line.lstrip()[:1].islower() for line in lines[1:]) or paragraph.isupper()
    if not (goes_on and _NARROWEST <= width <= _WIDEST):
        return paragraph
    for number, (line, following) in enumerate(pairwise(lines)):
        words = line.rstrip()
        is_full = len(words) + 1 + len(following.split(maxsplit=1)[0]) > _FULL * width
        if is_full and words[-1].translate(DASHES) not in "-\xad":
            lines[number] = words.ljust(len(line))
    return "".join(lines)


def _mended(front: str, back: str, spellings: Spellings) -> str:
    """What stands before `back`: "hypo" of "hypo-tension", but "drug-" of "drug-induced"."""
    if back in ("and", "or") and front + back not in spellings:
        return f"{front}- "  # "pre- and postoperative"
    is_one_word = (front + back).isalpha() and (back.islower() or (front + back).isupper())
    are_two_words = min(len(front), len(back)) < 2 or (
        len(back) > 3 and back in spellings and _is_whole(front, spellings)
    )
    return front if is_one_word and (front + back in spellings or not are_two_words) else f"{front}-"


def _is_whole(word: str, spellings: Spellings) -> bool:
    return word in spellings or len(word) > 8 or word[1:] != word[1:].lower()


def _recased(stretch: str, spellings: Spellings) -> str:
    """Prose in capitals as it is usually written. A list of symbols stays, as do the short forms that it defines."""
    words = [word for word in _WORD.findall(stretch) if len(word) > 1 and not word.isdigit()]
    ordinary = sum(spellings.usual(word).islower() for word in words)
    if ordinary < max(_FEWEST_WORDS, len(words) / 2):
        return stretch
    defined = {found.short for found in find_abbreviations(stretch)}

    def usual(match: re.Match[str]) -> str:
        word = spellings.usual(match[0])
        is_kept = len(word) != len(match[0]) or (match[0] in defined and word.islower())
        return match[0] if is_kept else word

    recased = list(_WORD.sub(usual, stretch))
    for start in (
        match.start(1) for match in _SENTENCE_START.finditer("".join(recased)) if match[1].islower()
    ):
        recased[start] = stretch[start]
    return "".join(recased)
