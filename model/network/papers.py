"""A word's spelling as one vector by a BiLSTM, as the two papers have it."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

from model.inputs.features import Forms
from model.inputs.words import CHARACTERS, MARGIN


class CharacterLstm(nn.Module):
    def __init__(self, size: int, units: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(CHARACTERS, size)
        nn.init.normal_(self.embedding.weight, std=0.5)
        self.directions = nn.ModuleList(nn.LSTM(size, units) for _ in range(2))
        self.size = 2 * units

    def forward(self, forms: Forms, *, fused: bool = False) -> Tensor:
        """(forms, size)"""
        places, lengths, finals = np.arange(forms.lengths.max())[None], torch.as_tensor(forms.lengths), []
        for lstm, order in zip(self.directions, (places, forms.lengths[:, None] - 1 - places), strict=True):
            letters = np.take_along_axis(forms.characters, MARGIN + order, axis=1).T
            embedded = self.embedding(torch.as_tensor(letters, device=self.embedding.weight.device))
            finals.append(lstm(pack_padded_sequence(embedded, lengths, enforce_sorted=False))[1][0][0])
        return torch.cat(finals, dim=1)
