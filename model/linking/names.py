"""Reducing a name to the words that tell it from other names."""

import re
import unicodedata
from functools import lru_cache

Key = tuple[str, ...]

_WORD = re.compile(r"[^\W\d_]+|\d+")
_POSSESSIVE = re.compile(r"['’]s\b")
_ACCENT = re.compile("[\u0300-\u036f]")
_BRITISH = re.compile(r"[ao](?=e..)|(?<=..o)u(?=r(?:s|al)?$)")
_EMPTY = frozenset({"and", "by", "de", "del", "for", "in", "of", "or", "the", "to"})
_SPELLED_OUT = {
    **{roman: str(n) for n, roman in enumerate(["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"], 1)},
    **{word: str(n) for n, word in enumerate(["first", "second", "third", "fourth", "fifth"], 1)},
    **{word: str(n) for n, word in enumerate(["sixth", "seventh", "eighth", "ninth"], 6)},
    **{"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa"},
}


def words_of(text: str) -> list[str]:
    """The words in order, without case, accents, plurals or British spellings, and numerals as digits."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return [_plain(word) for word in _WORD.findall(_POSSESSIVE.sub("", text.lower())) if word not in _EMPTY]


def key_of(text: str) -> Key:
    """What "Cancers of the breast" and "breast cancer" share."""
    return tuple(sorted(set(words_of(text))))


@lru_cache(maxsize=100_000)
def _plain(word: str) -> str:
    if word in _SPELLED_OUT:
        return _SPELLED_OUT[word]
    if len(word) <= 4:
        return word.removesuffix("s") if len(word) == 4 and word[2] not in "dsu" else word
    word = _BRITISH.sub("", word)
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith("oses"):
        return word[:-2] + "is"
    return word if word.endswith(("ss", "is", "us")) else word.removesuffix("s")
