"""The CRF's loss as a function that torch can differentiate."""

from typing import Any

import torch

from model.inputs.layout import Indices, SentenceLayout
from model.network.crf import Chain, Floats


class NegativeLogLikelihood(torch.autograd.Function):
    """`Chain.loss` for autograd."""

    @staticmethod
    def forward(
        ctx: Any,
        emissions: torch.Tensor,
        transitions: torch.Tensor,
        layout: SentenceLayout,
        tags: Indices,
        weights: Floats,
    ) -> torch.Tensor:
        chain = Chain(emissions.numpy(force=True), transitions.numpy(force=True), layout)
        loss, *gradients = chain.loss(tags, weights)
        ctx.save_for_backward(*(torch.from_numpy(gradient).to(emissions) for gradient in gradients))
        return emissions.new_tensor(loss)

    @staticmethod
    def backward(ctx: Any, *outer: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return *(gradient * outer[0] for gradient in ctx.saved_tensors), None, None, None
