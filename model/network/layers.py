"""The network of every recipe: word, character and feature inputs, a BiLSTM, and a list of heads."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import takewhile

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from model.inputs.channels import PROJECT, STATES, States
from model.inputs.features import Features, Forms
from model.inputs.layout import SentenceLayout
from model.inputs.words import UNKNOWN
from model.network.batch import Batch, Head, forbidden_steps, scheme_of
from model.network.characters import CharacterConvolution
from model.network.fused import FusedLstm
from model.network.papers import CharacterLstm
from model.network.runtime import limit_threads


class Network(nn.Module):
    """All heads have as many labels, so their weights are stacked and they are computed as one."""

    def __init__(self, features: Features, heads: Sequence[Head]) -> None:
        super().__init__()
        limit_threads()
        self.features, self.heads = features, tuple(heads)
        self.recipe = recipe = features.recipe
        self.scheme = scheme_of(recipe)
        self.tags = [self.scheme.tags(head) for head in heads]

        self.tables = nn.ModuleList(
            nn.Embedding(len(word_table.keys) + 1, word_table.size, sparse=True).requires_grad_(
                word_table.trainable
            )
            for word_table in features.tables
        )
        spelling = CharacterConvolution if recipe.character_encoder == "cnn" else CharacterLstm
        self.characters = (
            spelling(recipe.character_size, recipe.character_units) if recipe.characters else None
        )
        self.channels = nn.Parameter(torch.zeros(len(features.channels) * STATES, recipe.feature_size))
        size = sum(table.size for table in features.tables) + (self.characters.size if self.characters else 0)
        size += recipe.feature_size or len(features.channels)
        self.directions = nn.ModuleList(nn.LSTM(size, recipe.units) for _ in range(2))

        shape = (len(heads), len(self.tags[0]))
        self.emission = nn.Parameter(torch.randn(*shape, 2 * recipe.units) / (2 * recipe.units) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(shape))
        steps = torch.zeros(len(heads), shape[1] + 1, shape[1] + 1)
        self.learned_transitions = nn.Parameter(steps, requires_grad=recipe.decoder == "crf")
        self._forbidden = torch.from_numpy(forbidden_steps(recipe, heads[0]))

    @property
    def device(self) -> torch.device:
        return self.bias.device

    @torch.no_grad()
    def grown(self, features: Features, heads: Sequence[Head]) -> "Network":
        """A copy with these heads, and room for more words and channels, that scores the old heads as before."""
        new = Network(features, heads).to(self.device).eval()
        new.characters, new.directions = deepcopy((self.characters, self.directions))
        for own, old in zip(new.tables.parameters(), self.tables.parameters(), strict=True):
            own[: len(old)], own[len(old) :] = old, old[UNKNOWN]
        new.channels[: len(self.channels)] = self.channels
        if features.in_project and not self.features.in_project and PROJECT in features.channels:
            row = STATES * features.channels.index(PROJECT)
            new.channels[row + 1] = new.channels[row]
        for at, was in [(at, self.heads.index(head)) for at, head in enumerate(heads) if head in self.heads]:
            new.emission[at], new.bias[at] = self.emission[was], self.bias[was]
            new.learned_transitions[at] = self.learned_transitions[was]
        return new

    @torch.no_grad()
    def blended(self, heads: Sequence[Head], shares: NDArray[np.floating]) -> "Network":
        """A copy with these heads in place of its own. `shares` (new heads, old heads) says what each is made of."""
        new, mix = self.grown(self.features, heads), torch.as_tensor(shares).to(self.bias)
        for name in ("emission", "bias", "learned_transitions"):
            new.get_parameter(name).copy_(torch.tensordot(mix, self.get_parameter(name), dims=1))
        return new

    def transitions(self) -> Tensor:
        """As `Chain` takes them."""
        return self.learned_transitions.masked_fill(self._forbidden.to(self.device), -torch.inf)

    def embed_forms(self, forms: Forms, *, fused: bool = False) -> Tensor:
        """(forms, size)"""
        rows = torch.as_tensor(forms.rows, device=self.device)
        parts = [table(rows[:, index]) for index, table in enumerate(self.tables)]
        return torch.cat([*parts, self.characters(forms, fused=fused)] if self.characters else parts, dim=1)

    def embed_states(self, states: States) -> Tensor:
        """(tokens, feature_size): the sum of each state's vector or, with a size of 0, the bits themselves."""
        if not self.recipe.feature_size:
            return torch.as_tensor(states.astype(np.float32), device=self.device)
        present = np.zeros((len(states), len(self.channels)), dtype=np.float32)
        np.put_along_axis(present, states + STATES * np.arange(states.shape[1]), 1, axis=1)
        return torch.as_tensor(present, device=self.device) @ self.channels

    def forward(self, batch: Batch, *, fused: bool = False, bfloat16: bool = False) -> Tensor:
        """Emission scores, (heads, tags, tokens). `fused` is quicker on a CPU, and `bfloat16` on one that has it."""
        forms = self.embed_forms(batch.forms, fused=fused)
        numbers = torch.as_tensor(batch.numbers, device=self.device)
        inputs = self._drop(
            torch.cat([forms.index_select(0, numbers), self.embed_states(batch.states)], dim=1)
        )
        if fused and not bfloat16:
            tables = takewhile(lambda weights: not weights.requires_grad, self.tables.parameters())
            fixed = sum(weights.shape[1] for weights in tables)
            outputs = [
                FusedLstm.apply(inputs, fixed, batch.layout, bool(number), *lstm.parameters())
                for number, lstm in enumerate(self.directions)
            ]
        else:
            outputs = self._recur(inputs, batch.layout, bfloat16)
        hidden = self._drop(torch.cat(outputs, dim=1))
        scores = nn.functional.linear(hidden, self.emission.flatten(0, 1), self.bias.flatten())
        return scores.T.reshape(*self.bias.shape, -1)

    def _recur(self, inputs: Tensor, layout: SentenceLayout, bfloat16: bool) -> list[Tensor]:
        padded, unpadded = (torch.as_tensor(each, device=self.device) for each in layout.padded())
        outputs = []
        for lstm, order, places in zip(self.directions, padded, unpadded, strict=True):
            steps = inputs.index_select(0, order.flatten()).view(*order.shape, -1)
            # oneDNN compiles a kernel for each new shape, so only the LSTM, with few shapes, uses bfloat16.
            with torch.autocast("cpu", enabled=bfloat16):
                outputs.append(lstm(steps)[0].flatten(0, 1).float().index_select(0, places))
        return outputs

    @torch.inference_mode()
    def emissions(self, batch: Batch) -> NDArray[np.float32]:
        """`forward` as an array, with no gradient."""
        return self.forward(batch).numpy(force=True)

    def _drop(self, values: Tensor) -> Tensor:
        """Dropout from random bytes, eight to a draw; torch's own took a sixth of a training step."""
        if not self.training or not self.recipe.dropout:
            return values
        draws = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=self.device).random_(
            -(2**63), None
        )
        cut = round(256 * self.recipe.dropout)
        kept = draws.view(torch.uint8)[: values.numel()].view(values.shape).float().sub_(cut - 1).clamp_(0, 1)
        return values * kept.mul_(256 / (256 - cut))
