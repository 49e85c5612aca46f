"""What counts as the same term. There are four rules, from the strictest to the loosest.

- `term_key` is for term memory and the audit. They overrule the model or question a curator, so they forgive
  only case and spacing: "tumors" is not "tumor".
- `repeat_key` is for the repeats of a mention that the network found in one document. They are weighed and not
  obeyed, so "As" may repeat "as".
- `stem` and `word_key` are for the network's inputs. A match is only a hint there, so plurals, accents and
  British spellings agree too.
- `name_words` and `name_key` are for linking, where the mention is given and only its concept is in doubt. They
  also drop punctuation and small words, and read numerals and Greek letters.

None of them may change. Term keys are stored in databases, and the others in trained models.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import filterfalse

from corpora.text.tokens import tokenize

NameKey = tuple[str, ...]

LONGEST_TERM = 16  # tokens
_LONGEST_KEY = 300  # characters
_CACHED_WORDS = 100_000

DASHES = dict.fromkeys(range(0x2010, 0x2016), "-") | {0x2212: "-", 0x2019: "'"}
_ACCENT = re.compile("[\u0300-\u036f]")
_BRITISH_IN_STEM = re.compile(r"[ao](?=e\w)|(?<=\w\wo)u(?=r)")
_BRITISH_IN_NAME = re.compile(r"[ao](?=e..)|(?<=..o)u(?=r(?:s|al)?$)")
_NAME_WORD = re.compile(r"[^\W\d_]+|\d+")
_ASCII_NAME_WORD = re.compile(r"[a-z]+|[0-9]+")  # The same for text in small ASCII letters, and quicker.
_POSSESSIVE = re.compile(r"['’]s\b")
_SMALL_WORDS = frozenset({"and", "by", "de", "del", "for", "in", "of", "or", "the", "to"})
_SPELLED_OUT = {
    **{roman: str(n) for n, roman in enumerate(["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"], 1)},
    **{word: str(n) for n, word in enumerate(["first", "second", "third", "fourth", "fifth"], 1)},
    **{word: str(n) for n, word in enumerate(["sixth", "seventh", "eighth", "ninth"], 6)},
    **{"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa"},
}


def is_abbreviation(name: str) -> bool:
    """Whether case tells this name from a word: "AS" and "mAb", but not "Gout" or "ACHONDROPLASIA"."""
    if len(name) > 10 or " " in name:
        return False
    if len(name) <= 2:
        return name != name.lower()
    if name.isupper():
        return len(name) <= 5 or not name.isalpha()
    return any(part[1:] != part[1:].lower() for part in name.split("-"))


def term_key(mention: str) -> str | None:
    """What the spellings of a term share, or None for a stretch that is no term."""
    words = tokenize(mention).words
    key = " ".join(map(term_word, words))
    fits = len(words) <= LONGEST_TERM and len(key) <= _LONGEST_KEY
    return key if fits and key.isprintable() and any(map(str.isalnum, key)) else None


def term_word(word: str) -> str:
    """One word of a term key. Case tells "AS" from "as" and "ALL" from "all"; in longer words it means nothing."""
    is_short_form = len(word) <= 2 or (len(word) <= 5 and word[1:] != word[1:].lower())
    return word if is_short_form else word.casefold()


@lru_cache(_CACHED_WORDS)
def repeat_key(word: str) -> str:
    """What a word has in common with its repeats."""
    return word if _is_in_capitals(word) else word.lower()


@lru_cache(_CACHED_WORDS)
def stem(word: str) -> str:
    """A word without case, accents, plural ending or British spelling."""
    word = word.lower()
    if not word.isascii():
        word = _ACCENT.sub("", unicodedata.normalize("NFD", word)).translate(DASHES) or word
    return _singular(_BRITISH_IN_STEM.sub("", word)) if len(word) > 4 else word


@lru_cache(_CACHED_WORDS)
def word_key(word: str) -> str:
    """Like `stem`, but "AS" stays apart from "as"."""
    return word if _is_in_capitals(word) else stem(word)


def name_words(text: str) -> list[str]:
    """The words in order, without case, accents, plurals or British spellings, and numerals as digits."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    text = _POSSESSIVE.sub("", text.lower()) if "'" in text or "’" in text else text.lower()
    words = (_ASCII_NAME_WORD if text.isascii() else _NAME_WORD).findall(text)
    return list(map(_name_word, filterfalse(_SMALL_WORDS.__contains__, words)))


def name_key(text: str) -> NameKey:
    """What "Cancers of the breast" and "breast cancer" share."""
    return tuple(sorted(set(name_words(text))))


@lru_cache(_CACHED_WORDS)
def _name_word(word: str) -> str:
    if word in _SPELLED_OUT:
        return _SPELLED_OUT[word]
    if len(word) <= 4:
        return word.removesuffix("s") if len(word) == 4 and word[2] not in "dsu" else word
    word = _BRITISH_IN_NAME.sub("", word)
    return word[:-2] + "is" if word.endswith("oses") else _singular(word)


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word if word.endswith(("ss", "is", "us")) else word.removesuffix("s")


def _is_in_capitals(word: str) -> bool:
    return len(word) <= 5 and word.isupper()
