"""Rows that wait in a temporary file, so that a table of any length takes little memory."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any


class Spool:
    """Add all the rows before reading any."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._length = file, 0

    def add(self, row: object) -> int:
        """Gives the row's place."""
        place = self._length
        self._length += self._file.write(pickle.dumps(row))
        return place

    def at(self, place: int) -> Any:
        self._file.seek(place)
        return pickle.load(self._file)

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        while self._file.tell() < self._length:
            yield pickle.load(self._file)


@contextmanager
def spool() -> Iterator[Spool]:
    with tempfile.TemporaryFile() as file:
        yield Spool(file)
