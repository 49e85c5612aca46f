"""A word's spelling as one vector, by a convolution or by a BiLSTM."""

import numpy as np
import torch
from torch import Tensor, nn

from model.inputs.features import Forms
from model.inputs.words import CHARACTERS, LONGEST_WORD, MARGIN, WINDOW, padded_widths
from model.network.fused import FusedConvolution
from model.network.layout import Indices, SentenceLayout


class CharacterEncoder(nn.Module):
    def __init__(self, kind: str, size: int, units: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(CHARACTERS, size)
        nn.init.normal_(self.embedding.weight, std=0.5)
        self.convolution = nn.Linear(WINDOW * size, units) if kind == "cnn" else None
        self.directions = nn.ModuleList(nn.LSTM(size, units) for _ in range(2) if kind == "bilstm")
        self.size = units if kind == "cnn" else 2 * units

    def forward(self, forms: Forms, *, fused: bool = False) -> Tensor:
        """(forms, size)"""
        if self.convolution is None:
            return self._recur(forms)
        widths = padded_widths(forms.lengths)
        if fused:
            is_used = np.bincount(forms.characters.ravel()) > 0
            letters = self.embedding(self._tensor(np.flatnonzero(is_used)))
            table = (
                letters @ self.convolution.weight.T.unflatten(0, (WINDOW, -1))
                + self.convolution.bias / WINDOW
            )
            convolved: Tensor = FusedConvolution.apply(
                table, (is_used.cumsum() - 1)[forms.characters], widths
            )
            return convolved
        groups = [(forms[np.flatnonzero(widths == width)], width) for width in np.unique(widths)]
        vectors = torch.cat([self._convolve(group, width) for group, width in groups])
        places = np.argsort(np.argsort(widths, kind="stable"))
        return vectors.index_select(0, self._tensor(places))

    def _convolve(self, forms: Forms, width: int) -> Tensor:
        assert self.convolution is not None
        windows = forms.characters[:, np.arange(width + 1)[:, None] + np.arange(WINDOW)]
        filtered: Tensor = self.convolution(self.embedding(self._tensor(windows)).flatten(2))
        # max keeps the positions, which makes its gradient cheap; amax is quicker without them.
        return (filtered.max(dim=1).values if filtered.requires_grad else filtered.amax(dim=1)).relu()

    def _recur(self, forms: Forms) -> Tensor:
        """What torch's LSTMs would give, without padding and with one input product for each letter."""
        layout = SentenceLayout(forms.lengths)
        spelled = forms.characters[:, MARGIN:-MARGIN][np.arange(LONGEST_WORD) < forms.lengths[:, None]]
        letters, numbers = np.unique(spelled, return_inverse=True)
        embedded = self.embedding(self._tensor(letters))
        entering, recurrent, *biases = (
            torch.stack(pair) for pair in zip(*(lstm.parameters() for lstm in self.directions), strict=True)
        )
        table = (embedded @ entering.mT + (biases[0] + biases[1])[:, None]).flatten(0, 1)
        rows = self._tensor(numbers[layout.packed] + len(letters) * np.arange(2)[:, None])
        hidden = cell = table.new_zeros(2, layout.counts[0], self.size // 2)
        finals: list[Tensor] = []
        for step, following in zip(rows.split(layout.counts, dim=1), [*layout.counts[1:], 0], strict=True):
            gates = table.index_select(0, step.flatten()).unflatten(0, step.shape)
            if finals:
                gates = gates.baddbmm(hidden, recurrent.mT)
            remember, keep, candidate, show = gates.chunk(4, dim=2)
            cell = torch.addcmul(keep.sigmoid() * cell, remember.sigmoid(), candidate.contiguous().tanh())
            hidden, final = (show.sigmoid() * cell.tanh()).tensor_split([following], dim=1)
            cell = cell[:, :following]
            finals.append(final)
        # The first step has every word, longest first, and the longest end last.
        ordered = torch.cat(finals[::-1], dim=1).transpose(0, 1).flatten(1)
        return ordered.index_select(0, self._tensor(layout.unpacked[0, layout.firsts]))

    def _tensor(self, indices: Indices) -> Tensor:
        return torch.as_tensor(indices, device=self.embedding.weight.device)
