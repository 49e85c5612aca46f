"""What a network takes in and which tags it gives, in terms that need no torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpora.text.overlap_scheme import BIOES_V
from corpora.text.schemes import IOB2, IOBES, OUTSIDE, Scheme
from model.inputs.features import Forms
from model.inputs.marks import States
from model.network.layout import Indices, SentenceLayout
from model.recipes.recipe import Recipe


@dataclass(frozen=True, slots=True)
class Batch:
    """Sentences end to end: token n is form `numbers[n]`, and has the channel states `states[n]`."""

    forms: Forms
    numbers: Indices
    states: States
    layout: SentenceLayout


def scheme_of(recipe: Recipe) -> Scheme:
    if recipe.scheme == "bioes-v":
        return BIOES_V
    return IOB2 if recipe.scheme == "iob2" else IOBES


def forbidden_steps(scheme: Scheme, tags: Sequence[str]) -> NDArray[np.bool_]:
    """(tags + 1, tags + 1), from row to column. The last row starts a sentence, and the last column ends one."""
    edges = [*tags, OUTSIDE]
    return np.array([[not scheme.allows(first, second) for second in edges] for first in edges])
