"""A word's spelling as one vector, by a convolution."""

import numpy as np
import torch
from torch import Tensor, nn

from model.inputs.features import Forms
from model.inputs.words import CHARACTERS, WINDOW, padded_widths
from model.network.fused import FusedConvolution


class CharacterConvolution(nn.Module):
    def __init__(self, size: int, units: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(CHARACTERS, size)
        nn.init.normal_(self.embedding.weight, std=0.5)
        self.convolution = nn.Linear(WINDOW * size, units)
        self.size = units

    def forward(self, forms: Forms, *, fused: bool = False) -> Tensor:
        """(forms, size)"""
        widths, layer, letters = padded_widths(forms.lengths), self.convolution, self.embedding.weight
        if fused:
            is_used = np.bincount(forms.characters.ravel(), minlength=CHARACTERS) > 0
            used = self.embedding(torch.from_numpy(np.flatnonzero(is_used)))
            table = used @ layer.weight.T.unflatten(0, (WINDOW, -1)) + layer.bias / WINDOW
            convolved: Tensor = FusedConvolution.apply(
                table, (is_used.cumsum() - 1)[forms.characters], widths
            )
            return convolved
        # A word's last window is repeated up to the width of the longest, which leaves its maximum as it is.
        starts = np.minimum(np.arange(widths.max() + 1), widths[:, None])
        windows = forms.characters[
            np.arange(len(starts))[:, None, None], starts[..., None] + np.arange(WINDOW)
        ]
        filtered: Tensor = layer(self.embedding(torch.as_tensor(windows, device=letters.device)).flatten(2))
        return filtered.amax(dim=1).relu()
