"""A recipe: the settings from which a model is built and trained. default.toml explains each."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import Field, TypeAdapter, ValidationError

from corpora.errors import UserError

FOLDER = Path(__file__).parent
NAMES = ("default", "starter", "dictionary-bilstm", "sense-bilstm")


@dataclass(frozen=True, slots=True, kw_only=True)
class PaperSettings:
    """Only the two papers' recipes change these. The code for their other values is in the modules `papers`."""

    sentences: Literal["rules", "spacy"] = "rules"
    numbers: Literal["zeros", "NUM"] = "zeros"
    characters: bool = True
    character_encoder: Literal["cnn", "bilstm"] = "cnn"
    tune_vectors: bool = False
    senses: bool = False
    heads: Literal["separate", "joint"] = "separate"
    scheme: Literal["iob2", "iobes", "bioes-v"] = "iobes"
    decoder: Literal["crf", "local"] = "crf"
    optimizer: Literal["adam", "sgd"] = "adam"
    dev: Literal["select", "calibrate"] = "calibrate"
    patience: Annotated[int, Field(ge=0, le=10_000)] = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe(PaperSettings):
    """A setting that a stored model lacks takes the value here, so a new setting must default to "as before"."""

    name: str
    labels: tuple[str, ...] = ()

    fold_text: bool = False
    character_size: Annotated[int, Field(ge=1, le=1024)] = 24
    character_units: Annotated[int, Field(ge=1, le=2048)] = 128
    word_size: Annotated[int, Field(ge=1, le=2048)] = 48
    word_patterns: bool = False
    pretrained: bool = False
    starter_vectors: bool = False
    starter_network: bool = False
    frequent_words: Annotated[int, Field(ge=0, le=10_000_000)] = 50_000
    dictionary: bool = False
    hash_names: bool = False
    feature_size: Annotated[int, Field(ge=0, le=1024)] = 32
    lexicon: bool = False
    abbreviations: bool = False

    units: Annotated[int, Field(ge=1, le=4096)] = 128
    document_rules: bool = False
    negation_rules: bool = False
    linking: bool = False

    epochs: Annotated[int, Field(ge=1, le=10_000)] = 10
    update_epochs: Annotated[int, Field(ge=1, le=10_000)] = 10
    batch_size: Annotated[int, Field(ge=1, le=4096)] = 32
    small_batches: bool = False
    learning_rate: Annotated[float, Field(ge=1e-6, le=10)] = 0.001
    decay: Annotated[float, Field(ge=0.01, le=1)] = 1.0
    dropout: Annotated[float, Field(ge=0, le=0.95)] = 0.5
    word_dropout: Annotated[float, Field(ge=0, le=100)] = 0.0
    feature_dropout: Annotated[float, Field(ge=0, le=0.95)] = 0.0
    noise: Annotated[float, Field(ge=0, le=1)] = 0.0
    averaging: bool = False
    bfloat16: bool = False
    held_out: Annotated[float, Field(ge=0, le=0.5)] = 0.1

    @classmethod
    def load(cls, name_or_path: str | os.PathLike[str], *, overrides: Mapping[str, str] = {}) -> "Recipe":
        """A recipe that ships, or a TOML file, which changes the recipe it `extends` (else the default)."""
        settings = _read(os.fspath(name_or_path))
        return cls.from_json(
            settings | {key.strip().lower().replace("-", "_"): overrides[key] for key in overrides}
        )

    @classmethod
    def from_json(cls, settings: Mapping[str, Any]) -> "Recipe":
        for key in settings.keys() - _KINDS.keys():
            close = difflib.get_close_matches(key, _KINDS, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"The settings are: {', '.join(_KINDS)}."
            raise UserError(f"Recipes have no setting {key!r}. {hint}")
        try:
            recipe = _ADAPTER.validate_python({key: _tidied(key, value) for key, value in settings.items()})
        except ValidationError as error:
            key = str(error.errors()[0]["loc"][0])
            typed = str(settings.get(key, "")).strip()
            raise UserError(f"The setting {key} must be {_expected(_KINDS[key])}, not {typed!r}.") from None
        if recipe.document_rules and recipe.scheme != "iobes":
            raise UserError("The document rules need scheme=iobes. Set that, or document_rules=false.")
        if not recipe.feature_size and (recipe.lexicon or recipe.abbreviations or recipe.hash_names):
            raise UserError("With feature_size=0, lexicon, abbreviations and hash_names must all be false.")
        return recipe

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"labels": list(self.labels)}


_ADAPTER = TypeAdapter(Recipe)
_KINDS = {field.name: field.type for field in fields(Recipe)}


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


def _tidied(key: str, value: Any) -> Any:
    """A value as people type it, without the spaces, brackets, quotes or capitals that mean nothing."""
    typed = str(value).strip()
    if key == "labels":
        items = value if isinstance(value, list | tuple) else typed.strip("[]").split(",")
        return list(filter(None, (str(item).strip(" '\"") for item in items)))
    choices = get_args(_KINDS[key]) if get_origin(_KINDS[key]) is Literal else ()
    return next((choice for choice in choices if choice.lower() == typed.lower()), typed)


def _expected(kind: Any) -> str:
    if get_origin(kind) is Annotated:
        number, field = get_args(kind)
        least, most = field.metadata
        return f"{'a whole number' if number is int else 'a number'} from {least.ge} to {most.le}"
    return "true or false" if kind is bool else " or ".join(get_args(kind)) or "a name"
