"""Finding the short forms that a text defines, as in "ankylosing spondylitis (AS)".

Candidates are chosen as by Schwartz and Hearst (2003). Their rule takes the shortest long form that has the
letters; here the letters are aligned to words so that initials count most and few words are left over.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

_BRACKETED = re.compile(r"[(\[]\s{0,2}((?:[^()\[\]\n]|\([^()\n]{1,6}\)){1,150})[)\]]")
_ASIDE = re.compile(r"[;,:]\s|;| or ")
_CLAUSE_END = re.compile(r"[.!?]\s+(?=[A-Z])|[;:]\s|\n|\s[(\[](?![^()\[\]]*[)\]])")
_WORD = re.compile(r"[^\W_]+")
_LAST_TOKEN = re.compile(r"(?<!\S)([\w/-]{2,10})\s?$")
_NOT_SHORT = re.compile(r"[=<>%±]|^\d+(\.\d+)? |^(?:[ivx]+|[a-z]|e\.g.*|i\.e.*|Fig.*|Table.*|exons? .*)$")
_REACH = 200  # Characters before a bracket in which the long form must lie; this keeps the search linear.
_MAX_LETTERS = 10

_FUNCTION_WORDS = frozenset(
    {"a", "an", "and", "by", "for", "in", "of", "on", "or", "s", "the", "to", "with"}
    | {"al", "con", "de", "del", "e", "el", "en", "la", "las", "los", "o", "para", "por", "y"}
)
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6", "vii": "7", "viii": "8", "ix": "9"}

# What an alignment earns for each word.
_INITIAL = 1.0
_INSIDE_ONLY = -0.6
_REORDERED = 0.65
_SKIPPED = -0.8
_SKIPPED_FUNCTION_WORD = -0.15


@dataclass(frozen=True, slots=True)
class Abbreviation:
    """A definition: `short` stands at `start:end`, and its long form at `long_start:long_end`."""

    short: str
    start: int
    end: int
    long_start: int
    long_end: int


@lru_cache(maxsize=512)  # A batch of the network, whose texts the linker reads next.
def find_abbreviations(text: str) -> tuple[Abbreviation, ...]:
    """Every definition in the text, in order, whether "long form (SF)" or "SF (long form)"."""
    found = []
    for bracket in _BRACKETED.finditer(text):
        inside = _ASIDE.split(bracket[1], maxsplit=1)[0].rstrip()
        start, opening = bracket.start(1), bracket.start()
        if _is_short_form(inside) and (long := _long_form(inside, text, max(0, opening - _REACH), opening)):
            found.append(Abbreviation(inside, start, start + len(inside), *long))
        elif " " in inside and (token := _LAST_TOKEN.search(text, max(0, opening - 12), opening)):
            short = token[1]
            if sum(map(str.isupper, short)) >= 2 and _is_short_form(short):
                long = _long_form(short, text, start, start + len(inside))
                if long and long[0] == start:
                    found.append(Abbreviation(short, *token.span(1), *long))
    return tuple(found)


def _is_short_form(form: str) -> bool:
    return (
        0 < len(form) <= 14
        and form[0].isalnum()
        and form.count(" ") <= 2
        and any(map(str.isalpha, form))
        and (not form.islower() or (len(form) <= 6 and " " not in form))
        and not _NOT_SHORT.search(form)
    )


def _long_form(short: str, text: str, start: int, end: int) -> tuple[int, int] | None:
    """The offsets of the words before `end` that `short` abbreviates."""
    letters = "".join(_WORD.findall(short)).lower()
    if len(letters) > _MAX_LETTERS:
        return None
    ends = [boundary.end() for boundary in _CLAUSE_END.finditer(text, start, end)]
    matches = list(_WORD.finditer(text, ends[-1] if ends else start, end))
    matches = matches[-(1 if len(letters) == 1 else min(len(letters) + 5, 2 * len(letters) + 1)) :]
    if not matches or end - matches[-1].end() > 3:
        return None
    words = [match[0].lower() for match in matches]
    first = _first_word(short, letters, words)
    if first is None:
        return None
    long_start, long_end = matches[first].start(), matches[-1].end()
    # "5-fluorouracil (FU)" and "non-Hodgkin lymphoma (HL)" start where their compound does.
    while first and text[matches[first - 1].end() : long_start] in ("-", ",", "'"):
        first -= 1
        long_start = matches[first].start()
    long = text[long_start:long_end]
    if long.count("(") > long.count(")") and text[long_end] == ")":
        long_end += 1
    if len(long) <= len(short) + 1 or short in long.split() or long.count(")") > long.count("("):
        return None
    return long_start, long_end


def _first_word(short: str, letters: str, words: Sequence[str]) -> int | None:
    """Where the long form starts among the words, trying the strictest reading of the letters first."""
    last = words[-len(letters) :]
    if "".join([word[0] for word in last]) == letters and _FUNCTION_WORDS.isdisjoint(last):
        return len(words) - len(last)  # No alignment earns more.
    readings = [letters]
    if short.endswith("s") and len(letters) > 2:
        readings.append(letters[:-1])
    if len(bare := "".join(filter(str.isalpha, letters))) >= 2 and bare != letters:
        readings.append(bare)
    aligned = next(filter(None, (_align(reading, words) for reading in readings)), None)
    weak = aligned is None or aligned[1] < _REORDERED * len(letters)
    if weak and short.isupper() and (first := _reordered(letters, words)) is not None:
        return first
    if aligned:
        return aligned[0]
    # One long word may lack one of the letters: "glutathione (GSH)", "ifosfamide (IFX)".
    if short.isupper() and 3 <= len(letters) <= 4 and len(words[-1]) >= 9:
        shortened = (letters[:at] + letters[at + 1 :] for at in range(1, len(letters)))
        if any(_align(reading, words[-1:]) for reading in shortened):
            return len(words) - 1
    return None


def _align(letters: str, words: Sequence[str]) -> tuple[int, float] | None:
    """The first word and score of the best alignment, in which each word may take a run of the letters."""
    # scores[n]: the best that the words seen so far, from the right, earn for the letters from n on.
    scores = {len(letters): 0.0}
    best, best_score = None, -0.7
    for index in range(len(words) - 1, -1, -1):
        word = words[index]
        minor = word in _FUNCTION_WORDS
        skip = _SKIPPED_FUNCTION_WORD if minor else _SKIPPED
        following = {position: score + skip for position, score in scores.items()}
        for stop, score in scores.items():
            at = len(word)
            for position in range(stop - 1, -1, -1):
                letter = letters[position]
                if position == stop - 1 and _ROMAN.get(word) == letter:
                    at = 0
                    initial = True
                elif (at := word.rfind(letter, 0, at)) < 0:
                    break
                else:
                    initial = word[0] == letter
                earned = score + (_INSIDE_ONLY if not initial else 0.3 if minor else _INITIAL)
                if position == 0:
                    if initial and earned > best_score and (not minor or word == "a"):
                        best, best_score = index, earned
                elif earned > following.get(position, -99.0):
                    following[position] = earned
        scores = following
    return None if best is None else (best, best_score)


def _reordered(letters: str, words: Sequence[str]) -> int | None:
    """Initials in another language's order: "myotonic dystrophy (DM)", "esclerosis múltiple (ME)"."""
    major = [index for index, word in enumerate(words) if word not in _FUNCTION_WORDS][-len(letters) :]
    initials = sorted(_ROMAN.get(words[index], words[index][0]) for index in major)
    return major[0] if len(letters) > 1 and initials == sorted(letters) else None
