"""Finding the files in what a user names: files, folders, archives and pipes."""

import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from corpora.errors import UserError
from corpora.sources import Source, check_expansion

_STRAY = re.compile(
    r"(readme|licen[cs]e|copying|changelog)(\.\w+)?|thumbs\.db|desktop\.ini|__macosx|(\.|~\$).*|.*\.(conf|dtd|key)",
    re.IGNORECASE,
)


def is_stray(name: str) -> bool:
    """Whether a file or folder is one that lies beside documents without being one."""
    return bool(_STRAY.fullmatch(name))


def find_sources(path: str | os.PathLike[str], *, encoding: str = "utf-8") -> Iterator[Source]:
    """Yield the files under a path in order of name. `-` is standard input."""
    try:
        b"a".decode(encoding, errors="replace")
    except LookupError:
        raise UserError(f"There is no encoding called {encoding!r}. Try utf-8, cp1252 or utf-16.") from None
    file = Path(path)
    if file.is_dir():
        yield from _walk(file, encoding)
    elif file.is_file():
        neighbours: dict[tuple[str, str], Source] = {}
        for suffix in (".txt", ".ann", ".TXT", ".ANN"):
            if file.with_suffix(suffix).is_file():
                _add(neighbours, _on_disk(file.with_suffix(suffix), encoding, neighbours))
        yield from _unpack(_on_disk(file, encoding, neighbours, named=True))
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


def _on_disk(
    file: Path, encoding: str, neighbours: Mapping[tuple[str, str], Source], *, named: bool = False
) -> Source:
    return Source(file.as_posix(), partial(_open, file), file.stat().st_size, encoding, named, neighbours)


def _add(neighbours: dict[tuple[str, str], Source], source: Source) -> Source:
    neighbours.setdefault((source.path.stem, source.suffix), source)
    return source


def _walk(folder: Path, encoding: str, above: tuple[Path, ...] = ()) -> Iterator[Source]:
    if folder.resolve() in above:
        return
    try:
        entries = sorted(entry for entry in folder.iterdir() if not is_stray(entry.name))
    except OSError as error:
        raise UserError(f"{folder}: cannot be read: {error.strerror}.") from None
    neighbours: dict[tuple[str, str], Source] = {}
    files = [
        _add(neighbours, _on_disk(entry, encoding, neighbours))
        for entry in entries
        if not entry.is_dir() and _present(entry)
    ]
    for source in files:
        yield from _unpack(source)
    folders = [entry for entry in entries if entry.is_dir()]
    copies = _diann_copies({entry.name for entry in folders})
    for entry in folders:
        if entry.name not in copies:
            yield from _walk(entry, encoding, (*above, folder.resolve()))


def _present(entry: Path) -> bool:
    if not entry.exists():
        raise UserError(f"{entry}: this link leads to no file.")
    return entry.is_file()


def _diann_copies(folders: set[str]) -> set[str]:
    """DIANN publishes each text again without tags, and its title and keywords apart."""
    return {"Raw", "Metadata"} if {"Annotated", "Raw"} <= folders else set()


def _unpack(source: Source) -> Iterator[Source]:
    with source.binary() as stream:
        zipped = stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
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
        folders: dict[PurePosixPath, dict[tuple[str, str], Source]] = {}
        found = []
        for path, member in sorted(members.items(), key=lambda item: item[0]):
            if any(is_stray(part) for part in path.parts if part != ".."):
                continue
            if path.parent.name not in _diann_copies(subfolders[path.parent.parent]):
                neighbours = folders.setdefault(path.parent, {})
                name, opener = f"{source.name}/{path}", partial(archive.open, member)
                inner = Source(name, opener, member.compress_size, source.encoding, neighbours=neighbours)
                found.append(_add(neighbours, inner))
        yield from found
