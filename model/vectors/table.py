"""A named table of word or sense vectors, and the folder that holds one."""

import json
import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from corpora.errors import UserError

Kind = Literal["word", "sense"]
Matrix = NDArray[np.float32]
Block = tuple[Sequence[str], Matrix]  # Keys and their rows: the unit in which large tables are streamed.

FORMAT = 1
KEYS_FILE = "vectors.json"
MATRIX_FILE = "vectors.safetensors"
BLOCK_ROWS = 4096
_HEADER_BYTES = 248


@dataclass(frozen=True, eq=False, repr=False)
class Vectors:
    """One row a key, most frequent key first. Sense keys are `word|POS`; `origin` says how they were made."""

    name: str
    kind: Kind
    keys: Sequence[str]
    matrix: Matrix  # (keys, size); mapped from disk after `load`
    _: KW_ONLY
    origin: str = ""

    def __post_init__(self) -> None:
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.keys) or self.matrix.dtype != np.float32:
            raise ValueError(
                f"expected a float32 matrix of {len(self.keys)} rows, "
                f"got {self.matrix.dtype} of shape {self.matrix.shape}"
            )

    def __repr__(self) -> str:
        return f"Vectors({self.name!r}, {self.kind!r}, {len(self.keys)} x {self.size})"

    @property
    def size(self) -> int:
        return int(self.matrix.shape[1])

    def select(
        self, needed: Iterable[str], *, frequent: int = 0, normalise: Callable[[str], str] = str
    ) -> "Vectors":
        """Copy into memory the rows of the `needed` keys that exist, and of the most `frequent` others.

        Keys are compared and returned as `normalise` makes them, and `needed` is already in that form. Of
        several keys with one normal form, the most frequent gives the row.
        """
        wanted = set(needed)
        rows: dict[str, int] = {}
        for row, key in enumerate(map(normalise, self.keys)):
            if key in rows:
                continue
            if key in wanted:
                rows[key] = row
            elif frequent > 0:
                rows[key] = row
                frequent -= 1
        matrix = np.array(self.matrix[list(rows.values())])
        return Vectors(self.name, self.kind, tuple(rows), matrix, origin=self.origin)

    def save(self, folder: Path) -> None:
        starts = range(0, len(self.keys), BLOCK_ROWS)
        blocks = ((self.keys[at : at + BLOCK_ROWS], self.matrix[at : at + BLOCK_ROWS]) for at in starts)
        write_blocks(blocks, folder, name=self.name, kind=self.kind, origin=self.origin)

    @classmethod
    def load(cls, folder: Path) -> "Vectors":
        """Open saved vectors. Rows are read from disk only when they are used."""
        try:
            card = json.loads((folder / KEYS_FILE).read_text(encoding="utf-8"))
            version = card["format"]
            if version <= FORMAT:
                matrix = _map_matrix(folder / MATRIX_FILE)
                return cls(card["name"], card["kind"], tuple(card["keys"]), matrix, origin=card["origin"])
        except (OSError, ValueError, KeyError, TypeError, struct.error) as error:
            raise UserError(f"The vectors in {folder} are missing or damaged: {error}") from error
        raise UserError(f"The vectors in {folder} have format {version}. Upgrade Curaloop to use them.")


def write_blocks(blocks: Iterable[Block], folder: Path, *, name: str, kind: Kind, origin: str) -> None:
    """Save vectors as they arrive, for `Vectors.load`. The safetensors library needs them all at once."""
    folder.mkdir(parents=True, exist_ok=True)
    keys: list[str] = []
    size = 0
    # Written aside, since `blocks` may be mapped from the file that it replaces.
    partial = folder / f"{MATRIX_FILE}.partial"
    with partial.open("wb") as file:
        file.seek(8 + _HEADER_BYTES)
        for block_keys, rows in blocks:
            keys.extend(block_keys)
            size = rows.shape[1]
            file.write(rows.astype("<f4").tobytes())
        tensor = {"dtype": "F32", "shape": [len(keys), size], "data_offsets": [0, 4 * len(keys) * size]}
        file.seek(0)
        file.write(struct.pack("<Q", _HEADER_BYTES))
        file.write(json.dumps({"matrix": tensor}).encode().ljust(_HEADER_BYTES))
    partial.replace(folder / MATRIX_FILE)
    card = {"format": FORMAT, "name": name, "kind": kind, "origin": origin, "keys": keys}
    with (folder / KEYS_FILE).open("w", encoding="utf-8") as text:
        json.dump(card, text)


def _map_matrix(path: Path) -> Matrix:
    with path.open("rb") as file:
        (length,) = struct.unpack("<Q", file.read(8))
        tensor = json.loads(file.read(min(length, path.stat().st_size)))["matrix"]
    offset = 8 + length + tensor["data_offsets"][0]
    return np.memmap(path, dtype=np.float32, mode="r", offset=offset, shape=tuple(tensor["shape"]))
