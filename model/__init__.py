"""Documents in, scored spans out. Names load on first use, so that importing this package needs no torch."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from model.pipeline import Prediction
    from model.recipes.recipe import Recipe
    from model.tagger import Tagger
    from model.training import train

__all__ = ["Prediction", "Recipe", "Tagger", "train"]

_MODULES = {"Prediction": "pipeline", "Recipe": "recipes.recipe", "Tagger": "tagger", "train": "training"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"model.{_MODULES[name]}"), name)
