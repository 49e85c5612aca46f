"""A recipe: the settings from which a model is built and trained. docs/model.md explains each."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from corpora.errors import UserError

FOLDER = Path(__file__).parent
NAMES = ("default", "starter", "dictionary-bilstm", "sense-bilstm")

_SWITCHES = {"true": True, "on": True, "yes": True, "1": True}
_SWITCHES |= {"false": False, "off": False, "no": False, "0": False}
_RANGES: dict[str, tuple[float, float]] = {
    "character_size": (1, 1024),
    "character_units": (1, 2048),
    "word_size": (1, 2048),
    "frequent_words": (0, 10_000_000),
    "feature_size": (0, 1024),
    "units": (1, 4096),
    "epochs": (1, 10_000),
    "update_epochs": (1, 10_000),
    "batch_size": (1, 4096),
    "learning_rate": (1e-6, 10),
    "decay": (0.01, 1),
    "dropout": (0, 0.95),
    "word_dropout": (0, 100),
    "feature_dropout": (0, 0.95),
    "noise": (0, 1),
    "held_out": (0, 0.5),
    "patience": (0, 10_000),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """A setting that a stored model lacks takes the value here, so a new setting must default to "as before"."""

    name: str
    labels: tuple[str, ...] = ()

    sentences: Literal["rules", "spacy"] = "rules"
    fold_text: bool = False
    numbers: Literal["zeros", "NUM"] = "zeros"
    characters: bool = True
    character_encoder: Literal["cnn", "bilstm"] = "cnn"
    character_size: int = 24
    character_units: int = 128
    word_size: int = 48
    pretrained: bool = False
    starter_vectors: bool = False
    tune_vectors: bool = False
    frequent_words: int = 50_000
    senses: bool = False
    dictionary: bool = False
    hash_names: bool = False
    feature_size: int = 32
    lexicon: bool = False
    abbreviations: bool = False

    units: int = 128
    heads: Literal["separate", "joint"] = "separate"
    scheme: Literal["iob2", "iobes", "bioes-v"] = "iobes"
    decoder: Literal["crf", "local"] = "crf"
    document_rules: bool = False
    negation_rules: bool = False
    linking: bool = False

    epochs: int = 10
    update_epochs: int = 10
    batch_size: int = 32
    small_batches: bool = False
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: float = 0.001
    decay: float = 1.0
    dropout: float = 0.5
    word_dropout: float = 0.0
    feature_dropout: float = 0.0
    noise: float = 0.0
    averaging: bool = False
    bfloat16: bool = False
    dev: Literal["select", "calibrate"] = "calibrate"
    held_out: float = 0.1
    patience: int = 0

    @classmethod
    def load(cls, name_or_path: str | os.PathLike[str], *, overrides: Mapping[str, str] = {}) -> "Recipe":
        """A recipe that ships, or a TOML file, which changes the recipe it `extends` (else the default)."""
        settings = _read(os.fspath(name_or_path))
        return cls.from_json(
            settings | {key.strip().lower().replace("-", "_"): overrides[key] for key in overrides}
        )

    @classmethod
    def from_json(cls, settings: Mapping[str, Any]) -> "Recipe":
        kinds = {field.name: field.type for field in fields(cls)}
        for key in settings.keys() - kinds.keys():
            close = difflib.get_close_matches(key, kinds, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"The settings are: {', '.join(kinds)}."
            raise UserError(f"Recipes have no setting {key!r}. {hint}")
        recipe = cls(**{key: _parse(key, kinds[key], value) for key, value in settings.items()})
        if recipe.document_rules and recipe.scheme != "iobes":
            raise UserError("The document rules need scheme=iobes. Set that, or document_rules=false.")
        if not recipe.feature_size and (recipe.lexicon or recipe.abbreviations or recipe.hash_names):
            raise UserError("With feature_size=0, lexicon, abbreviations and hash_names must all be false.")
        return recipe

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"labels": list(self.labels)}


def _read(source: str) -> dict[str, Any]:
    shipped = source.lower() in NAMES
    path = FOLDER / f"{source.lower()}.toml" if shipped else Path(source)
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(
            f"There is no recipe {source!r}. Give a TOML file or one of: {', '.join(NAMES)}."
        ) from error
    except ValueError as error:
        raise UserError(f"The recipe {source} is not TOML in UTF-8: {error}") from error
    base = settings.pop("extends", None if shipped else "default")
    if base is not None and base not in NAMES:
        raise UserError(f"The recipe {source} extends {base!r}, which is not one of: {', '.join(NAMES)}.")
    return (_read(base) if base else {}) | {"name": path.stem} | settings


def _parse(key: str, kind: Any, value: Any) -> Any:
    typed = str(value).strip()
    if get_origin(kind) is tuple:
        items = value if isinstance(value, list | tuple) else typed.strip("[]").split(",")
        return tuple(filter(None, (str(item).strip(" '\"") for item in items)))
    if kind is str:
        return typed
    if kind is bool or get_origin(kind) is Literal:
        choices = _SWITCHES if kind is bool else {choice.lower(): choice for choice in get_args(kind)}
        if typed.lower() not in choices:
            expected = "true or false" if kind is bool else " or ".join(get_args(kind))
            raise UserError(f"The setting {key} must be {expected}, not {typed!r}.")
        return choices[typed.lower()]
    low, high = _RANGES[key]
    try:
        if low <= (number := kind(typed)) <= high:
            return number
    except ValueError:
        pass
    noun = "a whole number" if kind is int else "a number"
    raise UserError(f"The setting {key} must be {noun} from {low} to {high}, not {typed!r}.")
