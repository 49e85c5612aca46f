"""Finding a vocabulary's names in a text, whatever their inflection and the order of their words."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from corpora.document import Candidate, Span
from corpora.errors import UserError
from corpora.text.matching import longest_matches
from corpora.text.term_keys import is_abbreviation, name_words
from model.vocabularies.arrays import Array
from model.vocabularies.vocabulary import Vocabulary
from model.vocabularies.word_order import is_transposed, parts_of

# A score only orders the three kinds of match. It is no measured probability.
_AS_LISTED, _INFLECTED, _REWORDED = 0.9, 0.8, 0.6
_LONGEST_NAME = 12  # Words.
_CLAUSE = re.compile(
    r"(?:[^\n.,;:!?()\[\]]|\n(?!\s*\n)|[.,:](?=\w)|(?<=[\w-])\(|\)(?=[\w-])|\((?=\w{1,3}\)[\w-]))+"
)
_TOKEN = re.compile(r"[^\W_]+(?:['’]s\b)?")
_JOINING = re.compile(r"\b(?:and|or)\b", re.IGNORECASE)
_LONG_ADJECTIVE = re.compile(r"\w{7,}(?:ic|ive|ous)", re.IGNORECASE)
_ENDING = re.compile(
    r"(?<=.{4})(?:ation|ated?|ement|ment|ness|ality|ically|ical|ally|ity|ion|ing|ism|ous|ive|ary|ure|ial|ar|al|ed"
    r"|ly|ic|ia|is|us|um|ae|[aeiy])$"
)
_SOUND_CHANGE = re.compile(r"(?<=[aeoy])s$|(?<=a)st$|(?<=en)c$")


@dataclass(frozen=True, slots=True)
class Tolerance:
    """`benchmarks.accuracy.phenotypes` compares the choices on synonyms that the vocabulary was built without."""

    endings: bool = True
    least_synonym: float = 0.6  # The strength from which two words count as one. Above 1, none do.


class ConceptFinder:
    """Finds the names of a vocabulary, or of one branch of it. It is cheap to make, and threads may share it."""

    def __init__(
        self, vocabulary: Vocabulary, *, branch: str | None = None, tolerance: Tolerance | None = None
    ) -> None:
        if branch and branch not in vocabulary:
            raise UserError(f"The vocabulary has no branch {branch}.")
        self._vocabulary, self._branch, self._tolerance = vocabulary, branch, tolerance or Tolerance()

    def find(self, text: str, label: str, *, nested: bool = False) -> list[Span]:
        """The longest matches or, with `nested`, all. A name of several concepts has only candidates.

        A gene has neither concepts nor candidates, which are left to the linker since they depend on the species.
        """
        table = _table(self._vocabulary, self._branch, self._tolerance)
        found = []
        for start, end, rows in table.look_up(list(_stretches(text, table))):
            if fits := self._fits(text[start:end], rows):
                found.append((start, end, fits))
        return [self._span(*match, label) for match in (found if nested else longest_matches(found))]

    def _fits(self, mention: str, rows: list[int]) -> dict[str, float]:
        """The score of each concept that one of these names gives, if the mention really is that name."""
        fits: dict[str, float] = {}
        said = parts_of(mention)
        for row in rows:
            listed = parts_of(name := self._vocabulary.index.names[row])
            # Many genes' symbols are words, such as the mouse's "Impact".
            is_symbol = bool(self._vocabulary.species) and " " not in name
            if is_symbol or is_abbreviation(name) or len(name) <= 3:
                score = (
                    _AS_LISTED if mention in (name, f"{name}s") or (name.islower() and said == listed) else 0
                )
            elif is_transposed(said, listed) or (_JOINING.search(mention) and not _JOINING.search(name)):
                score = 0
            elif said.key == listed.key:
                score = _AS_LISTED if said.words == listed.words else _INFLECTED
            else:
                # One word alone is too easily another: "neutrophil" is not "neutrophilia".
                score = _REWORDED if len(said.words) > 1 or _LONG_ADJECTIVE.fullmatch(mention) else 0
            if score:
                id, is_preferred = self._vocabulary.owner(row)
                fits[id] = max(score + 0.01 * is_preferred, fits.get(id, 0.0))
        return fits

    def _span(self, start: int, end: int, fits: Mapping[str, float], label: str) -> Span:
        linkable = (pair for pair in fits.items() if pair[0] and not self._vocabulary.species)
        ranked = sorted(linkable, key=lambda pair: -pair[1])[:5]
        best = tuple(id for id, score in ranked if score == ranked[0][1])
        return Span(
            start,
            end,
            label,
            concepts=best if len(best) == 1 else (),
            candidates=tuple(
                Candidate(id, self._vocabulary.names(id)[0], round(score / len(best), 2))
                for id, score in ranked
            ),
            score=round(max(fits.values()), 1),
        )


class _NameTable:
    """Names by the sum of their words' hashes, which is the same in any order."""

    def __init__(self, vocabulary: Vocabulary, branch: str | None, tolerance: Tolerance) -> None:
        self._endings = tolerance.endings
        self._same = self._synonym_classes(vocabulary, tolerance.least_synonym)
        self.hashes = lru_cache(maxsize=50_000)(self._hashes)
        index = vocabulary.index
        words = np.fromiter(map(self._hash, index.words.between(0, len(index.words))), np.int64)
        sums = np.zeros(len(index), np.int64)
        np.add.at(sums, index.postings.values, words.repeat(index.postings.lengths))
        rows = np.flatnonzero((sums != 0) & (vocabulary.names_under(branch) if branch else True))
        self._rows: Array = rows[np.argsort(sums[rows], kind="stable")]
        self._sums: Array = sums[self._rows]

    def look_up(self, stretches: list[tuple[int, int, int]]) -> Iterator[tuple[int, int, list[int]]]:
        sums = np.array([total for _, _, total in stretches], np.int64)
        firsts, stops = self._sums.searchsorted(sums), self._sums.searchsorted(sums, "right")
        for at in np.flatnonzero(stops > firsts).tolist():
            yield *stretches[at][:2], self._rows[firsts[at] : stops[at]].tolist()

    def _hashes(self, token: str) -> dict[str, int]:
        return {word: self._hash(word) for word in name_words(token)}

    def _hash(self, word: str) -> int:
        root = self._root(word)
        return hash(self._same.get(root, root)) >> 12  # Small enough that sums do not overflow.

    def _root(self, word: str) -> str:
        """What "sclerosis" and "sclerotic", or "absent" and "absence", have in common."""
        return _SOUND_CHANGE.sub("t", _ENDING.sub("", word)) if self._endings else word

    def _synonym_classes(self, vocabulary: Vocabulary, least: float) -> dict[str, str]:
        """The strongest pairs first. A word joins a class only as a synonym of its first word, so none chain."""
        pairs = [(s, a, b) for a, others in vocabulary.word_synonyms.items() for b, s in others.items()]
        same: dict[str, str] = {}
        for strength, word, other in sorted(pairs, reverse=True):
            word, other = self._root(word), self._root(other)
            if strength >= least and other not in same and same.setdefault(word, word) == word:
                same[other] = word
        return same


_table = lru_cache(maxsize=16)(_NameTable)


def _stretches(text: str, table: _NameTable) -> Iterator[tuple[int, int, int]]:
    """Each run of words within a clause, with the sum of their hashes."""
    for clause in _CLAUSE.finditer(text):
        tokens = [(*m.span(), h) for m in _TOKEN.finditer(text, *clause.span()) if (h := table.hashes(m[0]))]
        for first, (start, _, _) in enumerate(tokens):
            words: dict[str, int] = {}
            for _, end, hashes in tokens[first : first + _LONGEST_NAME]:
                words |= hashes
                if len(words) <= 2 * _LONGEST_NAME:
                    yield start, end, sum(words.values())
