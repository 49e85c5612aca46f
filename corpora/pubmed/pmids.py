"""Reading a list of PMIDs, as people type or save it."""

import csv
import os
import re
from collections.abc import Iterator

from corpora.errors import UserError
from corpora.files.finding import find_sources
from corpora.files.sources import Source, is_binary

_NAME = re.compile(r"\b(?:pmids?|pubmed[ _-]?ids?)\b", re.IGNORECASE)
_ADDRESS = re.compile(r"(?:https?://)?(?:pubmed\.ncbi\.nlm\.nih\.gov|www\.ncbi\.nlm\.nih\.gov/pubmed)/")
_PREFIX = re.compile(r"(?:pmid|pubmed)\s*[-:]?\s*(?=\d)", re.IGNORECASE)
# A spreadsheet saves a column with a gap as floats.
_PMID = re.compile(r"0*([1-9]\d{0,8})(?:\.0+|/|\.)?", re.ASCII)
# A spreadsheet may write 31,452,104, which is one PMID and not three.
_THOUSANDS = re.compile(r"(?<![\d,])\d\d?([, '\u00a0\u202f])\d{3}\1\d{3}(?!\1?\d)")
_SEPARATORS = ",;\t|"


def read_pmids(path: str | os.PathLike[str], *, encoding: str = "utf-8") -> list[str]:
    """The PMIDs of a list, or of a table's column PMID, in their order and without repeats."""
    pmids = dict.fromkeys(
        pmid for source in find_sources(path, encoding=encoding) for pmid in _listed(source)
    )
    if not pmids:
        raise UserError(f"There are no PMIDs in {path}. Give one a line, or a table with a column PMID.")
    return list(pmids)


def _listed(source: Source) -> Iterator[str]:
    if is_binary(head := source.head()):
        if head.startswith("\ufffd\ufffd"):
            raise source.undecodable()
        raise source.error(None, "this is not a text file. Save a spreadsheet as CSV.")
    lines = source.lines(keep_ends=True)
    started, titles = False, 0
    for number, line in lines:
        words = _words(line.partition("#")[0])
        if not started and (column := _column(line)):
            yield from _from_table(source, number, (line for _, line in lines), *column)
        elif started or titles == 3 or all(map(_is_id, words)):
            started = started or bool(words)
            yield from (_pmid(word, source, number) for word in words)
        elif _NAME.match(line) and words[1:] and all(map(_is_id, words[1:])):
            started = True
            yield from (_pmid(word, source, number) for word in words[1:])
        elif _is_id(words[0]) and len(words[0]) > 4:
            raise _not_a_pmid(next(word for word in words if not _is_id(word)), source, number)
        else:
            titles += 1


def _words(line: str) -> list[str]:
    line = _THOUSANDS.sub(lambda number: re.sub(r"\D", "", number[0]), line)
    return re.findall(rf"[^\s{_SEPARATORS}\"'\[\]\ufeff]+", _PREFIX.sub(" ", _ADDRESS.sub(" ", line)))


def _is_id(word: str) -> bool:
    return bool(_PMID.fullmatch(word) or re.fullmatch(r"(?i)pmc\d+", word))


def _column(line: str) -> tuple[str, int] | None:
    """The separator of a header row, and the place of its column of PMIDs."""
    for separator in _SEPARATORS:
        cells = [cell.strip().strip('"') for cell in line.split(separator)]
        if len(cells) > 1 and not any(map(_is_id, cells)):
            for place, cell in enumerate(cells):
                if _NAME.fullmatch(cell):
                    return separator, place
    return None


def _from_table(
    source: Source, header: int, lines: Iterator[str], separator: str, place: int
) -> Iterator[str]:
    rows = csv.reader(lines, delimiter=separator)
    try:
        for row in rows:
            for word in _words(row[place] if place < len(row) else ""):
                yield _pmid(word, source, header + rows.line_num)
    except csv.Error as error:
        raise source.error(header + rows.line_num, f"this is not a valid table ({error}).") from None


def _pmid(word: str, source: Source, line: int) -> str:
    if match := _PMID.fullmatch(word):
        return match[1]
    raise _not_a_pmid(word, source, line)


def _not_a_pmid(word: str, source: Source, line: int) -> UserError:
    return source.error(
        line, f"{word[:40]!r} is not a PMID. Give numbers such as 31452104, or a table with a column PMID."
    )
