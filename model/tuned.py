"""The network's emission scores, computed the quick way. `Network.forward` is the plain way.

A token's input depends only on its form and its states, and in running text most such pairs recur. Their
product with the LSTM's input weights, two thirds of its work, is therefore taken once for each distinct pair.
What is left of a step is one matrix product and two sigmoids, for both directions at once and with no padding.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from model.layout import Indices, Layout, ranges
from model.network import Batch, Network

# Sentences that are stepped through together: few enough that their gates stay in a core's own cache.
_GROUP = 160


class TunedNetwork:
    """Holds rearranged copies of a finished network's weights, and no other state."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._units = units = network.recipe.units

        def stacked(name: str) -> Tensor:
            return torch.stack([lstm.get_parameter(name).detach() for lstm in network.directions])

        # tanh(x) = 2 sigmoid(2x) - 1, and torch's sigmoid is several times quicker than its tanh. So the
        # candidate gate is doubled, the cell is kept doubled, and the hidden state is kept halved.
        doubled = torch.ones(4 * units, device=network.device)
        doubled[2 * units : 3 * units] = 2
        self._input = (stacked("weight_ih_l0") * doubled[:, None]).mT.contiguous()  # (2, inputs, gates)
        self._bias = ((stacked("bias_ih_l0") + stacked("bias_hh_l0")) * doubled)[:, None]
        self._recurrent = (
            2 * stacked("weight_hh_l0") * doubled[:, None]
        ).mT.contiguous()  # (2, units, gates)
        emission = network.emission.detach().flatten(0, 1)
        self._emission = (2 * emission).view(-1, 2, units).permute(1, 2, 0).contiguous()  # (2, units, scores)

    @torch.inference_mode()
    def emissions(self, batch: Batch) -> NDArray[np.float32]:
        """(heads, tags, tokens)"""
        network, layout = self._network, batch.layout
        pairs = np.column_stack([batch.numbers.astype(np.uint32)[:, None].view(np.uint8), batch.states])
        keys = np.ascontiguousarray(pairs).view(f"S{pairs.shape[1]}")[:, 0]
        _, examples, numbers = np.unique(keys, return_index=True, return_inverse=True)
        forms = network.embed_forms(batch.forms).index_select(0, self._tensor(batch.numbers[examples]))
        inputs = torch.cat([forms, network.embed_states(batch.states[examples])], dim=1)
        gates = torch.baddbmm(self._bias, inputs.expand(2, -1, -1), self._input).flatten(0, 1)

        scores = np.empty((layout.size, self._emission.shape[2]), dtype=np.float32)
        by_length = np.argsort(-layout.lengths, kind="stable")
        for start in range(0, len(by_length), _GROUP):
            sentences = by_length[start : start + _GROUP]
            group = Layout(layout.lengths[sentences])
            tokens = ranges(layout.firsts[sentences], group.lengths)
            rows = numbers[tokens][group.packed] + np.array([[0], [len(examples)]])
            left, right = self._recur(gates, rows, group.counts).numpy(force=True)
            scores[tokens] = left[group.unpacked[0]] + right[group.unpacked[1]]
        scores += network.bias.numpy(force=True).ravel()
        return scores.T.reshape(*network.bias.shape, -1)

    def _recur(self, inputs: Tensor, rows: Indices, counts: list[int]) -> Tensor:
        """Each direction's share of the scores, (2, packed tokens, scores), from rows of input gates."""
        units = self._units
        steps = np.repeat(np.arange(len(counts)), counts)
        by_step = self._tensor(rows.ravel()[np.argsort(np.tile(steps, 2), kind="stable")])
        hidden = inputs.new_zeros(2, counts[0], units)
        cell = torch.zeros_like(hidden)
        scores = []
        for count, chosen in zip(counts, by_step.split([2 * count for count in counts]), strict=True):
            if count < hidden.shape[1]:
                hidden, cell = hidden[:, :count], cell[:, :count]
            gates = inputs.index_select(0, chosen).view(2, count, -1).baddbmm_(hidden, self._recurrent)
            remember, keep, candidate, show = gates.sigmoid_().chunk(4, dim=2)
            cell.mul_(keep).addcmul_(remember, candidate, value=4).sub_(remember, alpha=2)
            hidden = cell.sigmoid().sub_(0.5).mul_(show)
            scores.append(hidden.bmm(self._emission))
        return torch.cat(scores, dim=1)

    def _tensor(self, indices: Indices) -> Tensor:
        return torch.as_tensor(indices, device=self._network.device)
