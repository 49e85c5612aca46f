"""One input file, plain or gzipped: opening it, and naming a place in it."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, cast

from corpora.errors import UserError
from corpora.files import limits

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
    # Gives the file of a name in the same folder, if there is one.
    beside: Callable[[str], "Source | None"] = field(default=lambda name: None, repr=False, compare=False)

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(re.sub(r"(?i)\.gz$", "", self.name))

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def sibling(self, suffix: str) -> "Source | None":
        """The file with this one's stem and another suffix, in any usual case and perhaps gzipped."""
        suffixes = (suffix, suffix.upper(), suffix.title(), f"{suffix}.gz")
        return next(filter(None, (self.beside(self.path.stem + ending) for ending in suffixes)), None)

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

    def check_length(self, where: int | str | None, characters: int) -> None:
        if characters > limits.DOCUMENT_CHARACTERS:
            with self.at(where):
                limits.check_length(characters)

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
        with self.stream() as stream:
            text = stream.read(limits.DOCUMENT_CHARACTERS + 1)
        self.check_length(None, len(text))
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
        check_expansion(self._source, self._stream.tell())
        return count


def check_expansion(archive: Source, unpacked: int) -> None:
    if unpacked > limits.expansion_limit(archive.size):
        raise archive.error(
            None,
            f"unpacks to more than the limit of {limits.EXPANSION_RATIO} times its size. "
            "If you trust it, unpack it first.",
        )


def is_binary(head: str) -> bool:
    """Text taken from a PDF may hold a stray NUL, so one alone does not make a file binary."""
    nuls = head.count("\0")
    return (
        head.startswith(("%PDF-", "{\\rtf"))
        or nuls > max(8, len(head) / 4)
        or (nuls > 0 and "\ufffd" in head)
    )
