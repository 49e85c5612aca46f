"""Learning what a project is about from its finished tasks, by their words alone."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Scores = NDArray[np.float32]

_ANNOTATED, _SKIPPED = 1.0, -0.5
# A finished task is a fact, while a sampled document is only presumed to be off the subject.
_WEIGHT_OF_FINISHED = 10
# The tasks that the pool chose were all above the bar, so counting them in would raise it again and again.
_MOST_BELOW_BAR = 12
# With no skip, a pool of which this share passes the bar is simply like its finished tasks.
_NO_SUBJECT = 0.4
# About the squared length of ten rare words.
_LEAST_SQUARE = 200


@dataclass(frozen=True, slots=True)
class Relevance:
    """A document is relevant if its score reaches the `bar`.

    `of_sample` has the score that each sampled document would get had it not been learned from.
    """

    # Shape (words, 2): each word's weight, and the square of its rarity.
    weights: Scores
    offset: float
    bar: float
    of_sample: Scores

    def scores(self, documents: "csr_array") -> Scores:
        sums: Scores = documents @ self.weights
        return sums[:, 0] / _lengths(sums[:, 1]) + np.float32(self.offset)


def learn(annotated: "csr_array", skipped: "csr_array", sample: "csr_array") -> Relevance | None:
    """Ridge regression over rare words, against a sample of the pool. None if nothing sets any of it apart."""
    from scipy.sparse import vstack

    sizes = [documents.shape[0] for documents in (annotated, skipped, sample)]
    if not (sizes[0] or sizes[1]) or not sizes[2]:
        return None
    every = vstack([annotated, skipped, sample], format="csr")
    rarity = np.log((sum(sizes) + 2) / (every.sum(axis=0) + 1))
    vectors = every.multiply(rarity).multiply(1 / _lengths(every @ rarity**2)[:, None]).tocsr()
    targets = np.repeat([_ANNOTATED, _SKIPPED, 0], sizes)
    penalties = np.repeat([1 / _WEIGHT_OF_FINISHED, 1 / _WEIGHT_OF_FINISHED, 1], sizes)
    inverse = np.linalg.inv((vectors @ vectors.T).toarray() + 1 + np.diag(penalties))
    shares = inverse @ targets
    left_out = targets - shares / np.diag(inverse)
    of_annotated, _, of_sample = np.split(left_out, np.cumsum(sizes)[:2])
    if sizes[0]:
        if not sizes[1] and np.mean(of_sample >= np.median(of_annotated)) >= _NO_SUBJECT:
            return None
        bar = np.quantile(of_annotated, np.clip(_MOST_BELOW_BAR / sizes[0], 0.25, 0.5))
    else:
        bar = np.median(of_sample)
    weights = np.stack([(vectors.T @ shares) * rarity, rarity**2], axis=1)
    return Relevance(
        weights.astype(np.float32), float(shares.sum()), float(bar), of_sample.astype(np.float32)
    )


def _lengths(squares: Scores) -> Scores:
    """A text of a few words would otherwise be the most typical of all, by one of them."""
    return np.sqrt(np.maximum(squares, _LEAST_SQUARE))
