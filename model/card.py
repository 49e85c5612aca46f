"""The card of a model folder: what the model is, what it was trained on, and the checksums of its files."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any

from corpora.errors import UserError
from corpora.text import tokens

FORMAT = 1
FEATURES = 2
CARD_FILE = "card.json"
STARTER = Path(__file__).parent / "starter"


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    """`id` is a digest of the weights, and `parent` the id of the model that this one updates.

    `scores` holds exact and partial scores on documents that were held out when they were scored, and
    `history` their exact F1 after each epoch where the recipe selects one. `trained_on` has the hashes of the
    texts that this model and its ancestors learned from. `vocabularies` has the hashes of each label's indexes.
    """

    id: str
    labels: tuple[str, ...]
    language: str
    recipe: str
    seed: int
    parent: str | None = None
    scores: Mapping[str, Any] = field(default_factory=dict)
    history: tuple[float, ...] = ()
    data: Mapping[str, Any] = field(default_factory=dict)
    exclusive: tuple[tuple[str, str], ...] = ()
    trained_on: frozenset[str] = frozenset()
    vocabularies: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    relation_types: tuple[str, ...] = ()
    format: int = FORMAT
    tokeniser: int = tokens.VERSION
    features: int = FEATURES

    @property
    def vocabulary_hashes(self) -> frozenset[str]:
        return frozenset().union(*self.vocabularies.values())

    @classmethod
    def read(cls, folder: str | os.PathLike[str], *, verify: bool = False) -> "Card":
        """Read a folder's card and, with `verify`, check that all of the model's files are as they were saved."""
        folder = Path(folder)
        if not (folder / CARD_FILE).is_file():
            raise UserError(f"{folder} is not a model folder: it has no {CARD_FILE}.")
        try:
            stored = json.loads((folder / CARD_FILE).read_bytes())
            if (
                stored["format"] > FORMAT
                or stored["tokeniser"] > tokens.VERSION
                or stored["features"] > FEATURES
            ):
                raise UserError(f"The model in {folder} comes from a newer Curaloop. Upgrade to use it.")
            if verify:
                _verify(folder, stored["checksums"])
            values = {field.name: stored[field.name] for field in fields(cls) if field.name in stored}
            values["labels"] = tuple(stored["labels"])
            values["relation_types"] = tuple(stored.get("relation_types", ()))
            values["history"] = tuple(stored["history"])
            values["exclusive"] = tuple(map(tuple, stored["exclusive"]))
            values["trained_on"] = frozenset(stored["trained_on"])
            values["vocabularies"] = {k: tuple(v) for k, v in stored.get("vocabularies", {}).items()}
            return cls(**values)
        except UserError:
            raise
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise UserError(
                f"The model in {folder} is damaged ({error}). Restore it or train again."
            ) from error

    def write(self, folder: Path) -> None:
        """Write the card beside the model's other files, which must all be there."""
        # A vocabulary is checked against its own name, wherever it lies.
        files = sorted(p for p in folder.rglob("*") if p.is_file() and p.stem not in self.vocabulary_hashes)
        checksums = {path.relative_to(folder).as_posix(): _checksum(path) for path in files}
        stored = self.to_json() | {"checksums": checksums, "trained_on": sorted(self.trained_on)}
        (folder / CARD_FILE).write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")

    def to_json(self) -> dict[str, Any]:
        """The card for a reader: `trained_on` becomes a count."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        plain: dict[str, Any] = json.loads(json.dumps(values | {"trained_on": len(self.trained_on)}))
        return plain


@cache
def starter_version() -> str:
    """The name of the starter in this installation, which changes with any of its files."""
    return f"starter-{_checksum(STARTER / CARD_FILE)[:8]}"


def _verify(folder: Path, checksums: Mapping[str, str]) -> None:
    if not checksums:
        raise ValueError("its card has no checksums")
    held = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    for name, checksum in checksums.items():
        if name not in held:
            raise ValueError(f"{name} is missing")
        if _checksum(folder / name) != checksum:
            raise ValueError(f"{name} has changed")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
