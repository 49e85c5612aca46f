"""Linear-chain CRFs as distributions over tags, for all heads and sentences at once.

The recursions run in numpy on probabilities that are rescaled at each step: with so few tags the cost is in
the number of calls, which autograd would multiply. The gradient is the marginals less the gold counts.
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from model.network.layout import Indices, SentenceLayout

Floats = NDArray[np.float64]
_TINY = 1e-300


class Chain:
    """`emissions` is (heads, tags, tokens). `transitions` is (heads, tags + 1, tags + 1), from row to column,
    where the last row starts a sentence, the last column ends one, and minus infinity forbids a step.
    """

    def __init__(
        self, emissions: NDArray[np.floating], transitions: NDArray[np.floating], layout: SentenceLayout
    ) -> None:
        self.layout = layout
        self._transitions = transitions[:, :-1, :-1].astype(np.float64)
        self._scores = np.array(emissions, dtype=np.float64, order="C")
        self._scores[:, :, layout.firsts] += transitions[:, -1, :-1, None]
        self._scores[:, :, layout.lasts] += transitions[:, :-1, -1, None]
        self._steps = np.exp(self._transitions)
        peaks = self._scores.max(axis=1, keepdims=True)
        weights = np.exp(self._scores - peaks)
        before, after = self._messages(weights)
        self._left = before * weights
        scales = self._left.sum(axis=1, keepdims=True)
        self._left /= scales
        self._ahead = weights * after
        self._ahead /= (before * self._ahead).sum(axis=1, keepdims=True)
        self.marginals: Floats = before * self._ahead  # (heads, tags, tokens)
        # (heads, sentences)
        self.log_partition: Floats = np.add.reduceat((np.log(scales) + peaks)[:, 0], layout.firsts, axis=1)

    def _messages(self, weights: Floats) -> tuple[Floats, Floats]:
        """What the tokens before, and those after, say about each token's tag."""
        packed = np.stack([weights.take(order, axis=2) for order in self.layout.packed])
        steps = np.stack([self._steps.swapaxes(1, 2), self._steps])
        messages = np.ones_like(packed)  # (2, heads, tags, tokens)
        at = 0
        for count, following in zip(self.layout.counts, self.layout.counts[1:], strict=False):
            belief = messages[..., at : at + following] * packed[..., at : at + following]
            belief /= belief.sum(axis=2, keepdims=True)
            at += count
            messages[..., at : at + following] = steps @ belief
        left, right = self.layout.unpacked
        return messages[0].take(left, axis=2), messages[1].take(right, axis=2)

    @cached_property
    def _best(self) -> Floats:
        """(heads, tags, packed tokens): the score of the best path up to each token and tag."""
        best: Floats = self._scores.take(self.layout.packed[0], axis=2)
        at = 0
        for count, following in zip(self.layout.counts, self.layout.counts[1:], strict=False):
            reached = best[:, :, None, at : at + following] + self._transitions[..., None]
            at += count
            best[..., at : at + following] += reached.max(axis=1)
        return best

    def best_score(self) -> Floats:
        """(heads, sentences): the best path's score, which less `log_partition` is its log probability."""
        scores: Floats = self._best[:, :, self.layout.unpacked[0, self.layout.lasts]].max(axis=1)
        return scores

    def best_path(self) -> Indices:
        """(heads, tokens): the most probable tags."""
        tags = self._best.argmax(axis=1)
        heads = np.arange(len(tags))[:, None]
        at = self.layout.size
        for following, count in zip(self.layout.counts[::-1], self.layout.counts[-2::-1], strict=False):
            at -= following
            into = self._transitions[heads, :, tags[:, at : at + following]].swapaxes(1, 2)
            here = slice(at - count, at - count + following)
            tags[:, here] = (self._best[..., here] + into).argmax(axis=1)
        path: Indices = tags[:, self.layout.unpacked[0]]
        return path

    def step(self, head: int, tokens: Indices, previous: Indices | int, following: Indices | int) -> Floats:
        """The probability that `tokens` have the tag `following`, given `previous` on the token before."""
        onward = self._steps[head, previous] * self._ahead[head][:, tokens].T  # (tokens, tags)
        chosen: Floats = onward[np.arange(len(tokens)), following] / (onward.sum(axis=1) + _TINY)
        return chosen

    def entropy(self) -> Floats:
        """(heads, tokens): the entropy of each token's marginals, in nats."""
        entropy: Floats = -(self.marginals * np.log(self.marginals + _TINY)).sum(axis=1)
        return entropy

    def loss(self, tags: Indices, weights: Floats) -> tuple[float, Floats, Floats]:
        """The weighted negative log likelihood, and its gradients for the emissions and the transitions.

        `tags` is (heads, tokens). `weights` is (heads, sentences), and zero where a head is not annotated.
        """
        layout = self.layout
        size = self.marginals.shape[1]
        token_weights = np.repeat(weights, layout.lengths, axis=1)[:, None]
        gold = (tags[:, None] == np.arange(size)[:, None]).astype(np.float64)
        emissions = (self.marginals - gold) * token_weights
        inner = token_weights.copy()
        inner[..., layout.firsts] = 0
        expected = self._left[..., :-1] @ (self._ahead * inner)[..., 1:].swapaxes(1, 2) * self._steps
        counted = gold[..., :-1] @ (gold * inner)[..., 1:].swapaxes(1, 2)
        transitions = np.zeros((len(tags), size + 1, size + 1))
        transitions[:, :-1, :-1] = expected - counted
        transitions[:, -1, :-1] = emissions[..., layout.firsts].sum(axis=2)
        transitions[:, :-1, -1] = emissions[..., layout.lasts].sum(axis=2)
        score = (np.take_along_axis(self._scores, tags[:, None], axis=1) * token_weights).sum()
        score += (self._transitions[counted > 0] * counted[counted > 0]).sum()
        return float((self.log_partition * weights).sum() - score), emissions, transitions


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
