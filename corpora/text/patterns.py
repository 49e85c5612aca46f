"""Finding the terms that a regular expression describes, in a time that is linear in the text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

import re2

from corpora.errors import UserError
from corpora.text.term_keys import DASHES, term_key
from corpora.text.tokens import tokenize

LONGEST_PATTERN = 500
_LARGEST_PROGRAM = 5000  # RE2's instructions. One `\pL` takes about 1,200.
# RE2 is linear in one search, but each may read to the text's end. So each is given only two strides.
_STRIDE = 200

_SPACES = [code for code in range(0x3001) if chr(code).isspace()]
# Each stays one code point. UTF-8, which RE2 reads, cannot hold half of a surrogate pair.
_PLAIN = (
    DASHES | dict.fromkeys(_SPACES, " ") | dict.fromkeys(range(0xD800, 0xE000), "\ufffd") | {ord("µ"): "μ"}
)
_OTHER_DASH = re.compile(r"\\?[\u2010-\u2015\u2212]")
_IN_A_NUMBER = re.compile(r"(?<=\d[.,·])\d|(?<=[\s(]\.)\d|(?<=\d)[.,·]\d")
# Not "CD4+", "HLA-B*57", "p.R97*" or "imidazo[1,2-a]pyridine".
_SYNTAX = re.compile(
    r"[\\|]|^[*^]|\$$|\(\?|\[\^|\[(?:[a-zA-Z]-[a-zA-Z]|[01]-9)|(?i:\[([a-z])\1\])|[.\]][*?]|\.\+|\{\d+,?\d*\}"
    r"|[\w)-]\?|[a-z]{4}\*(?!\d)"
)


def looks_like_pattern(words: str) -> bool:
    return bool(_SYNTAX.search(words.strip()))


class Pattern:
    """Any white space in a text counts as a space, and any dash as a hyphen."""

    def __init__(self, typed: str, match_case: bool = False) -> None:
        if len(typed) > LONGEST_PATTERN:
            raise UserError(f"A pattern may have {LONGEST_PATTERN} characters, and this has {len(typed):,}.")
        plain = _OTHER_DASH.sub(r"\\-", typed).translate(_PLAIN)
        if not (plain.isprintable() and typed.encode(errors="replace").decode() == typed):
            raise UserError("The pattern has a character that cannot be shown. Type it again.")
        options = re2.Options()
        options.case_sensitive, options.log_errors = match_case, False
        options.longest_match = options.never_capture = True
        try:
            self._compiled = re2.compile(plain, options)
        except re2.error as error:
            cause = error.args[0].decode(errors="replace")
            lacking = " Patterns cannot look ahead, look behind or refer back to a group."
            is_lacking = bool(re.search(r"\(\?<?[=!]|\\[1-9]", typed))
            raise UserError(f"That pattern cannot be read ({cause}).{lacking * is_lacking}") from None
        if self._compiled.programsize > _LARGEST_PROGRAM:
            raise UserError("That pattern is too large. Use smaller counts in {}, or split it into several.")
        if self._compiled.fullmatch(""):
            raise UserError("That pattern also matches an empty text. Make some part of it required.")

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        """The longest matches from the left, but for those that are no term, or cut a word or a number."""
        text = text if text.isascii() and text.isprintable() else text.translate(_PLAIN)
        tokens, at = None, 0
        while at < len(text):
            # One more character at each end lets `\b`, `^` and `$` see where they are.
            origin = max(at - 1, 0)
            window = text[origin : at + 2 * _STRIDE + 1]
            found = self._compiled.search(window, at - origin, at - origin + 2 * _STRIDE)
            if found is None or origin + found.start() >= at + _STRIDE:
                at += _STRIDE
                continue
            tokens, words = tokens or tokenize(text), found.group()
            start = origin + found.end() - len(words.lstrip())
            end = start + len(words.strip())
            first, stop = tokens.covering(start, end)
            is_whole = first < stop and (tokens.starts[first], tokens.ends[stop - 1]) == (start, end)
            if end - start > _STRIDE:
                at = end
            elif is_whole and term_key(words) and not _cuts_number(text, start, end):
                yield start, end
                at = end
            else:
                following = bisect_right(tokens.starts, start)
                at = tokens.starts[following] if following < len(tokens) else len(text)


compiled = lru_cache(500)(Pattern)


def _cuts_number(text: str, start: int, end: int) -> bool:
    """The "5 mg" of "2.5 mg" would be a wrong dose."""
    return any(_IN_A_NUMBER.match(text, edge) for edge in (start, end))
