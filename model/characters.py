"""A word's spelling as one vector, by a convolution or by a BiLSTM."""

import numpy as np
import torch
from torch import Tensor, nn

from model.inputs.features import Forms
from model.inputs.words import CHARACTERS, LONGEST_WORD, MARGIN

_WINDOW = 4
# Words are padded to the first of these that they fit, so a word's vector does not depend on its batch.
_WIDTHS = (3, 6, 9, 13, LONGEST_WORD)


class CharacterEncoder(nn.Module):
    def __init__(self, kind: str, size: int, units: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(CHARACTERS, size)
        nn.init.normal_(self.embedding.weight, std=0.5)
        self.convolution = nn.Linear(_WINDOW * size, units) if kind == "cnn" else None
        self.directions = nn.ModuleList(nn.LSTM(size, units) for _ in range(2) if kind == "bilstm")
        self.size = units if kind == "cnn" else 2 * units

    def forward(self, forms: Forms) -> Tensor:
        """(forms, size)"""
        buckets = np.searchsorted(_WIDTHS, forms.lengths)
        groups = [
            (forms[np.flatnonzero(buckets == bucket)], _WIDTHS[bucket]) for bucket in np.unique(buckets)
        ]
        encode = self._recur if self.convolution is None else self._convolve
        vectors = torch.cat([encode(group, width) for group, width in groups])
        places = np.argsort(np.argsort(buckets, kind="stable"))
        return vectors.index_select(0, torch.as_tensor(places, device=vectors.device))

    def _convolve(self, forms: Forms, width: int) -> Tensor:
        assert self.convolution is not None
        windows = forms.characters[:, np.arange(width + 1)[:, None] + np.arange(_WINDOW)]
        embedded = self.embedding(torch.as_tensor(windows, device=self.embedding.weight.device))
        filtered: Tensor = self.convolution(embedded.flatten(2))  # (forms, windows, units)
        # max keeps the positions, which makes its gradient cheap; amax is quicker without them.
        return (filtered.max(dim=1).values if filtered.requires_grad else filtered.amax(dim=1)).relu()

    def _recur(self, forms: Forms, width: int) -> Tensor:
        device = self.embedding.weight.device
        steps = np.arange(min(width, forms.lengths.max()))[:, None]
        words = np.arange(len(forms.lengths))
        last = torch.as_tensor((forms.lengths - 1) * len(words) + words, device=device)
        finals = []
        for lstm, places in zip(self.directions, (steps, (forms.lengths - 1 - steps).clip(0)), strict=True):
            characters = torch.as_tensor(forms.characters[words, MARGIN + places], device=device)
            finals.append(lstm(self.embedding(characters))[0].flatten(0, 1).index_select(0, last))
        return torch.cat(finals, dim=1)
