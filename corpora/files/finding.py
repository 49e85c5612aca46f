"""Finding the files in what a user names: files, folders, archives and pipes."""

import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from corpora.errors import UserError
from corpora.files.options import Warn, ignore_warning
from corpora.files.sources import Source, check_expansion
from corpora.formats import STANDOFF_SUFFIXES

_LITTER = re.compile(r"thumbs\.db|desktop\.ini|__macosx|(\.|~\$).*|.*\.(conf|dtd|key)", re.IGNORECASE)
# A file of such a name mostly speaks of the documents beside it, but may be one of them.
_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|changelog)(\.\w+)?", re.IGNORECASE)


def is_stray(name: str) -> bool:
    """Whether a file of this name is taken to lie beside documents without being one."""
    return bool(_LITTER.fullmatch(name) or _PAPERWORK.fullmatch(name))


def find_sources(
    path: str | os.PathLike[str], *, encoding: str = "utf-8", warn: Warn = ignore_warning
) -> Iterator[Source]:
    """Yield the files under a path in order of name. `-` is standard input."""
    for source in _every_source(path, encoding):
        is_paperwork = _PAPERWORK.fullmatch(source.path.name) and not source.named
        if is_paperwork and not any(map(source.sibling, STANDOFF_SUFFIXES)):
            warn(f"{source.name} was skipped for its name. If it is a document, rename it or name it itself.")
        else:
            yield source


def _every_source(path: str | os.PathLike[str], encoding: str) -> Iterator[Source]:
    try:
        b"a".decode(encoding, errors="replace")
    except LookupError:
        raise UserError(f"There is no encoding called {encoding!r}. Try utf-8, cp1252 or utf-16.") from None
    file = Path(path)
    if file.is_dir():
        yield from _walk(file, encoding)
    elif file.is_file():
        yield from _unpack(replace(_on_disk(file, encoding), named=True))
    elif str(path) == "-" or file.exists():
        # A pipe can be read only once, and recognising the format is a reading.
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            copy = Path(folder, "input")
            pipe = open(0, "rb", closefd=False) if str(path) == "-" else file.open("rb")  # noqa: SIM115
            with copy.open("wb") as target:
                shutil.copyfileobj(stack.enter_context(pipe), target)
            name = "stdin" if str(path) == "-" else str(path)
            yield from _unpack(Source(name, partial(_open, copy), copy.stat().st_size, encoding, named=True))
    else:
        raise UserError(f"{path}: there is no such file or folder.")


def _open(file: Path) -> IO[bytes]:
    return file.open("rb")


def _on_disk(file: Path, encoding: str) -> Source:
    def beside(name: str) -> Source | None:
        return _on_disk(file.parent / name, encoding) if (file.parent / name).is_file() else None

    return Source(file.as_posix(), partial(_open, file), file.stat().st_size, encoding, beside=beside)


def _walk(folder: Path, encoding: str, above: tuple[Path, ...] = ()) -> Iterator[Source]:
    if folder.resolve() in above:
        return
    try:
        names = sorted(entry.name for entry in folder.iterdir() if not _LITTER.fullmatch(entry.name))
    except OSError as error:
        raise UserError(f"{folder}: cannot be read: {error.strerror}.") from None
    subfolders = set()
    for name in names:
        entry = folder / name
        if entry.is_file():
            yield from _unpack(_on_disk(entry, encoding))
        elif entry.is_dir():
            subfolders.add(name)
        elif not entry.exists():
            raise UserError(f"{entry}: this link leads to no file.")
    for name in sorted(subfolders - _diann_copies(subfolders)):
        yield from _walk(folder / name, encoding, (*above, folder.resolve()))


def _diann_copies(folders: set[str]) -> set[str]:
    """DIANN publishes each text again without tags, and its title and keywords apart."""
    return {"Raw", "Metadata"} if {"Annotated", "Raw"} <= folders else set()


def _unpack(source: Source) -> Iterator[Source]:
    with source.binary() as stream:
        zipped = stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
        # Unpacking alone is quick, so a gzipped file that is damaged or past the limit is refused at once.
        while source.name.lower().endswith(".gz") and stream.read(1 << 20):
            pass
    if not zipped:
        yield source
        return
    with source.binary() as stream, zipfile.ZipFile(stream) as archive:
        members = {
            PurePosixPath(m.filename.replace("\\", "/")): m for m in archive.infolist() if not m.is_dir()
        }
        if members.keys() & {PurePosixPath("[Content_Types].xml"), PurePosixPath("mimetype")}:
            yield source  # An office document, which is a zip only in its make.
            return
        check_expansion(source, sum(member.file_size for member in members.values()))
        if any(member.flag_bits & 1 for member in members.values()):
            raise source.error(None, "the archive has a password. Unpack it first.")
        subfolders: dict[PurePosixPath, set[str]] = {}
        for path in members:
            subfolders.setdefault(path.parent.parent, set()).add(path.parent.name)

        def inner(path: PurePosixPath) -> Source:
            def beside(name: str) -> Source | None:
                return inner(path.parent / name) if path.parent / name in members else None

            opener, size = partial(archive.open, members[path]), members[path].compress_size
            return Source(f"{source.name}/{path}", opener, size, source.encoding, beside=beside)

        for path in sorted(members):
            stray = any(_LITTER.fullmatch(part) for part in path.parts if part != "..")
            if not stray and path.parent.name not in _diann_copies(subfolders[path.parent.parent]):
                yield inner(path)
