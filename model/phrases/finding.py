"""The phrases of some texts that could be terms: up to four words, with no punctuation or function word."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from corpora.text.term_keys import term_key

Numbers = NDArray[np.int64]

LONGEST_PHRASE = 4
MOST_PHRASES = 60_000
# "53-year-old", "2.5", "mg/kg" and "CD4+" are each one word here. Any other sign stands alone.
_WORD = re.compile(r"[^\W_]+(?:(?:[-‐‑–/'’]|(?<=\d)[.,](?=\d)|[\u0300-\u036f]+)[^\W_]+)*[+%]?|\n\s*\n|\S")
_FUNCTION_WORDS = frozenset(
    """a about above after against al all also although among an and another any are as at be because been before
    being below between both but by can could did do does due during each eg either et fig figure for from had has
    have he her here his how however ie if in into is it its may might more most much must neither no nor not of
    on only onto or other our over several shall she should since so some such than that the their them then there
    therefore these they this those though through thus to under until upon us using versus very via vs was we
    were what when where whereas whether which while who whom whose will with within without would yet
    como con de del el en entre es esta este fue fueron ha han la las lo los más o para pero por que se sin sobre
    son su sus un una y""".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class FoundPhrases:
    """All the texts as one run of `tokens`, which are rows of `keys`, and every occurrence of each phrase in it."""

    keys: list[str]  # Term keys for words, and the sign itself for any other.
    is_content: NDArray[np.bool_]  # (keys,)
    tokens: Numbers
    places: Numbers  # (tokens, 4): the text's number, the offsets in it, and whether a capital comes first.
    words: Numbers  # (phrases, LONGEST_PHRASE): rows of `keys`, and then -1.
    documents: Numbers  # (phrases,)
    occurrences: Numbers  # (occurrences, 3): the phrase, its first token and its last.


def phrase_words(phrase: str) -> list[str]:
    return [key for word in _WORD.findall(phrase) if (key := _key(word))]


def find_phrases(texts: Sequence[str]) -> FoundPhrases:
    """Of too many phrases, those that are in the most documents are kept, and then the shortest."""
    rows = {".": 0}
    listed = np.fromiter(chain.from_iterable(_tokens(texts, rows)), np.int64).reshape(-1, 5)
    tokens, places = listed[:, 0], listed[:, 1:]
    is_content = np.array([key[0].isalnum() and key not in _FUNCTION_WORDS for key in rows])
    has_letter = np.array([any(map(str.isalpha, key)) for key in rows])
    words, documents, occurrences = [], [], []
    # Each round makes the phrases of the last one longer by a word.
    starts = np.flatnonzero(is_content[tokens])
    shorter, count = np.zeros(len(starts), np.int64), 0
    for length in range(1, LONGEST_PHRASE + 1):
        goes_on = is_content[tokens[starts + length - 1]]
        starts = starts[goes_on]
        codes = shorter[goes_on] * len(rows) + tokens[starts + length - 1]
        _, firsts, shorter = np.unique(codes, return_index=True, return_inverse=True)
        own = np.full((len(firsts), LONGEST_PHRASE), -1)
        own[:, :length] = tokens[starts[firsts, None] + np.arange(length)]
        in_text = np.unique(shorter * (len(texts) + 1) + places[starts, 0]) // (len(texts) + 1)
        words.append(own)
        documents.append(
            np.bincount(in_text, minlength=len(own)) * (has_letter[own] & (own >= 0)).any(axis=1)
        )
        occurrences.append(np.column_stack([shorter + count, starts, starts + length - 1]))
        count += len(own)
    spread, found = np.concatenate(documents), np.concatenate(occurrences)
    kept = np.argsort(-spread, kind="stable")[: min(MOST_PHRASES, int(np.count_nonzero(spread)))]
    numbers = np.full(count, -1)
    numbers[kept] = np.arange(len(kept))
    found[:, 0] = numbers[found[:, 0]]
    return FoundPhrases(
        list(rows),
        is_content,
        tokens,
        places,
        np.concatenate(words)[kept],
        spread[kept],
        found[found[:, 0] >= 0],
    )


def _tokens(texts: Sequence[str], rows: dict[str, int]) -> Iterator[tuple[int, ...]]:
    """A full stop stands before and after each text, so that every word has neighbours."""
    yield 0, 0, 0, 0, 0
    for number, text in enumerate(texts):
        for found in _WORD.finditer(text):
            row = rows.setdefault(_key(word := found[0]) or _sign(word), len(rows))
            yield row, number, *found.span(), word[0].isupper()
        yield 0, number, 0, 0, 0


@lru_cache(100_000)
def _key(word: str) -> str | None:
    """A function word may start a sentence, but "ALL" and "AS" are none."""
    is_function_word = word.lower() in _FUNCTION_WORDS and not (len(word) > 1 and word.isupper())
    return word.lower() if is_function_word else term_key(word)


def _sign(token: str) -> str:
    return token if len(token) == 1 else "."
