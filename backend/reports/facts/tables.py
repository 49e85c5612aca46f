"""Writing facts as CSV, XLSX or JSONL."""

import codecs
import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import attrgetter
from typing import IO

from backend.reports.facts.pairs import PairFact
from backend.reports.facts.spool import spool
from backend.store.disk.scratch import scratch
from corpora.facts import Fact

MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl",
}
FORMATS = tuple(MEDIA_TYPES)

_ENDS = ("first_label", "first_id", "first_name", "type", "second_label", "second_id", "second_name")
_COLUMNS = ("document", *_ENDS, "source", "score", "evidence")
_COUNTS = ("documents", "curated", "absent", "possible")
_PAIR_COLUMNS = (*_ENDS, *_COUNTS, "source", "score", "document", "evidence")
_OF_FACT = attrgetter(*_COLUMNS)
_OF_PAIR = attrgetter(*(name if name in _COUNTS else f"best.{name}" for name in _PAIR_COLUMNS))

# Excel's limits. It counts a character beyond the basic plane twice.
_ROWS_IN_A_SHEET, _LONGEST_CELL = 1_048_576, 32_767
_WIDTHS = {"evidence": 100, "first_name": 30, "second_name": 30, "type": 20}
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")
_SURROGATE = re.compile("[\ud800-\udfff]")

_Cell = str | float | None
_Rows = Iterator[list[_Cell]]


def write_facts(
    rows: Iterable[Fact | PairFact],
    stream: IO[bytes],
    format: str,
    *,
    pairs: bool = False,
    choices: Iterable[str] = (),
) -> int:
    """Write facts, or `pairs`, and give their number. Each end has a column for these `choices` and any other made.

    The header needs them all, so nothing is written until the last row has come.
    """
    names, count = dict.fromkeys(choices), 0
    with spool() as waiting:
        for row in rows:
            fact, cells = (row.best, _OF_PAIR(row)) if isinstance(row, PairFact) else (row, _OF_FACT(row))
            names.update(dict.fromkeys(chain(fact.first_choices, fact.second_choices)))
            waiting.add((cells, dict(fact.first_choices), dict(fact.second_choices)))
            count += 1
        chosen = [f"{end}_{name}" for end in ("first", "second") for name in names]
        header = [
            *(_PAIR_COLUMNS if pairs else _COLUMNS),
            *(f"{n}_choice" if n in _ENDS else n for n in chosen),
        ]
        lines = ([*cells, *(end.get(name, "") for end in ends for name in names)] for cells, *ends in waiting)
        {"csv": _csv, "xlsx": _xlsx, "jsonl": _jsonl}[format](header, map(_whole_characters, lines), stream)
    stream.flush()
    return count


def _whole_characters(cells: list[_Cell]) -> list[_Cell]:
    """A task's data may hold half of a surrogate pair, which no file can."""
    return [_SURROGATE.sub("\ufffd", c) if isinstance(c, str) and not c.isascii() else c for c in cells]


def _csv(header: Sequence[str], rows: _Rows, stream: IO[bytes]) -> None:
    """Excel takes a file for UTF-8 only if it starts with a byte-order mark."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream))
    writer.writerow(header)
    writer.writerows([_as_text(c) if isinstance(c, str) else c for c in cells] for cells in rows)


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running it. What a cell cannot hold would spill into the next row."""
    cell = ("'" * bool(_FORMULA.match(cell)) + cell).replace("\0", "\ufffd")
    if len(cell) > _LONGEST_CELL // 2:
        return cell.encode("utf-16-le")[: 2 * _LONGEST_CELL].decode("utf-16-le", errors="ignore")
    return cell


def _xlsx(header: Sequence[str], rows: _Rows, stream: IO[bytes]) -> None:
    """What one sheet cannot hold goes on in the next."""
    from xlsxwriter import Workbook

    with scratch() as folder:
        book = Workbook(stream, {"constant_memory": True, "use_zip64": True, "tmpdir": folder})
        bold, waiting = book.add_format({"bold": True}), list(islice(rows, 1))
        while waiting or not book.worksheets():
            sheet = book.add_worksheet(f"Facts {len(book.worksheets()) + 1}".removesuffix(" 1"))
            for column, name in enumerate(header):
                sheet.set_column(
                    column, column, _WIDTHS.get(name, max(len(name) + 4, 15 * name.endswith("_id")))
                )
                sheet.write_string(0, column, name, bold)
            number = 0
            for number, cells in enumerate(islice(chain(waiting, rows), _ROWS_IN_A_SHEET - 1), 1):
                for column, cell in enumerate(cells):
                    if cell not in (None, ""):
                        (sheet.write_string if isinstance(cell, str) else sheet.write_number)(
                            number, column, cell
                        )
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, number, len(header) - 1)
            waiting = list(islice(rows, 1))
        book.close()


def _jsonl(header: Sequence[str], rows: _Rows, stream: IO[bytes]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    stream.writelines(f"{encode(dict(zip(header, cells, strict=True)))}\n".encode() for cells in rows)
