"""Multinomial logistic regression over named features, which may start from another's opinion."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Features = Mapping[str, float]
# The options that are ticked. None is an answer too.
Answer = tuple[str, ...]
Floats = NDArray[np.float32]

_STEPS = 150


def answer_of(given: object) -> Answer:
    return (
        tuple(sorted(map(str, given))) if isinstance(given, list) else () if given is None else (str(given),)
    )


@dataclass(frozen=True, eq=False)
class Classifier:
    """`weights` has shape (keys, answers), and `keys` are the features' hashes, in order."""

    answers: tuple[Answer, ...]
    keys: NDArray[np.uint32]
    weights: Floats

    @classmethod
    def fit(
        cls,
        answers: Sequence[Answer],
        examples: Sequence[Features],
        right: Sequence[Answer],
        *,
        penalty: float,
        offsets: Floats | None = None,
        counts: Floats | None = None,
    ) -> Self:
        """`offsets`, of shape (examples, answers), are added to the logits. Only what they get wrong is learned.

        `counts` says how many examples each stands for.
        """
        from scipy.optimize import minimize
        from scipy.sparse import csr_array

        hashes, values, rows = _flattened(examples)
        keys, columns = np.unique(hashes, return_inverse=True)
        inputs = csr_array((values.astype(float), (rows, columns)), shape=(len(examples), len(keys)))
        wanted = np.eye(len(answers))[[answers.index(answer) for answer in right]]
        times = np.ones(len(examples)) if counts is None else counts

        def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            weights = flat.reshape(len(keys), len(answers))
            shares = _softmax(inputs @ weights + (0 if offsets is None else offsets))
            total = -times @ np.log((shares * wanted).sum(axis=1) + 1e-30) + penalty / 2 * (flat @ flat)
            return total, (inputs.T @ ((shares - wanted) * times[:, None]) + penalty * weights).ravel()

        start, options = np.zeros(len(keys) * len(answers)), {"maxiter": _STEPS, "ftol": 1e-6}
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
        return cls(tuple(answers), keys, best.reshape(len(keys), len(answers)).astype(np.float32))

    def shares(self, examples: Sequence[Features], offsets: Floats | None = None) -> Floats:
        """(examples, answers)"""
        hashes, values, rows = _flattened(examples)
        places = np.minimum(self.keys.searchsorted(hashes), len(self.keys) - 1)
        logits = np.zeros((len(examples), len(self.answers)), np.float32)
        np.add.at(logits, rows, self.weights[places] * (values * (self.keys[places] == hashes))[:, None])
        return _softmax(logits + (0 if offsets is None else offsets))


def _flattened(examples: Sequence[Features]) -> tuple[NDArray[np.uint32], Floats, NDArray[np.int64]]:
    """Each feature's hash, its value, and the number of its example."""
    names = (name.encode(errors="replace") for example in examples for name in example)
    values = (value for example in examples for value in example.values())
    rows = np.repeat(np.arange(len(examples)), [len(example) for example in examples])
    return np.fromiter(map(zlib.crc32, names), np.uint32), np.fromiter(values, np.float32), rows


def _softmax(logits: np.ndarray) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares
