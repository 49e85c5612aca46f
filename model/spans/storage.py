"""The files of a model's branches. What a later branch shares with the first is stored, and loaded, once."""

import gzip
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from model.inputs.features import Features
from model.network.weights import Weights
from model.recipes.recipe import Recipe
from model.spans.branch import Branch
from model.spans.calibration import Calibration
from model.spans.evidence import SIGNALS

_CONTENTS_FILE = "model.json"
_SHARED = "(as in the first branch)"
# A model of release 0.1.0 did not store its prior, which was this.
_FIRST_PRIOR = dict(
    zip(SIGNALS, (-0.43, 0.71, 1.69, 2.06, -0.6, 2.26, 0.56, 1.7, 0.84, -0.74, -3.2), strict=False)
)


def write(folder: Path, recipe: Recipe, branches: Sequence[Branch], *, beside: Branch | None = None) -> None:
    """A branch that is stored elsewhere counts as the first, if the others are written and read `beside` it."""
    first = beside or branches[0]
    names = [f"branch-{number}" for number in range(1, len(branches) + 1)]
    first_inputs, first_weights = first.features.stored(), first.weights.stored()
    for branch, name in zip(branches, names, strict=True):
        inputs, weights = branch.features.stored(), branch.weights.stored()
        if beside or name != names[0]:
            inputs = {key: _without(value, first_inputs.get(key)) for key, value in inputs.items()}
            weights = {
                key: own for key, own in weights.items() if not np.array_equal(own, first_weights[key])
            }
        arrays = {key: inputs.pop(key) for key in list(inputs) if isinstance(inputs[key], np.ndarray)}
        stored = inputs | {"heads": branch.weights.heads, "experience": branch.experience}
        stored |= {"calibration": branch.calibration.weights, "prior": branch.calibration.prior}
        (folder / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(stored).encode(), 6, mtime=0))
        (folder / f"{name}.safetensors").write_bytes(safetensors.numpy.save(weights))
        if arrays:
            (folder / f"{name}.names.safetensors").write_bytes(safetensors.numpy.save(arrays))
    contents = {"recipe": recipe.to_json(), "branches": names}
    (folder / _CONTENTS_FILE).write_text(json.dumps(contents, indent=1) + "\n", encoding="utf-8")


def read(folder: Path, device: str, *, beside: Branch | None = None) -> tuple[Recipe, tuple[Branch, ...]]:
    contents = json.loads((folder / _CONTENTS_FILE).read_bytes())
    recipe, branches = Recipe.from_json(contents["recipe"]), list[Branch]()
    first = beside.features.stored() if beside else {}
    shared = beside.weights.arrays if beside else {}
    for name in contents["branches"]:
        own = json.loads(gzip.decompress((folder / f"{name}.json.gz").read_bytes()))
        if (names := folder / f"{name}.names.safetensors").exists():
            own |= safetensors.numpy.load_file(names)
        whole = {key: _with(value, first.get(key)) for key, value in own.items()}
        arrays = {**shared, **safetensors.numpy.load_file(folder / f"{name}.safetensors")}
        weights = Weights(Features.load(whole, recipe), tuple(map(tuple, own["heads"])), arrays, device)
        calibration = Calibration(own["calibration"], own.get("prior", _FIRST_PRIOR))
        branches.append(Branch(weights, calibration, own["experience"]))
        first, shared = first or whole, shared or arrays
    return recipe, tuple(branches)


def _without(own: Any, first: Any) -> Any:
    """A value with a mark in place of itself, or of some of its items, where the first branch has the same."""
    if np.array_equal(own, first) if isinstance(own, np.ndarray) else own and own == first:
        return _SHARED
    if isinstance(own, Mapping) and first:
        return {key: _SHARED if item == first.get(key) else item for key, item in own.items()}
    if isinstance(own, list) and first and len(own) == len(first):
        return [_SHARED if item == other else item for item, other in zip(own, first, strict=True)]
    return own


def _with(own: Any, first: Any) -> Any:
    if isinstance(own, dict):
        return {key: first[key] if item == _SHARED else item for key, item in own.items()}
    if isinstance(own, list) and first:
        return [first[at] if item == _SHARED else item for at, item in enumerate(own)]
    return first if isinstance(own, str) and own == _SHARED else own
