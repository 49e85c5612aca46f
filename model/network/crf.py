"""Linear-chain CRFs as distributions over tags, for all heads and sentences at once.

The recursions run on probabilities that are rescaled at each step. The gradient is the marginals less the gold
counts, so it needs no autograd.
"""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from model.inputs.layout import Indices, SentenceLayout
from model.kernels import kernel

Floats = NDArray[np.float64]
TINY = 1e-300


class Chain:
    """`emissions` is (heads, tags, tokens). `transitions` is (heads, tags + 1, tags + 1), from row to column,
    where the last row starts a sentence, the last column ends one, and minus infinity forbids a step.
    """

    def __init__(
        self, emissions: NDArray[np.floating], transitions: NDArray[np.floating], layout: SentenceLayout
    ) -> None:
        self.layout = layout
        self._transitions = transitions[:, :-1, :-1].astype(np.float64, order="C")
        self._scores = np.array(emissions, dtype=np.float64, order="C")
        self._scores[:, :, layout.firsts] += transitions[:, -1, :-1, None]
        self._scores[:, :, layout.lasts] += transitions[:, :-1, -1, None]
        self.steps: Floats = np.exp(self._transitions)
        # `log_partition` is (heads, sentences), and the others are (heads, tags, tokens).
        self._left, self.ahead, self.marginals, self.log_partition = _forward_backward(
            self._scores, self.steps, layout.firsts, layout.lasts
        )

    @cached_property
    def best(self) -> tuple[Indices, Floats]:
        """The most probable tags, (heads, tokens), and each sentence's score with them, (heads, sentences)."""
        return _viterbi(self._scores, self._transitions, self.layout.firsts, self.layout.lasts)

    def step(self, head: int, tokens: Indices, previous: Indices | int, following: Indices | int) -> Floats:
        """The probability that `tokens` have the tag `following`, given `previous` on the token before."""
        onward = self.steps[head, previous] * self.ahead[head][:, tokens].T  # (tokens, tags)
        chosen: Floats = onward[np.arange(len(tokens)), following] / (onward.sum(axis=1) + TINY)
        return chosen

    def entropy(self) -> Floats:
        """(heads, tokens): the entropy of each token's marginals, in nats."""
        marginals = self.marginals.astype(np.float32)  # Their logarithms are several times quicker.
        entropy: Floats = -(marginals * np.log(marginals + np.float32(1e-30))).sum(axis=1, dtype=np.float64)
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
        expected = self._left[..., :-1] @ (self.ahead * inner)[..., 1:].swapaxes(1, 2) * self.steps
        counted = gold[..., :-1] @ (gold * inner)[..., 1:].swapaxes(1, 2)
        transitions = np.zeros((len(tags), size + 1, size + 1))
        transitions[:, :-1, :-1] = expected - counted
        transitions[:, -1, :-1] = emissions[..., layout.firsts].sum(axis=2)
        transitions[:, :-1, -1] = emissions[..., layout.lasts].sum(axis=2)
        score = (np.take_along_axis(self._scores, tags[:, None], axis=1) * token_weights).sum()
        score += (self._transitions[counted > 0] * counted[counted > 0]).sum()
        return float((self.log_partition * weights).sum() - score), emissions, transitions


@kernel
def _forward_backward(
    scores: Floats, steps: Floats, firsts: Indices, lasts: Indices
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each token's belief from the left, its factor from the right, its marginals, and the log partitions."""
    heads, tags, _ = shape = scores.shape
    left, ahead, marginals = np.empty(shape), np.empty(shape), np.empty(shape)
    log_partition = np.zeros((heads, len(firsts)))
    for head in range(heads):
        for sentence in range(len(firsts)):
            first, last = firsts[sentence], lasts[sentence]
            # On the way out, `ahead` holds each token's own weights and `marginals` what reaches it.
            for token in range(first, last + 1):
                peak, total = scores[head, 0, token], 0.0
                for tag in range(tags):
                    peak = max(peak, scores[head, tag, token])
                for tag in range(tags):
                    reached = 1.0 if token == first else 0.0
                    for other in range(tags if token > first else 0):
                        reached += left[head, other, token - 1] * steps[head, other, tag]
                    weight = math.exp(scores[head, tag, token] - peak)
                    ahead[head, tag, token], marginals[head, tag, token] = weight, reached
                    total += reached * weight
                for tag in range(tags):
                    left[head, tag, token] = marginals[head, tag, token] * ahead[head, tag, token] / total
                log_partition[head, sentence] += math.log(total) + peak
            for token in range(last, first - 1, -1):
                total = 0.0
                for tag in range(tags):
                    onward = 1.0 if token == last else 0.0
                    for other in range(tags if token < last else 0):
                        onward += steps[head, tag, other] * ahead[head, other, token + 1]
                    ahead[head, tag, token] *= onward
                    total += marginals[head, tag, token] * ahead[head, tag, token]
                for tag in range(tags):
                    ahead[head, tag, token] /= total
                    marginals[head, tag, token] *= ahead[head, tag, token]
    return left, ahead, marginals, log_partition


@kernel
def _viterbi(scores: Floats, transitions: Floats, firsts: Indices, lasts: Indices) -> tuple[Indices, Floats]:
    """The best tags, (heads, tokens), and their scores, (heads, sentences)."""
    heads, tags, tokens = scores.shape
    path, totals = np.empty((heads, tokens), np.int64), np.empty((heads, len(firsts)))
    best, came_from = np.empty((tokens, tags)), np.zeros((tokens, tags), np.int64)
    for head in range(heads):
        for sentence in range(len(firsts)):
            first, last = firsts[sentence], lasts[sentence]
            for token in range(first, last + 1):
                for tag in range(tags):
                    most, source = 0.0 if token == first else -math.inf, 0
                    for other in range(tags if token > first else 0):
                        reached = best[token - 1, other] + transitions[head, other, tag]
                        if reached > most:
                            most, source = reached, other
                    best[token, tag], came_from[token, tag] = most + scores[head, tag, token], source
            chosen = 0
            for tag in range(tags):
                chosen = tag if best[last, tag] > best[last, chosen] else chosen
            totals[head, sentence] = best[last, chosen]
            for token in range(last, first - 1, -1):
                path[head, token], chosen = chosen, came_from[token, chosen]
    return path, totals
