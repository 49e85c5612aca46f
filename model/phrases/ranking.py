"""Scoring phrases against seeds, by their words, their neighbours, their place in MeSH and how whole they are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from model.mesh_branches import branches_above, tree_numbers
from model.phrases.finding import Numbers, find_phrases, phrase_words
from model.phrases.word_vectors import unit, word_vectors
from model.vectors.table import Matrix

# A logistic regression over the signals, from `benchmarks.curators.seed_terms --fit`.
WEIGHTS: Mapping[str, float] = {
    "weakest word": 2.9,
    "first word": 2.2,
    "head": 3.7,
    "letters": 0.9,
    "branch": 1.6,
    "before": 1.2,
    "after": 0.7,
    "in MeSH": 0.7,
    "fragment": -1.4,
    "rejected": -3.2,
}
MOST_SEEDS = 200

_LEAST_LIKENESS = 0.2
_CHUNK = 10_000
_LETTERS = HashingVectorizer(analyzer="char_wb", ngram_range=(4, 4), alternate_sign=False, dtype=np.float32)
_BRANCHES = HashingVectorizer(analyzer=list, alternate_sign=False, dtype=np.float32, binary=True)


@dataclass(frozen=True, slots=True)
class RankedPhrase:
    """It occurs from `start` to `end` of the text with the number `text`. `score` is no probability."""

    key: str
    score: float
    documents: int
    text: int
    start: int
    end: int


class PhraseRanker:
    """Making one reads the texts, after which a ranking is quick. Threads may share it.

    A phrase's head is its last word. Its words and its neighbours are each a sparse row over all the words.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        found = find_phrases(texts)
        self._words, self._documents = words, documents = found.words, found.documents
        self.keys = [" ".join(found.keys[row] for row in own if row >= 0) for own in words.tolist()]
        self._vectors = word_vectors(found.keys)
        self._heads = words[np.arange(len(words)), (words >= 0).sum(axis=1) - 1]
        self._letters = _LETTERS.transform(found.keys)
        self._branches = _BRANCHES.transform([*map(_branches, self.keys), []])[:-1]
        phrase, first, last = found.occurrences.T
        # A phrase is shown without the capitals of a title or of a sentence's start, if it ever lacks them.
        plainest = np.argsort(found.places[first, 3] + found.places[last, 3], kind="stable")
        shown = plainest[np.unique(phrase[plainest], return_index=True)[1]]
        self._places = np.column_stack([found.places[first[shown], :2], found.places[last[shown], 2]])

        shape = len(words), len(found.keys)
        self._inside = self._to_unit(_counted(np.nonzero(words >= 0)[0], words[words >= 0], shape))
        before, after = (_counted(phrase, found.tokens[beside], shape) for beside in (first - 1, last + 1))
        self._sides = {"before": self._to_unit(before.sqrt()), "after": self._to_unit(after.sqrt())}
        # The neighbours of a rare phrase say little.
        self._trust = np.minimum(np.log(documents + 0.5), 2)
        # "renal failure" is whole, but "acute renal" has the same word beside it nearly every time.
        commonest = np.maximum(*(_row_max(side.multiply(found.is_content)) for side in (before, after)))
        self._fragment = np.maximum(commonest - 1, 0) / np.bincount(phrase, minlength=len(words))

    def rank(self, seeds: Sequence[str], rejected: Sequence[str] = ()) -> Iterator[RankedPhrase]:
        """The likeliest first, seeds and rejected ones included. Only the first `MOST_SEEDS` of each count."""
        if not (self.keys and any(map(phrase_words, seeds[:MOST_SEEDS]))):
            return
        signals = self.signals(seeds, rejected)
        total = np.sum([weight * signals[name] for name, weight in WEIGHTS.items()], axis=0)
        scores = total / sum(weight for weight in WEIGHTS.values() if weight > 0)
        # Being in MeSH is no likeness to the seeds.
        alike = np.flatnonzero(total - WEIGHTS["in MeSH"] * signals["in MeSH"] > _LEAST_LIKENESS)
        for row in alike[np.argsort(-scores[alike], kind="stable")].tolist():
            text, start, end = self._places[row].tolist()
            score = round(min(float(scores[row]), 1.0), 4)
            yield RankedPhrase(self.keys[row], score, int(self._documents[row]), text, start, end)

    def signals(self, seeds: Sequence[str], rejected: Sequence[str] = ()) -> dict[str, NDArray[Any]]:
        """For each of `WEIGHTS`, a value for each of `keys`."""
        own, against = (
            [w for one in given[:MOST_SEEDS] if (w := phrase_words(one))] for given in (seeds, rejected)
        )
        vectors, words, heads = self._vectors, self._words, [seed[-1] for seed in own]
        to_centre = vectors @ _centre(own)
        to_any_word = (vectors @ word_vectors(sorted({word for seed in own for word in seed})).T).max(axis=1)
        branches = _BRANCHES.transform([_branches(" ".join(seed)) or _branches(seed[-1]) for seed in own])
        signals = {
            "weakest word": np.where(words >= 0, to_any_word[words], 1).min(axis=1),
            "first word": to_centre[words[:, 0]],
            "head": (vectors @ unit(word_vectors(heads).mean(axis=0)))[self._heads],
            "letters": (self._letters @ unit(_mean(_LETTERS.transform(heads))))[self._heads],
            "branch": self._branches @ _mean(branches),
            "in MeSH": np.diff(self._branches.indptr) > 0,
            "fragment": self._fragment,
            "rejected": self._inside @ (vectors @ _centre(against) - to_centre if against else 0 * to_centre),
        }
        wanted = {" ".join(seed).casefold() for seed in own}
        present = [row for row, key in enumerate(self.keys) if key.casefold() in wanted]
        for name, side in self._sides.items():
            typical = unit((_mean(side[present] if present else side) - _mean(side)) @ vectors)
            signals[name] = side @ (vectors @ typical) * self._trust
        return signals

    def _to_unit(self, counts: Any) -> Any:
        """Scaled so that each row's sum of vectors has length 1."""
        chunks = (counts[at : at + _CHUNK] @ self._vectors for at in range(0, counts.shape[0] + 1, _CHUNK))
        lengths = np.concatenate([np.linalg.norm(chunk, axis=1) for chunk in chunks])
        return counts.multiply(1 / np.maximum(lengths, 1e-6)[:, None]).tocsr()


def _centre(phrases: Sequence[Sequence[str]]) -> Matrix:
    return unit(unit(np.array([word_vectors(words).sum(axis=0) for words in phrases])).mean(axis=0))


def _counted(rows: Numbers, columns: Numbers, shape: tuple[int, int]) -> Any:
    return sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def _mean(rows: Any) -> Matrix:
    return np.asarray(rows.mean(axis=0), np.float32).ravel()


def _row_max(rows: Any) -> Matrix:
    return np.asarray(rows.max(axis=1).toarray(), np.float32).ravel()


def _branches(key: str) -> list[str]:
    return [branch for number in tree_numbers(key) for branch in branches_above(number)[:3]]
