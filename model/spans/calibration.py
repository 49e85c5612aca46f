"""Weighing a candidate's signals into the probability that it is exactly right: a logistic regression."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from model.network.crf import Floats
from model.spans.evidence import SIGNALS

# Written by benchmarks/starter/calibration.py.
BUILT_IN_FILE = Path(__file__).with_suffix(".json")
_PRIOR_STRENGTH = 4.0


@dataclass(frozen=True, slots=True)
class Calibration:
    """Weights by label and signal. A label has the `prior` until held-out documents of its own say otherwise."""

    weights: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    prior: Mapping[str, float] = field(default_factory=lambda: json.loads(BUILT_IN_FILE.read_bytes()))

    def scores(self, label: str, signals: Floats) -> Floats:
        """(candidates,), from (candidates, signals)."""
        return _sigmoid(signals @ self._vector(label))

    def refit(
        self, label: str, signals: Floats, right: Floats, *, strength: float = _PRIOR_STRENGTH
    ) -> "Calibration":
        """Move one label's weights as far as these held-out candidates warrant, by Newton's method."""
        start = weights = self._vector(label)
        for _ in range(40):
            scores = _sigmoid(signals @ weights)
            gradient = signals.T @ (scores - right) + strength * (weights - start)
            curvature = (signals.T * scores * (1 - scores)) @ signals + strength * np.eye(len(SIGNALS))
            step = np.linalg.solve(curvature, gradient)
            weights = weights - step / max(1.0, 4 * np.abs(step).max())
        return Calibration(
            {**self.weights, label: dict(zip(SIGNALS, weights.round(4).tolist(), strict=True))}, self.prior
        )

    def _vector(self, label: str) -> Floats:
        weights = self.weights.get(label, self.prior)
        return np.array([weights.get(signal, 0.0) for signal in SIGNALS])


def _sigmoid(values: Floats) -> Floats:
    probabilities: Floats = 0.5 + 0.5 * np.tanh(values / 2)
    return probabilities
