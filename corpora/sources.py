"""Finding the files in what a user names (files, folders, .gz, .zip) and opening them."""

import gzip
import io
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from corpora import limits
from corpora.errors import UserError

_STRAY = re.compile(
    r"(readme|licen[cs]e|copying|changelog)(\.\w+)?|thumbs\.db|desktop\.ini|__macosx|(\.|~\$).*|.*\.(conf|dtd|key)",
    re.IGNORECASE,
)
_HEAD_BYTES = 1 << 16
_DAMAGED = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, NotImplementedError)


class PlacedError(UserError):
    """A mistake whose message already names its file."""


@dataclass(frozen=True, slots=True)
class Source:
    """One file, wherever it lies. It can be opened any number of times."""

    name: str
    opener: Callable[[], IO[bytes]]
    size: int
    encoding: str = "utf-8"
    # Whether the user named this very file, and not a folder or archive that holds it.
    named: bool = False
    # The files of its folder, by their stem and lower-case suffix.
    neighbours: Mapping[tuple[str, str], "Source"] = field(default_factory=dict, repr=False, compare=False)

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(re.sub(r"(?i)\.gz$", "", self.name))

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def sibling(self, suffix: str) -> "Source | None":
        return self.neighbours.get((self.path.stem, suffix))

    def place(self, where: int | str | None) -> str:
        if where is None:
            return self.name
        return f"{self.name}, line {where}" if isinstance(where, int) else f"{self.name}, {where}"

    def error(self, where: int | str | None, message: str) -> UserError:
        return PlacedError(f"{self.place(where)}: {message}")

    @contextmanager
    def at(self, where: int | str | None) -> Iterator[None]:
        """Name this file, and a line or record of it, in any mistake found inside the block."""
        try:
            yield
        except PlacedError:
            raise
        except UserError as error:
            raise self.error(where, str(error)) from None

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                packed = stream.read(2) == b"\x1f\x8b"
                stream.seek(0)
                if packed:
                    with gzip.open(stream) as unpacked:
                        yield io.BufferedReader(_Bounded(unpacked, self))
                else:
                    yield stream
        except _DAMAGED as error:
            raise self.error(None, f"the archive is damaged or cut short ({error}).") from None
        except OSError as error:
            raise self.error(None, f"cannot be read: {error.strerror or error}.") from None

    @contextmanager
    def stream(self, *, newline: str | None = "") -> Iterator[IO[str]]:
        with self.binary() as raw, io.TextIOWrapper(cast(Any, raw), self._codec, newline=newline) as stream:
            try:
                yield stream
            except UnicodeError:
                raise self.undecodable() from None

    def undecodable(self) -> UserError:
        return self.error(
            None,
            f"this is not {self.encoding.upper()} text. Save it as UTF-8, or name its encoding with "
            "--encoding (Windows programs often write cp1252 or utf-16).",
        )

    def head(self, size: int = _HEAD_BYTES) -> str:
        """The start of the file, for recognising its format."""
        with self.binary() as stream:
            return stream.read(size).decode(self._codec, errors="replace")

    def text(self) -> str:
        """The whole file as one document's text, with its line ends as they are."""
        with self.stream() as stream, self.at(None):
            text = stream.read(limits.DOCUMENT_CHARACTERS + 1)
            limits.check_length(len(text))
        return text

    def lines(self, *, keep_ends: bool = False) -> Iterator[tuple[int, str]]:
        with self.stream() as stream:
            for number, line in enumerate(iter(partial(stream.readline, limits.LINE_CHARACTERS), ""), 1):
                if len(line) == limits.LINE_CHARACTERS:
                    raise self.error(number, f"longer than the limit of {len(line):,} characters a line.")
                yield number, line if keep_ends else line.rstrip("\r\n")

    @property
    def _codec(self) -> str:
        return "utf-8-sig" if self.encoding.lower() in ("utf-8", "utf8") else self.encoding


class _Bounded(io.RawIOBase):
    def __init__(self, stream: gzip.GzipFile, source: Source) -> None:
        self._stream, self._source = stream, source

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        _check_expansion(self._source, self._stream.tell())
        return count


def _check_expansion(archive: Source, unpacked: int) -> None:
    if unpacked > limits.expansion_limit(archive.size):
        raise archive.error(
            None,
            f"unpacks to more than the limit of {limits.EXPANSION_RATIO} times its size. "
            "If you trust it, unpack it first.",
        )


def is_stray(name: str) -> bool:
    """Whether a file or folder is one that lies beside documents without being one."""
    return bool(_STRAY.fullmatch(name))


def is_binary(head: str) -> bool:
    """Text taken from a PDF may hold a stray NUL, so one alone does not make a file binary."""
    nuls = head.count("\0")
    return (
        head.startswith(("%PDF-", "{\\rtf"))
        or nuls > max(8, len(head) / 4)
        or (nuls > 0 and "\ufffd" in head)
    )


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
        _check_expansion(source, sum(member.file_size for member in members.values()))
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
