"""One choice about whole documents: ridge regression over TF-IDF, with probabilities from cross-validation."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from corpora.document import Document
from model.choices.classifier import Answer, Classifier, Features, Floats, answer_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_WORD, _TITLE_END = re.compile(r"[^\W_]{2,}"), re.compile(r"(?<=[.?\]])\s|\n")
# A word's first letters stand in for its stem, and a paper's opening for all of it.
_STEM, _OPENING = 6, 5000
# The words and the title's words each have a vector of this length. A key's last bit says which it is in.
_LENGTHS = np.array([1, 0.45], np.float32)
_PENALTY, _PENALTY_OF_CALIBRATION, _FOLDS = 10.0, 0.5, 5
# Every answer weighs the same in all, and the rarest, which is the one that is looked for, this many times more.
_RAREST = 3
# An answer is given where it is this likely, once it has been right that often in so many cross-validated cases.
_SURE, _LEAST_SURE = 0.9, 20
# Of each answer. The time to learn grows with the cube of their number.
_MOST_EXAMPLES = 1500


@dataclass(frozen=True, eq=False)
class DocumentChoice:
    """`weights` has shape (keys, answers). `proven` are the answers that may be given."""

    name: str
    proven: tuple[Answer, ...]
    keys: NDArray[np.uint32]
    rarity: Floats
    weights: Floats
    bias: Floats
    calibration: Classifier

    @classmethod
    def learn(cls, name: str, documents: Sequence[Document]) -> Self | None:
        """None until two answers have been given. Beside a single one, as of a flag, the blank is the other."""
        by_answer: dict[Answer, list[str]] = {}
        for document in documents:
            if (answer := answer_of(document.answers.get(name))) or by_answer:
                by_answer.setdefault(answer, []).append(document.text)
        answers = sorted(by_answer.keys() - {()} if len(by_answer) > 2 else by_answer)
        if len(answers) < 2:
            return None
        totals = np.array([len(by_answer[answer]) for answer in answers])
        kept = [by_answer[answer][:: -(-len(by_answer[answer]) // _MOST_EXAMPLES)] for answer in answers]
        counts, words = np.array(list(map(len, kept))), [words_of(text) for texts in kept for text in texts]
        right = np.repeat(np.arange(len(answers)), counts)
        keys, frequencies = np.unique(np.concatenate([own for own, _ in words]), return_counts=True)
        if not len(keys):
            return None
        rarity = (np.log((len(words) + 1) / (frequencies + 1)) + 1).astype(np.float32)
        vectors, wanted = _vectors(words, keys, rarity), np.eye(len(answers))[right]
        importance = (np.where(np.arange(len(answers)) == totals.argmin(), _RAREST, 1) / counts)[right]
        inverse = np.linalg.inv(
            (vectors @ vectors.T).toarray() + 1 + np.diag(_PENALTY * importance.mean() / importance)
        )
        duals = inverse @ wanted
        # Each fold has its share of each answer. Leaving out one paper would tip the balance against its own.
        left_out = np.empty_like(wanted)
        for fold in (np.arange(first, len(words), _FOLDS) for first in range(min(_FOLDS, len(words)))):
            left_out[fold] = wanted[fold] - np.linalg.solve(inverse[np.ix_(fold, fold)], duals[fold])
        # Under so strong a penalty, scores spread in proportion to the number of examples.
        centre = importance @ wanted / importance.sum()
        left_out = (left_out - centre) * _FOLDS / (_FOLDS - 1)
        calibration = Classifier.fit(
            answers,
            list(map(_named, left_out)),
            [answers[number] for number in right],
            penalty=_PENALTY_OF_CALIBRATION,
            counts=(totals / counts)[right],
        )
        sure = calibration.shares(list(map(_named, left_out))) >= _SURE
        hits = (sure * wanted).sum(axis=0) / np.maximum(sure.sum(axis=0), _LEAST_SURE)
        proven = tuple(answer for answer, share in zip(answers, hits, strict=True) if share >= _SURE)
        weights, bias = (own.astype(np.float32) for own in (vectors.T @ duals, duals.sum(axis=0) - centre))
        return cls(name, proven, keys, rarity, weights, bias, calibration)

    @property
    def answers(self) -> tuple[Answer, ...]:
        return self.calibration.answers

    def scores(self, texts: Sequence[str]) -> Floats:
        """(texts, answers), from about -1 to 1. They order texts well before there are enough for probabilities."""
        scores: Floats = _vectors(list(map(words_of, texts)), self.keys, self.rarity) @ self.weights
        return scores + self.bias

    def answer(self, text: str) -> Answer:
        """It is blank unless it is sure."""
        [shares] = self.shares([text])
        best = self.answers[shares.argmax()]
        return best if best in self.proven and shares.max() >= _SURE else ()

    def shares(self, texts: Sequence[str]) -> Floats:
        """(texts, answers)"""
        return self.calibration.shares(list(map(_named, self.scores(texts))))


def words_of(text: str) -> tuple[NDArray[np.uint32], Floats]:
    """The keys of its different stems, and the logarithms of their counts."""
    opening, counts = text[:_OPENING].lower(), Counter[int]()
    for block, part in enumerate((opening, _TITLE_END.split(opening, maxsplit=1)[0])):
        counts.update(zlib.crc32(word[:_STEM].encode()) & ~1 | block for word in _WORD.findall(part))
    return np.fromiter(counts, np.uint32), 1 + np.log(np.fromiter(counts.values(), np.float32))


def _vectors(
    words: Sequence[tuple[NDArray[np.uint32], Floats]], keys: NDArray[np.uint32], rarity: Floats
) -> "csr_array":
    """(texts, keys). A word that was not learned from is left out."""
    from scipy.sparse import csr_array

    own, counts = (np.concatenate(column) for column in zip(*words, strict=True))
    rows = np.repeat(np.arange(len(words)), [len(each) for each, _ in words])
    columns = np.minimum(keys.searchsorted(own), len(keys) - 1)
    known = keys[columns] == own
    own, rows, columns = own[known], rows[known], columns[known]
    values, blocks = counts[known] * rarity[columns], 2 * rows + own % 2
    values *= _LENGTHS[own % 2] / np.sqrt(np.bincount(blocks, values**2))[blocks]
    return csr_array((values, (rows, columns)), shape=(len(words), len(keys)))


def _named(scores: Floats) -> Features:
    # Scores are small, and the penalty is to fall on a slope that is steep for them.
    return {"": 10.0} | {str(number): 10 * float(score) for number, score in enumerate(scores)}
