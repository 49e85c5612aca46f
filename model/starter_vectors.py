"""The starter's word vectors, which can be read without torch."""

from pathlib import Path

import numpy as np

from model.card import STARTER, Card
from model.network.runtime import CPU
from model.spans import storage
from model.vectors import Vectors

NAME = "(starter)"


def starter_vectors(folder: Path = STARTER) -> Vectors:
    """They were learned without labels, and training left them fixed."""
    Card.read(folder, verify=True)
    weights = storage.read(folder, CPU)[1][0].weights
    matrix = weights.arrays["tables.0.weight"][1:].astype(np.float32)
    return Vectors(NAME, "word", weights.features.tables[0].keys, matrix, origin="the starter model")
