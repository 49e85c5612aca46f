"""The network's emission scores, computed the quick way on a CPU. `Network.forward` is the plain way.

What a token adds to the LSTM's gates is the sum of two rows, one for its form and one for its states. In running
text most of each recur, so each row is computed once. The convolution over a word's characters becomes a sum of
rows from a table, and all products are taken in 16-bit integers.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model.inputs.channels import STATES
from model.inputs.features import Forms
from model.inputs.marks import States
from model.inputs.words import CHARACTERS, LONGEST_WORD, MARGIN, WINDOW, padded_widths
from model.kernels import kernel
from model.network.batch import Batch
from model.network.convolution import convolve
from model.network.integers import Matrix, Singles
from model.network.layout import Indices, SentenceLayout
from model.network.recurrence import gate_factors, recur
from model.network.weights import Weights

Arrays = Mapping[str, NDArray[np.floating]]


@dataclass(frozen=True, slots=True)
class _Direction:
    """One LSTM, whose input has two parts."""

    entering: tuple[Matrix, Matrix]
    bias: Singles
    recurrent: Matrix
    backwards: bool

    @classmethod
    def both(cls, arrays: Arrays, prefix: str, first_size: int) -> list["_Direction"]:
        directions = []
        for number in range(2):
            entering, recurrent, *biases = (
                arrays[f"{prefix}.{number}.{name}_l0"]
                for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            )
            factors = gate_factors(len(recurrent) // 4)
            first, second = map(Matrix.of, np.split(entering.T * factors, [first_size]))
            bias = ((biases[0] + biases[1]) * factors).astype(np.float32)
            directions.append(cls((first, second), bias, Matrix.of(recurrent.T * factors), bool(number)))
        return directions

    def hidden(
        self, parts: tuple[Singles, Singles], rows: tuple[Indices, Indices], layout: SentenceLayout
    ) -> Singles:
        """(tokens, units), where a token's input is one row of each part."""
        first = self.entering[0].times(parts[0], self.bias)
        second = self.entering[1].times(parts[1], np.zeros_like(self.bias))
        return recur((first, second), rows, self.recurrent, layout, backwards=self.backwards)


class TunedNetwork:
    """Holds rearranged copies of a finished network's weights, and no other state."""

    def __init__(self, weights: Weights) -> None:
        self._arrays = arrays = weights.arrays
        self._recipe = recipe = weights.features.recipe
        self._tables = [arrays[f"tables.{number}.weight"] for number in range(len(weights.features.tables))]
        state_size = recipe.feature_size or len(weights.features.channels)
        form_size = arrays["directions.0.weight_ih_l0"].shape[1] - state_size
        self._directions = _Direction.both(arrays, "directions", form_size)
        emission = arrays["emission"].reshape(-1, 2, recipe.units)
        self._emission = [Matrix.of(emission[:, number].T) for number in range(2)]
        self._channels = (
            arrays["channels"]
            .astype(np.float32)
            .reshape(len(weights.features.channels), STATES, recipe.feature_size)
        )
        self._salt = np.random.default_rng(0).integers(2**64, size=len(self._channels), dtype=np.uint64)
        if recipe.characters:
            self._letters = arrays["characters.embedding.weight"].astype(np.float32)
            if recipe.character_encoder == "cnn":
                filters = arrays["characters.convolution.weight"].T.reshape(WINDOW, recipe.character_size, -1)
                table = self._letters @ filters + arrays["characters.convolution.bias"] / WINDOW
                self._filtered = table.astype(np.float32).reshape(WINDOW, CHARACTERS, -1)
            else:
                self._spellers = _Direction.both(arrays, "characters.directions", recipe.character_size)

    def emissions(self, batch: Batch) -> Singles:
        """(heads, tags, tokens)"""
        bias = self._arrays["bias"]
        states, state_numbers = self._embed_states(batch.states)
        parts, rows = (self._embed_forms(batch.forms), states), (batch.numbers, state_numbers)
        left, right = (
            emission.times(direction.hidden(parts, rows, batch.layout), (bias / 2).astype(np.float32).ravel())
            for direction, emission in zip(self._directions, self._emission, strict=True)
        )
        return (left + right).T.reshape(*bias.shape, -1)

    def _embed_forms(self, forms: Forms) -> Singles:
        parts = [table[rows] for table, rows in zip(self._tables, forms.rows.T, strict=True)]
        if self._recipe.characters and self._recipe.character_encoder == "cnn":
            parts.append(convolve(self._filtered, forms.characters, padded_widths(forms.lengths))[0])
        elif self._recipe.characters:
            layout = SentenceLayout(forms.lengths)
            spelled = forms.characters[:, MARGIN:-MARGIN][np.arange(LONGEST_WORD) < forms.lengths[:, None]]
            letters, numbers = np.unique(spelled, return_inverse=True)
            inputs = (self._letters[letters], np.zeros((1, 0), np.float32))
            for speller, last in zip(self._spellers, (layout.lasts, layout.firsts), strict=True):
                parts.append(speller.hidden(inputs, (numbers, np.zeros_like(numbers)), layout)[last])
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def _embed_states(self, states: States) -> tuple[Singles, Indices]:
        """A vector for each distinct row of states, and which of them each token has."""
        states = np.ascontiguousarray(states)
        examples, numbers = _distinct_rows(states, self._salt)
        if not self._recipe.feature_size:
            return states[examples].astype(np.float32), numbers
        return _sum_states(self._channels, states[examples]), numbers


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
