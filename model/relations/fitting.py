"""Fitting the weights. Only training imports this, and with it torch, SciPy and scikit-learn."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from model.network.runtime import limit_threads
from model.relations.features.cues import BUCKETS
from model.relations.features.inputs import Examples
from model.relations.features.pairs import Flags, Floats, Ints
from model.relations.weights import Dense, Linear

_ITERATIONS = 40
_CURVATURE = 0.1  # Of the log loss, at a typical example.
# A cue with no greater weight for any class is not stored.
_LEAST_WEIGHT = 0.004
# The bias is fitted as a measure with this value, which leaves it nearly free.
_BIAS_SCALE = 2.0
_NETWORKS, _UNITS, _EPOCHS = 3, 32, 10


class LinearFit:
    """A softmax regression whose weights all have a standard normal prior. `scales` says how much each part counts.

    `right` is (examples, classes), and flags the classes that an example may be. `offsets` are added to the logits.
    """

    def __init__(
        self, examples: Examples, scales: Mapping[str, float], right: Flags, offsets: np.ndarray | None = None
    ) -> None:
        self._right, self._offsets = right, np.zeros(right.shape) if offsets is None else offsets
        self._scales = {name: scale for name, scale in scales.items() if name in examples.blocks}
        self._measures = {
            name: (examples.measures[name], scales[name]) for name in scales if name not in self._scales
        }
        cues = [sparse.csr_matrix((0, BUCKETS), dtype=np.float32)]
        owned = [sparse.csr_matrix((examples.size, 0), dtype=np.float32)]
        for name, scale in self._scales.items():
            block = examples.blocks[name]
            rows, size = block.cues.rows, block.cues.size
            values = (scale / np.bincount(rows)[rows] ** 0.5).astype(np.float32)
            cues.append(sparse.csr_matrix((values, (rows, block.cues.buckets)), (size, BUCKETS)))
            places = np.tile(np.arange(examples.size), len(block.rows)), np.concatenate(block.rows)
            owned.append(
                sparse.csr_matrix((np.ones(len(places[0]), np.float32), places), (examples.size, size))
            )
        self._cues, self._owned = sparse.vstack(cues, "csr"), sparse.hstack(owned, "csr")

    def on(self, chosen: Ints) -> Linear:
        """Fit the examples with these numbers."""
        right, offsets = self._right[chosen], self._offsets[chosen].astype(np.float32)
        owned = self._owned[chosen]
        used = np.unique(owned.indices)
        owned, cues = owned[:, used], self._cues[used]
        # Of the cues that occur once, only one that has its row to itself is worth a weight.
        is_alone = (np.diff(cues.indptr) == 1).repeat(np.diff(cues.indptr))
        buckets = np.flatnonzero(np.bincount(cues.indices, 1 + is_alone) > 1)
        cues = cues[:, buckets]
        standards = {name: _standard(part[chosen], scale) for name, (part, scale) in self._measures.items()}
        parts = [(self._measures[name][0][chosen] - mean) * unit for name, (mean, unit) in standards.items()]
        dense = np.column_stack([*parts, np.full(len(chosen), _BIAS_SCALE)]).astype(np.float32)

        solved = _solve(owned, cues, dense, right, offsets)
        sizes = np.cumsum([len(buckets), *(part.shape[1] for part in parts)])
        of_cues, *of_measures, bias = np.split(solved, sizes)
        bias, measures = bias[0] * _BIAS_SCALE, {}
        for (name, (mean, unit)), weights in zip(standards.items(), of_measures, strict=True):
            measures[name] = (weights * unit[:, None]).astype(np.float32)
            bias -= mean @ measures[name]
        kept = np.abs(of_cues).max(axis=1) > _LEAST_WEIGHT
        stored = buckets[kept].astype(np.int32), of_cues[kept].astype(np.float16)
        return Linear(self._scales, *stored, measures, bias.astype(np.float32))


class _SparseProduct(torch.autograd.Function):
    """SciPy's product with two constant sparse matrices, since torch's own doubles the time of a fit."""

    @staticmethod
    def forward(context: Any, weights: torch.Tensor, matrices: Any, transposed: Any) -> torch.Tensor:
        context.transposed = transposed
        return torch.from_numpy(matrices[0] @ (matrices[1] @ weights.numpy()))

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        return _SparseProduct.apply(gradient, context.transposed, None), None, None


def _solve(
    owned: sparse.csr_matrix, cues: sparse.csr_matrix, dense: Floats, right: Flags, offsets: Floats
) -> np.ndarray:
    """The likeliest weights, (cues + measures, classes), for the inputs `owned @ cues` and `dense`."""
    limit_threads()
    # L-BFGS searches where the loss curves about as much in every direction, which takes a fraction of the steps.
    uses = np.bincount(owned.indices, minlength=owned.shape[1])
    curves, axes = np.linalg.eigh(_CURVATURE * dense.T.astype(float) @ dense)
    scaling = (1 + _CURVATURE * (cues.power(2).T @ uses))[:, None] ** -0.5, axes * (1 + curves) ** -0.5
    unit, turn, measures, fixed, allowed = (
        torch.tensor(part, dtype=torch.float32) for part in (*scaling, dense, offsets, right.T)
    )
    searched = torch.zeros(len(unit) + len(turn), right.shape[1], requires_grad=True)
    enough = min(0.02, 5e-5 * len(right))  # A step that gains fewer nats is the last.
    optimiser = torch.optim.LBFGS(
        [searched],
        max_iter=_ITERATIONS,
        history_size=5,
        tolerance_change=enough,
        line_search_fn="strong_wolfe",
    )
    transposed = cues.T, owned.T

    def weights() -> tuple[torch.Tensor, torch.Tensor]:
        of_cues, of_measures = searched.tensor_split([len(unit)])
        return unit * of_cues, turn @ of_measures

    def loss() -> torch.Tensor:
        searched.grad = None
        of_cues, of_measures = weights()
        logits = _SparseProduct.apply(of_cues, (owned, cues), transposed) + fixed.addmm(measures, of_measures)
        likelihood = (logits.T.softmax(0) * allowed).sum(0) + 1e-20
        total: torch.Tensor = (
            of_cues.square().sum() + of_measures.square().sum()
        ) / 2 - likelihood.log().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return torch.vstack(weights()).detach().numpy()


def refit(inputs: Floats, kept: Floats, right: Flags, scale: float, barred: np.ndarray | float = 0) -> Dense:
    """A linear model that departs from the weights `kept`, (inputs, classes), as far as the examples show cause."""
    examples = Examples({}, {"inputs": inputs}, len(inputs))
    fitted = LinearFit(examples, {"inputs": scale}, right, inputs @ kept + barred).on(np.arange(len(inputs)))
    hidden, output = np.zeros((len(kept), 0), np.float32), np.zeros((0, kept.shape[1]), np.float32)
    return Dense(hidden, np.zeros(0, np.float32), output, kept + fitted.measures["inputs"], fitted.bias)


def with_networks(linear: Dense, inputs: Floats, related: Flags, seed: int) -> Dense:
    """Half of a linear model's logit for whether a pair is related, and half the mean of a few small networks'.

    The networks may read more inputs than it does.
    """
    mean, unit = _standard(inputs, 1)
    share, standardised = 0.5 / _NETWORKS, (inputs - mean) * unit
    with warnings.catch_warnings():
        # Stopping early is what keeps them from fitting the noise.
        warnings.simplefilter("ignore", ConvergenceWarning)
        networks = [
            MLPClassifier(
                (_UNITS,),
                alpha=1.0,
                max_iter=_EPOCHS,
                learning_rate_init=0.002,
                batch_size=min(256, len(inputs) // 32),
                random_state=(seed + number) % 2**32,
            ).fit(standardised, related)
            for number in range(_NETWORKS)
        ]
    hidden = np.hstack([network.coefs_[0] for network in networks]) * unit[:, None]
    output = np.vstack([network.coefs_[1] for network in networks]) * [0, share]
    bias = linear.bias / 2 + [0, share * sum(network.intercepts_[1][0] for network in networks)]
    hidden_bias = np.hstack([network.intercepts_[0] for network in networks]) - mean @ hidden
    direct = np.pad(linear.direct / 2, ((0, len(hidden) - len(linear.direct)), (0, 0)))
    return Dense(*(part.astype(np.float32) for part in (hidden, hidden_bias, output, direct, bias)))


def _standard(values: Floats, scale: float) -> tuple[Floats, Floats]:
    """What to subtract from each column and multiply it by. A column that hardly varies is not blown up."""
    return values.mean(axis=0), scale / np.maximum(values.std(axis=0), 0.1)
