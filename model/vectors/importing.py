"""Importing a published vector file, which may be compressed or in an archive, a block at a time."""

import bz2
import gzip
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, cast

import numpy as np

from corpora.errors import UserError
from corpora.progress import Progress, silent
from model.vectors import fasttext, sense2vec, word2vec
from model.vectors.table import Block, Kind, Vectors, write_blocks

Opener = Callable[[], IO[bytes]]

_SENSE_KEY = re.compile(r".\|[A-Z_ ]+$")
_NOT_VECTORS = re.compile(r"\.|readme|licen[cs]e", re.IGNORECASE)
_DAMAGE = (OSError, EOFError, ValueError, struct.error, zlib.error, zipfile.BadZipFile, tarfile.TarError)


def import_vectors(
    path: Path,
    folder: Path,
    *,
    name: str,
    member: str | None = None,
    limit: int | None = None,
    progress: Progress = silent,
) -> Vectors:
    """Convert word2vec, GloVe, fastText or sense2vec vectors into `folder`, and open them there.

    `member` picks one file of an archive that has several, and `limit` keeps only the most frequent keys.
    """
    if limit is not None and limit < 1:
        raise UserError(f"The limit must be at least 1, not {limit}.")
    try:
        with ExitStack() as stack:
            source, blocks = _read(_files(path, stack), member, stack, scratch=folder)
            first = next(blocks, None)
            if first is None:
                raise UserError("it holds no vectors.")
            senses = sum(bool(_SENSE_KEY.search(key)) for key in first[0])
            kind: Kind = "sense" if 2 * senses > len(first[0]) else "word"
            checked = _checked(chain([first], blocks), limit, progress)
            write_blocks(checked, folder, name=name, kind=kind, origin=f"imported from {source or path.name}")
    except _DAMAGE as error:
        raise UserError(f"Cannot read vectors from {path}: {error}") from error
    return Vectors.load(folder)


def _files(path: Path, stack: ExitStack) -> Mapping[str, Opener]:
    """The files at a path, by name. Nothing is unpacked to disk."""
    name = path.name.lower()
    files: dict[str, Opener]
    if path.is_dir():
        found = (file for file in sorted(path.rglob("*")) if file.is_file())
        files = {file.relative_to(path).as_posix(): partial(_open, file) for file in found}
    elif name.endswith(".zip"):
        zipped = stack.enter_context(zipfile.ZipFile(path))
        files = {each.filename: partial(zipped.open, each) for each in zipped.infolist() if not each.is_dir()}
    elif name.endswith((".tar", ".tar.gz", ".tgz", ".tar.bz2")):
        tar = stack.enter_context(tarfile.open(path))  # noqa: SIM115
        files = {each.name: cast(Opener, partial(tar.extractfile, each)) for each in tar if each.isfile()}
    else:
        return {path.name: partial(_open, path)}
    return {key: opener for key, opener in files.items() if not _NOT_VECTORS.match(PurePosixPath(key).name)}


def _open(path: Path) -> IO[bytes]:
    opener = {".gz": gzip.open, ".bz2": bz2.open}.get(path.suffix.lower(), open)
    return cast(IO[bytes], opener(path, "rb"))  # type: ignore[operator]


def _read(
    files: Mapping[str, Opener], member: str | None, stack: ExitStack, *, scratch: Path
) -> tuple[str | None, Iterator[Block]]:
    """The name of the one file that is read, if there is just one, and the vectors."""
    scratch.mkdir(parents=True, exist_ok=True)
    by_name = {PurePosixPath(key).name: opener for key, opener in files.items()}
    if "key2row" in by_name and len(by_name) == len(files):
        return None, sense2vec.read_blocks(by_name, scratch=scratch)
    chosen = [key for key in files if member in (None, key, PurePosixPath(key).name)]
    if not files:
        raise UserError("it holds no files.")
    if len(chosen) != 1:
        raise UserError(f"choose one of its files with --member: {', '.join(list(files)[:20])}")
    with files[chosen[0]]() as file:
        is_model = file.read(4) == fasttext.MAGIC
    file = stack.enter_context(files[chosen[0]]())
    return chosen[0], fasttext.read_blocks(file, scratch=scratch) if is_model else word2vec.read_blocks(file)


def _checked(blocks: Iterator[Block], limit: int | None, progress: Progress) -> Iterator[Block]:
    done = 0
    for keys, rows in blocks:
        if limit is not None:
            keys, rows = keys[: limit - done], rows[: limit - done]
        finite = np.isfinite(rows).all(axis=1)
        if not finite.all():
            raise UserError(
                f"vector {done + int(finite.argmin()) + 1} has a value that is not a finite number."
            )
        yield keys, rows
        done += len(keys)
        progress("Reading vectors", done, None)
        if done == limit:
            return
