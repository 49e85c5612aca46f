"""Reading a sense2vec folder: a NumPy matrix, whose rows are found through the hashes of the keys."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO

import numpy as np

from corpora.errors import UserError
from model.extras import import_extra
from model.vectors.table import BLOCK_ROWS, Block


def read_blocks(files: Mapping[str, Callable[[], IO[bytes]]], *, scratch: Path) -> Iterator[Block]:
    if missing := sorted({"vectors", "strings.json"} - files.keys()):
        raise UserError(f"this sense2vec folder lacks {' and '.join(missing)}.")
    purpose = "Reading sense2vec vectors"
    string_id = import_extra("spacy.strings", extra="senses", purpose=purpose).get_string_id
    srsly = import_extra("srsly", extra="senses", purpose=purpose)

    def content(name: str) -> bytes:
        with files[name]() as file:
            return file.read()

    row_of = srsly.msgpack_loads(content("key2row"))
    counts = dict(json.loads(content("freqs.json"))) if "freqs.json" in files else {}
    hashed = ((string_id(key), key) for key in json.loads(content("strings.json")))
    ranked = sorted((-counts.get(code, 0), row_of[code], key) for code, key in hashed if code in row_of)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        copy = Path(folder) / "vectors.npy"
        with files["vectors"]() as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        matrix = np.load(copy, mmap_mode="r", allow_pickle=False)
    if matrix.ndim != 2 or any(row >= len(matrix) for _, row, _ in ranked):
        raise UserError("its files `vectors` and `key2row` do not belong together.")
    for start in range(0, len(ranked), BLOCK_ROWS):
        block = ranked[start : start + BLOCK_ROWS]
        yield [key for _, _, key in block], matrix[[row for _, row, _ in block]].astype(np.float32)
