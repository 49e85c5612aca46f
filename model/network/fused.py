"""The BiLSTM, the character convolution and the CRF's loss, each as one step of torch's autograd.

On batches as small as ours, torch's own layers spend most of their time outside the arithmetic.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from model.inputs.layout import Indices, SentenceLayout
from model.network.convolution import convolve, table_gradient
from model.network.crf import Chain, Floats
from model.network.integers import Matrix
from model.network.recurrence import gate_factors, recur, unwind


class FusedLstm(torch.autograd.Function):
    """One direction, from (tokens, inputs) to (tokens, units). The first `fixed` inputs get no gradient."""

    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, fixed: int, layout: SentenceLayout, backwards: bool, *weights: Tensor
    ) -> Tensor:
        entering, recurrent, *biases = weights
        factors, bias = gate_factors(recurrent.shape[1]), (biases[0] + biases[1]).numpy()
        gates = (inputs @ entering.T).mul_(torch.from_numpy(factors))
        cells = np.empty((layout.size, recurrent.shape[1]), np.float32)
        matrix = Matrix.of(recurrent.detach().T.contiguous().numpy())
        hidden = recur(
            (gates.numpy(), (bias * factors)[None]),
            (np.arange(layout.size), np.zeros(layout.size, np.int64)),
            replace(matrix, scales=matrix.scales * factors),
            layout,
            backwards=backwards,
            cells=cells,
        )
        ctx.save_for_backward(inputs, entering, recurrent)
        ctx.kept = gates, cells, hidden, fixed, layout, backwards
        return torch.from_numpy(hidden)

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        inputs, entering, recurrent = ctx.saved_tensors
        gates, cells, hidden, fixed, layout, backwards = ctx.kept
        del ctx.kept  # The gates are overwritten, so this can be done only once.
        transposed = Matrix.of(recurrent.detach().numpy())
        unwind(gates.numpy(), cells, outer[0].contiguous().numpy(), transposed, layout, backwards=backwards)
        before = np.roll(hidden, -1 if backwards else 1, axis=0)
        before[layout.lasts if backwards else layout.firsts] = 0
        to_inputs = torch.nn.functional.pad(gates @ entering[:, fixed:], (fixed, 0))
        to_weights = gates.T @ inputs, gates.T @ torch.from_numpy(before)
        to_bias = gates.sum(dim=0)
        return to_inputs, None, None, None, *to_weights, to_bias, to_bias.clone()


class FusedConvolution(torch.autograd.Function):
    """`convolve`, for a table that is being learned."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, characters: Indices, widths: Indices) -> Tensor:
        vectors, windows = convolve(table.detach().contiguous().numpy(), characters, widths)
        ctx.kept = characters, windows, table.shape[1]
        return torch.from_numpy(vectors)

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        return torch.from_numpy(table_gradient(outer[0].contiguous().numpy(), *ctx.kept)), None, None


class NegativeLogLikelihood(torch.autograd.Function):
    """`Chain.loss` for autograd."""

    @staticmethod
    def forward(
        ctx: Any,
        emissions: Tensor,
        transitions: Tensor,
        layout: SentenceLayout,
        tags: Indices,
        weights: Floats,
    ) -> Tensor:
        chain = Chain(emissions.numpy(force=True), transitions.numpy(force=True), layout)
        loss, *gradients = chain.loss(tags, weights)
        ctx.save_for_backward(*(torch.from_numpy(gradient).to(emissions) for gradient in gradients))
        return emissions.new_tensor(loss)

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * outer[0] for gradient in ctx.saved_tensors), None, None, None
