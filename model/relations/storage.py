"""A relation model's two files: its structure as JSON, and its weights as plain arrays."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from corpora.errors import UserError
from model.relations.family import Adjustment, Family, RelationClass
from model.relations.weights import Dense, Linear

# Weights are only right for the cues and measures that they were fitted on. Each format has only added to those.
FORMAT = 3
PREFIX = "relations."
_STRUCTURE, _WEIGHTS = f"{PREFIX}json", f"{PREFIX}safetensors"
_FIRST_FORMATS_NAMES = {
    "meetings": "mention_pairs",
    "related_again": "related_stacked",
    "which_again": "which_stacked",
    "advisers": "stacked_on",
    "advice": "stacked",
}
_PARTS = {part.__name__: part for part in (Family, RelationClass, Adjustment, Linear, Dense)}


def files(families: Sequence[Family], language: str) -> dict[str, bytes]:
    arrays: dict[str, np.ndarray] = {}
    names: dict[int, str] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            # Families share their wording.
            arrays[name := names.setdefault(id(value), str(len(arrays)))] = np.ascontiguousarray(value)
            return {"array": name}
        if is_dataclass(value):
            return {type(value).__name__: {field.name: getattr(value, field.name) for field in fields(value)}}
        return {"set": sorted(value)}

    structure = (
        json.dumps({"format": FORMAT, "language": language, "families": families}, default=plain) + "\n"
    )
    return {_STRUCTURE: structure.encode(), _WEIGHTS: safetensors.numpy.save(arrays)}


def read(folder: Path) -> tuple[tuple[Family, ...], str]:
    """The families, and their language."""
    stored = json.loads((folder / _STRUCTURE).read_bytes())
    if stored["format"] > FORMAT:
        raise UserError(f"The relation model in {folder} comes from a newer Curaloop. Upgrade to use it.")
    arrays = safetensors.numpy.load((folder / _WEIGHTS).read_bytes())

    def built(value: Any) -> Any:
        match value:
            case list():
                return tuple(map(built, value))
            case {"array": name}:
                return arrays[name]
            case {"set": members}:
                return frozenset(members)
            case Mapping():
                parts = {_FIRST_FORMATS_NAMES.get(key, key): built(part) for key, part in value.items()}
                return next((_PARTS[key](**parts[key]) for key in parts if key in _PARTS), parts)
        return value

    return tuple(built(stored["families"])), stored.get("language", "en")
