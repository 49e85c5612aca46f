"""The network's emission scores, computed the quick way on a CPU. `Network.forward` is the plain way.

What a token adds to the LSTM's gates is the sum of two rows, one for its form and one for its states. In running
text most of each recur, so each row is computed once. The convolution over a word's characters becomes a sum of
rows from a table, and all products are taken in 16-bit integers.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from model.inputs.channels import STATES, States
from model.inputs.features import Features
from model.inputs.layout import Indices
from model.inputs.words import WINDOW, padded_widths
from model.kernels import kernel
from model.network.batch import Batch
from model.network.convolution import convolve
from model.network.integers import Matrix, Singles
from model.network.recurrence import gate_factors, recur


class TunedNetwork:
    """Holds rearranged copies of a finished network's weights, and no other state."""

    def __init__(self, arrays: Mapping[str, NDArray[np.floating]], features: Features) -> None:
        recipe = features.recipe
        self._tables = [arrays[f"tables.{number}.weight"] for number in range(len(features.tables))]
        filters = arrays["characters.convolution.weight"].T.reshape(WINDOW, recipe.character_size, -1)
        table = arrays["characters.embedding.weight"].astype(np.float32) @ filters
        self._filtered = (table + arrays["characters.convolution.bias"] / WINDOW).astype(np.float32)
        self._channels = arrays["channels"].astype(np.float32).reshape(-1, STATES, recipe.feature_size)
        self._salt = np.random.default_rng(0).integers(2**64, size=len(self._channels), dtype=np.uint64)
        self._bias = (arrays["bias"] / 2).astype(np.float32)  # Each direction adds half.
        self._directions: list[tuple[Singles, list[Matrix]]] = []
        emission, factors = arrays["emission"].reshape(-1, 2, recipe.units), gate_factors(recipe.units)
        for number in range(2):
            entering, recurrent, *biases = (
                arrays[f"directions.{number}.{name}_l0"]
                for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            )
            by_form, by_states = np.split(entering.T * factors, [-recipe.feature_size])
            matrices = map(Matrix.of, (by_form, by_states, recurrent.T * factors, emission[:, number].T))
            self._directions.append((((biases[0] + biases[1]) * factors).astype(np.float32), list(matrices)))

    def emissions(self, batch: Batch) -> Singles:
        """(heads, tags, tokens)"""
        parts = [table[rows] for table, rows in zip(self._tables, batch.forms.rows.T, strict=True)]
        parts.append(convolve(self._filtered, batch.forms.characters, padded_widths(batch.forms.lengths))[0])
        forms = np.concatenate(parts, axis=1, dtype=np.float32)
        examples, numbers = _distinct_rows(np.ascontiguousarray(batch.states), self._salt)
        states, halves = _sum_states(self._channels, batch.states[examples]), []
        for number, (bias, (by_form, by_states, recurrent, emission)) in enumerate(self._directions):
            gates = by_form.times(forms, bias), by_states.times(states, np.zeros_like(bias))
            hidden = recur(gates, (batch.numbers, numbers), recurrent, batch.layout, backwards=bool(number))
            halves.append(emission.times(hidden, self._bias.ravel()))
        return (halves[0] + halves[1]).T.reshape(*self._bias.shape, -1)


@kernel
def _distinct_rows(states: States, salt: NDArray[np.uint64]) -> tuple[Indices, Indices]:
    """The first row of each kind, and each row's kind. Rows are told apart by a hash of 64 bits."""
    size = 2 * len(states) + 1
    slots, hashes = np.full(size, -1, np.int64), np.empty(size, np.uint64)
    examples, numbers = np.empty(len(states), np.int64), np.empty(len(states), np.int64)
    kinds = 0
    for row in range(len(states)):
        hash = np.uint64(0)
        for channel in range(len(salt)):
            hash += salt[channel] * np.uint64(states[row, channel])
        slot = np.int64(hash % np.uint64(size))
        while slots[slot] >= 0 and hashes[slot] != hash:
            slot = np.int64((slot + 1) % size)
        if slots[slot] < 0:
            slots[slot], hashes[slot], examples[kinds] = kinds, hash, row
            kinds += 1
        numbers[row] = slots[slot]
    return examples[:kinds], numbers


@kernel
def _sum_states(vectors: Singles, states: States) -> Singles:
    """`vectors` is (channels, STATES, size)."""
    sums = np.zeros((len(states), vectors.shape[2]), np.float32)
    for row in range(len(states)):
        total = sums[row]
        for channel in range(len(vectors)):
            vector = vectors[channel, states[row, channel]]
            for at in range(len(total)):
                total[at] += vector[at]
    return sums
