"""Where a new label's branch begins: the starter's network, taught MeSH's branches as an extra task.

It reads which branch the names around each token lie in, and has a head for each branch and for each of the
starter's labels. `benchmarks.starter.head_start` builds it. Tagging never loads it.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from model.card import STARTER
from model.inputs.joined import JoinedTexts
from model.network.batch import Head
from model.network.runtime import CPU
from model.network.weights import Weights
from model.spans import storage
from model.spans.branch import Branch
from model.spans.training.sources import Example

FOLDER = Path(__file__).parents[2] / "head_start"
_VECTORS = "tables.0.weight"
_COMPARED = 100  # Documents, on which a new label is compared with the heads.


@cache
def _shipped() -> Branch:
    return storage.read(FOLDER, CPU, beside=storage.read(STARTER, CPU)[1][0])[1][0]


def suits(branch: Branch) -> bool:
    """Whether a branch descends from this release's starter, so that the two can be one model's."""
    own, theirs = _shipped().weights.arrays, branch.weights.arrays
    is_alike = all(np.shape(theirs.get(name, ())) == own[name].shape for name in own if "directions" in name)
    return is_alike and np.array_equal(own[_VECTORS], theirs[_VECTORS])


def for_heads(heads: Sequence[Head], examples: Sequence[Example]) -> Branch:
    """Each new head is a blend of those whose mentions cover the same tokens as its own in these examples."""
    start, examples = _shipped(), examples[:_COMPARED]
    joined = JoinedTexts([example.tokenized for example in examples])
    inside = start.find(joined).inside
    found = np.array([inside[label] for label in start.labels])  # (old heads, tokens)
    marked = np.zeros((len(heads), joined.size))
    for (at, _), example in zip(joined.placed(), examples, strict=True):
        for span in example.spans:
            marked[[span.label in head for head in heads], at + span.start : at + span.end] = 1
    dice = marked @ found.T / (marked.sum(axis=1, keepdims=True) + found.sum(axis=1) + 1)
    shares = dice**2 + np.finfo(float).tiny
    network = start.weights.network().blended(heads, shares / shares.sum(axis=1, keepdims=True))
    return Branch(Weights.of(network), start.calibration)
