"""Tables as spreadsheets save them: any usual separator, with titles and empty rows above the header."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from corpora.files import limits
from corpora.files.sources import Source

SEPARATORS = ("\t", ";", ",", "|")

_TOP_ROWS = 50


@dataclass(frozen=True, slots=True)
class Header:
    separator: str
    # Counted in rows, from 0.
    row: int
    names: tuple[str, ...]
    # Whether a space follows each separator, as in a table that was typed.
    padded: bool = False

    def find(self, *wanted: str) -> int | None:
        """The column of the first of these names that the table has."""
        keys = [column_key(name) for name in self.names]
        return next((keys.index(key) for key in map(column_key, wanted) if key in keys), None)


def column_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def top_rows(head: str, separator: str) -> list[list[str]]:
    found: list[list[str]] = []
    with suppress(csv.Error):
        found.extend(islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), _TOP_ROWS))
    return found


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def find_header(head: str, is_known: Callable[[str], bool]) -> Header | None:
    """Find the row that names the most known columns; of equals, the widest and then the first."""
    found = [
        ((sum(is_known(column_key(cell)) for cell in row), filled(row), -number), separator, number, row)
        for separator in SEPARATORS
        for number, row in enumerate(top_rows(head, separator))
        if all(len(cell) <= 100 for cell in row)
    ]
    # In a table of one column, every separator ties, and spreadsheets quote for commas.
    best = max(found, key=lambda entry: (entry[0], len(entry[3]), entry[1] == ","), default=None)
    if best is None or not best[0][0]:
        return None
    _, separator, number, row = best
    padded = len(row) > 1 and all(cell.startswith(" ") for cell in row[1:])
    return Header(separator, number, tuple(cell.strip().strip('"') for cell in row), padded)


def header_with(head: str, *names: str) -> Header | None:
    """The row that names all these columns."""
    header = find_header(head, set(map(column_key, names)).__contains__)
    return header if header and None not in map(header.find, names) else None


def rows_below(source: Source, header: Header) -> Iterator[tuple[int, list[str]]]:
    return rows(source, header.separator, skip=header.row + 1, padded=header.padded)


def rows(
    source: Source, separator: str, *, skip: int = 0, padded: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not empty, with the line that it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_CHARACTERS))
    # Tab-separated files are often written with no quoting, and then a quotation mark is only text.
    quoting: Literal[0, 3] = (
        csv.QUOTE_NONE if separator == "\t" and not _quotes_pair(source) else csv.QUOTE_MINIMAL
    )
    reader = csv.reader(
        (line for _, line in source.lines(keep_ends=True)),
        delimiter=separator,
        strict=True,
        quoting=quoting,
        skipinitialspace=padded,
    )
    line = 1
    try:
        for number, row in enumerate(reader):
            if number >= skip and filled(row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise source.error(
            line, f"this row cannot be read ({error}). Check its quotation marks and length."
        ) from None


def whole_rows(source: Source, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Like `rows_below`, each with a cell for every column. A repeated header is left out."""
    width = len(header.names)
    for line, row in rows_below(source, header):
        if width == 1:
            row = [header.separator.join(row)]
        if filled(row[width:]):
            raise source.error(
                line,
                f"this row has more cells than the header. Put quotes around a text that holds {header.separator!r}.",
            )
        row = (row + [""] * width)[:width]
        if tuple(cell.strip() for cell in row) != header.names:
            yield line, row


def as_id(cell: str) -> str | None:
    """A column of numbers with a gap is often saved as 123.0."""
    return re.sub(r"^([0-9]+)[.,]0+$", r"\1", cell.strip()) or None


def _quotes_pair(source: Source) -> bool:
    try:
        for _ in csv.reader((line for _, line in source.lines(keep_ends=True)), delimiter="\t", strict=True):
            pass
    except csv.Error:
        return False
    return True
