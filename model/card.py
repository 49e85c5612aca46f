"""The card of a model folder: what the model is, what it was trained on, and the checksums of its files."""

import hashlib
import json
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from corpora.errors import UserError
from corpora.text import tokens

FORMAT = 2
FEATURES = 2
CARD_FILE = "card.json"
STARTER = Path(__file__).parent / "starter"
STARTER_VOCABULARIES = Path(__file__).parent / "vocabularies" / "starter"
# Until format 2, only these files told which components a model has.
_FIRST_COMPONENTS = {"spans": "model.json", "linker": "linker.json.gz", "relations": "relations.json"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    """`id` is a digest of the weights, and `parent` the id of the model that this one updates.

    `components` has the kinds of its parts, in the order in which they run.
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
    components: tuple[str, ...] = ()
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

    def chosen_labels(self, labels: Collection[str] | None) -> frozenset[str]:
        """These labels, which the model must have, or else all that it has."""
        wanted = frozenset(self.labels if labels is None else labels)
        if unknown := wanted.difference(self.labels):
            raise UserError(f"The model has no label {min(unknown)!r}. It has: {', '.join(self.labels)}.")
        return wanted

    def excludes(self, first: str, second: str) -> bool:
        """Whether spans of these labels cannot overlap: a source annotated both and never overlapped them."""
        return first == second or (min(first, second), max(first, second)) in self.exclusive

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
            older = [kind for kind, file in _FIRST_COMPONENTS.items() if file in stored["checksums"]]
            return _ADAPTER.validate_python({"components": older} | stored)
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
        checksums = {p.relative_to(folder).as_posix(): _checksum(p) for p in files if p.name != CARD_FILE}
        stored = self.to_json() | {"checksums": checksums, "trained_on": sorted(self.trained_on)}
        (folder / CARD_FILE).write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")

    def to_json(self) -> dict[str, Any]:
        """The card for a reader: `trained_on` becomes a count."""
        return dict(_ADAPTER.dump_python(self, mode="json"), trained_on=len(self.trained_on))


_ADAPTER = TypeAdapter(Card)


def holds_only_a_model(folder: Path) -> bool:
    """Whether the folder has nothing but a card, the files that it names, and vocabularies."""
    try:
        named = {CARD_FILE, *json.loads((folder / CARD_FILE).read_bytes())["checksums"]}
    except (OSError, ValueError, KeyError, TypeError):
        named = set()
    return all(path.name in named or path.suffix == ".vocabulary" for path in folder.iterdir())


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
