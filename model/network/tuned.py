"""The network's emission scores, computed the quick way. `Network.forward` is the plain way.

A token's input depends only on its form and its states, and in running text most such pairs recur. Their
product with the LSTM's input weights, two thirds of its work, is therefore taken once for each distinct pair.
What is left of a step is one matrix product and two sigmoids, for both directions at once and with little padding.
The convolution over a word's characters becomes a sum of rows from a table.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from model.network.layers import Batch, Network
from model.network.layout import Indices, SentenceLayout, ranges
from model.network.runtime import has_fast_bfloat16

# Sentences that are stepped through together: few enough that their gates stay in a core's own cache.
_GROUP = 128
# oneDNN compiles a kernel for each shape of a bfloat16 product, so row counts are rounded up to these.
_STEP_ROWS = 4
_INPUT_ROWS = 128


class TunedNetwork:
    """Holds rearranged copies of a finished network's weights, and no other state."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._units = units = network.recipe.units
        in_bfloat16 = network.recipe.bfloat16 and has_fast_bfloat16(network.device)
        self._dtype = torch.bfloat16 if in_bfloat16 else torch.float32
        self._step_rows, self._input_rows = (_STEP_ROWS, _INPUT_ROWS) if in_bfloat16 else (1, 1)
        self._letters = network.characters.tabulate() if network.characters else None
        # tanh(x) = 2 sigmoid(2x) - 1, and torch's sigmoid is several times quicker than its tanh. So the
        # candidate gate is doubled, the cell is kept doubled, and the hidden state is kept halved.
        doubled = torch.ones(4 * units, device=network.device)
        doubled[2 * units : 3 * units] = 2

        def gates(name: str) -> Tensor:
            weights = [lstm.get_parameter(name).detach().view(4 * units, -1).T for lstm in network.directions]
            return torch.stack(weights) * doubled

        self._input = torch.cat(list(gates("weight_ih_l0")), dim=1).to(self._dtype)  # (inputs, 2 * gates)
        self._bias = (gates("bias_ih_l0") + gates("bias_hh_l0")).flatten().to(self._dtype)
        self._recurrent = (2 * gates("weight_hh_l0")).to(self._dtype)  # (2, units, gates)
        self._half = torch.tensor(0.5, device=network.device)  # A number would be made a tensor at each step.
        emission = 2 * network.emission.detach().view(-1, 2, units)
        self._emission = emission.transpose(0, 1).contiguous()  # (2, scores, units)

    @torch.inference_mode()
    def emissions(self, batch: Batch) -> NDArray[np.float32]:
        """(heads, tags, tokens)"""
        layout, bias = batch.layout, self._network.bias.numpy(force=True)
        gates, numbers = self._input_gates(batch)
        scores = np.empty((bias.size, layout.size), dtype=np.float32)
        by_length = np.argsort(-layout.lengths, kind="stable")
        for start in range(0, len(by_length), _GROUP):
            sentences = by_length[start : start + _GROUP]
            group = SentenceLayout(layout.lengths[sentences])
            tokens = ranges(layout.firsts[sentences], group.lengths)
            rows = 2 * numbers[tokens][group.padded] + np.arange(2)[:, None, None]
            left, right = self._recur(gates, rows, group.counts).numpy(force=True)
            scores[:, tokens] = left.take(group.unpacked[0], axis=1) + right.take(group.unpacked[1], axis=1)
        scores += bias.reshape(-1, 1)
        return scores.reshape(*bias.shape, -1)

    def _input_gates(self, batch: Batch) -> tuple[Tensor, Indices]:
        """Two rows of gates, one a direction, for each distinct input; and which input each token has."""
        network = self._network
        pairs = np.column_stack([batch.numbers.astype(np.uint32)[:, None].view(np.uint8), batch.states])
        keys = np.ascontiguousarray(pairs).view(f"S{pairs.shape[1]}")[:, 0]
        _, examples, numbers = np.unique(keys, return_index=True, return_inverse=True)
        examples = np.pad(examples, (0, -len(examples) % self._input_rows))
        forms = network.embed_forms(batch.forms, self._letters)
        forms = forms.index_select(0, self._tensor(batch.numbers[examples]))
        inputs = torch.cat([forms, network.embed_states(batch.states[examples])], dim=1).to(self._dtype)
        gates = inputs.new_empty(len(inputs), len(self._bias))
        for rows, out in zip(inputs.split(4 * _INPUT_ROWS), gates.split(4 * _INPUT_ROWS), strict=True):
            torch.addmm(self._bias, rows, self._input, out=out)
        return gates.view(2 * len(gates), -1), numbers

    def _recur(self, inputs: Tensor, rows: Indices, counts: list[int]) -> Tensor:
        """Each direction's share of the scores, (2, scores, packed tokens). `rows` is (2, steps, sentences)."""
        widths = [count + -count % self._step_rows for count in counts]
        steps = np.pad(rows, ((0, 0), (0, 0), (0, widths[0] - counts[0]))).swapaxes(0, 1)
        wanted = np.arange(widths[0]) < np.array(widths)[:, None, None]
        chosen = self._tensor(steps[wanted.repeat(2, axis=1)]).split([2 * width for width in widths])
        hidden = self._emission.new_zeros(2, widths[0], self._units)
        cell = torch.zeros_like(hidden)
        states = []
        for count, width, step in zip(counts, widths, chosen, strict=True):
            if width < hidden.shape[1]:
                hidden, cell = hidden[:, :width], cell[:, :width]
            gates = inputs.index_select(0, step).view(2, width, -1)
            gates = gates.baddbmm_(hidden.to(self._dtype), self._recurrent).float().sigmoid_()
            remember, keep, candidate, show = gates.chunk(4, dim=2)
            cell.mul_(keep).addcmul_(remember, candidate, value=4).sub_(remember, alpha=2)
            hidden = cell.sigmoid().sub_(self._half).mul_(show)
            states.append(hidden if count == width else hidden[:, :count])
        return self._emission.bmm(torch.cat(states, dim=1).mT)

    def _tensor(self, indices: Indices) -> Tensor:
        return torch.as_tensor(indices, device=self._network.device)
