"""CSV and TSV, for input: a document a row. Columns other than the text and id become metadata."""

import re
from collections.abc import Iterator

from corpora.document import Document, Passage
from corpora.errors import UserError
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.tabular import tables
from corpora.formats.tabular.tables import Header, column_key

_ID_COLUMNS = ("id", "pmid", "doc id", "document id", "pubmed id", "identifier")
_TEXT_COLUMNS = {"text", "texto", "title", "abstract", "body", "content", "fulltext", "sentence", "summary"}
_TEXT_COLUMNS |= {"note", "notes", "report", "description", "título", "titulo", "resumen"}


def _named_header(head: str, options: ReadOptions) -> Header | None:
    chosen = (options.id_column, options.text_column, *(options.text_column or "").split(","))
    known = {*_TEXT_COLUMNS, *(column_key(name) for name in (*_ID_COLUMNS, *chosen) if name)}
    return tables.find_header(head, known.__contains__)


def is_table(head: str, options: ReadOptions, *, surely: bool = False) -> bool:
    """Whether a header that names a text or an id lies above rows of its width."""
    header = _named_header(head, options)
    if header is None or tables.filled(header.names) < 2:
        return False
    if surely and (header.find("text") is None or header.find(*_ID_COLUMNS) is None):
        return False
    below = [row for row in tables.top_rows(head, header.separator)[header.row + 1 :] if tables.filled(row)]
    named = header.find(*_ID_COLUMNS) is not None and header.find(*_TEXT_COLUMNS) is not None
    return named or (
        all(len(name.split()) <= 4 for name in header.names)
        and 2 * sum(len(row) == len(header.names) for row in below) > len(below)
    )


def _widest_header(head: str) -> Header:
    """With no familiar name to go by, the header is the first row of the width that most rows have."""
    choices = []
    for separator in reversed(tables.SEPARATORS):
        rows = tables.top_rows(head, separator)
        widths = [len(row) for row in rows if tables.filled(row)] or [0]
        width = max(widths, key=lambda width: (widths.count(width), width))
        for number, row in enumerate(rows):
            if len(row) == width and tables.filled(row) >= min(width, 2) > 0:
                header = Header(separator, number, tuple(cell.strip() for cell in row))
                choices.append(((width > 1, widths.count(width), -number, separator == ","), header))
                break
    if not choices or any(len(name) > 60 for name in max(choices, key=lambda choice: choice[0])[1].names):
        raise UserError("there is no header row. Add one that names the columns, such as ID and Text.")
    return max(choices, key=lambda choice: choice[0])[1]


def _chosen(header: Header, name: str, option: str) -> int:
    found = [index for index, known in enumerate(header.names) if known == name.strip()]
    found = found or [i for i, known in enumerate(header.names) if column_key(known) == column_key(name)]
    if len(found) != 1:
        problem = "more than one column is" if found else "no column is"
        raise UserError(f"{option}: {problem} called {name!r}. The columns are: {_listed(header.names)}.")
    return found[0]


def _listed(names: tuple[str, ...]) -> str:
    return ", ".join(name for name in names if name)


def _names_text(key: str) -> bool:
    return key in _TEXT_COLUMNS or key.endswith("text")


def _text_columns(header: Header, id_column: int | None, chosen: str | None) -> list[int]:
    if chosen:
        names = [chosen] if chosen in header.names else chosen.split(",")
        return [_chosen(header, name, "--text-column") for name in names]
    keys = {i: column_key(name) for i, name in enumerate(header.names) if name and i != id_column}
    found = [i for i, key in keys.items() if key == "text"]
    found = found or [i for i, key in keys.items() if _names_text(key)]
    if not found and id_column is None and len(keys) == 1:
        raise UserError(
            f"the first row, {_listed(header.names)!r}, may be a header or a document. Choose it with "
            "--text-column, or read each line as a document with --format text --lines."
        )
    found = found or list(keys)
    if len(found) == 1:
        return found
    if not found:
        raise UserError(f"there is no column of text, only {_listed(header.names)}.")
    names = [header.names[index] for index in found]
    raise UserError(
        f"the text could be in any of these columns: {', '.join(names)}. Choose one with --text-column, "
        f'or join several, as in --text-column "{",".join(names[:2])}".'
    )


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    with source.at(None):
        head = source.head()
        header = _named_header(head, options)
        if header is None or (
            tables.filled(header.names) == 1 and not options.text_column and header.find("text") is None
        ):
            header = _widest_header(head)
        if options.id_column:
            id_column: int | None = _chosen(header, options.id_column, "--id-column")
        else:
            id_column = header.find(*_ID_COLUMNS)
        texts = _text_columns(header, id_column, options.text_column)
    if not options.text_column and not _names_text(column_key(header.names[texts[0]])):
        options.warn(
            f"{source.name}: the text was taken from the column {header.names[texts[0]]!r}, the only one left."
        )
    width = len(header.names)
    for line, row in tables.rows(source, header.separator, skip=header.row + 1, padded=header.padded):
        if width == 1:
            row = [header.separator.join(row)]
        if tables.filled(row[width:]):
            raise source.error(
                line,
                f"this row has more cells than the header. Put quotes around a text that holds {header.separator!r}.",
            )
        row += [""] * (width - len(row))
        if tuple(cell.strip() for cell in row[:width]) == header.names:
            continue
        if tables.filled([row[index] for index in texts]):
            yield _document(header, row, id_column, texts)
        else:
            options.warn(f"{source.place(line)}: this row has no text, and was left out.")


def _id(cell: str) -> str | None:
    """A column of numbers with a gap is often saved as 123.0."""
    return re.sub(r"^([0-9]+)[.,]0+$", r"\1", cell.strip()) or None


def _document(header: Header, row: list[str], id_column: int | None, texts: list[int]) -> Document:
    passages, start = [], 0
    for index in texts:
        if row[index]:
            passages.append(Passage(start, start + len(row[index]), header.names[index].lower()))
            start += len(row[index]) + 1
    meta: dict[str, str] = {}
    for index, name in enumerate(header.names):
        if index not in (id_column, *texts) and row[index].strip():
            meta[name if name and name not in meta else f"column {index + 1}"] = row[index].strip()
    return Document(
        " ".join(row[index] for index in texts if row[index]),
        id=None if id_column is None else _id(row[id_column]),
        passages=tuple(passages) if len(texts) > 1 else (),
        meta=meta,
    )
