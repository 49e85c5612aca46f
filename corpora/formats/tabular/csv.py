"""CSV and TSV, for input: a document a row. Columns other than the text and id become metadata."""

from collections.abc import Iterator

from corpora.document import Document
from corpora.errors import UserError
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.addresses import refuse_address
from corpora.formats.passages import NO_ABSTRACT, joined, without_jats
from corpora.formats.tabular import tables
from corpora.formats.tabular.tables import Header, column_key

_ID_COLUMNS = ("id", "pmid", "doc id", "document id", "pubmed id", "identifier", "medline pmid")
# As Scopus, Web of Science, Zotero, IEEE Xplore and Spanish databases call them.
_TITLE_COLUMNS = ("title", "articletitle", "documenttitle", "ti", "título", "titulo")
_ABSTRACT_COLUMNS = ("abstract", "abstractnote", "abstracttext", "ab", "resumen")
_BODY_COLUMNS = {"body", "content", "fulltext", "sentence", "texto"}
_TEXT_COLUMNS = {"text", "texto", "title", "abstract", "body", "content", "fulltext", "sentence", "summary"}
_TEXT_COLUMNS |= {"note", "notes", "report", "description", "título", "titulo", "resumen"}


def _named_header(head: str, options: ReadOptions) -> Header | None:
    chosen = (options.id_column, options.text_column, *(options.text_column or "").split(","))
    known = {
        *_TEXT_COLUMNS,
        *_TITLE_COLUMNS,
        *_ABSTRACT_COLUMNS,
        *(column_key(name) for name in (*_ID_COLUMNS, *chosen) if name),
    }
    return tables.find_header(head, known.__contains__)


def export_header(head: str) -> Header | None:
    """The header of Label Studio's CSV or TSV export."""
    return tables.header_with(head, "annotation_id", "annotator") if "annotator" in head.lower() else None


def is_table(head: str, options: ReadOptions, *, surely: bool = False) -> bool:
    """Whether a header that names a text or an id lies above rows of its width, with little prose around them."""
    header = _named_header(head, options)
    if header is None or tables.filled(header.names) < 2:
        return False
    # Two letters may mean anything, unless they come as Web of Science has them.
    if (
        header.find(*_TEXT_COLUMNS) is None
        and header.find("ti", "ab") is not None
        and header.find("ut") is None
    ):
        return False
    if surely and (header.find("text") is None or header.find(*_ID_COLUMNS) is None):
        return False
    rows = tables.top_rows(head, header.separator)
    below = [row for row in rows[header.row + 1 :] if tables.filled(row)]
    if _is_amid_prose(header, rows[: header.row], below):
        return False
    named = header.find(*_ID_COLUMNS) is not None and header.find(*_TEXT_COLUMNS) is not None
    # Either the header or the rows may end in separators that the other lacks.
    width = max(number for number, name in enumerate(header.names, 1) if name)
    fitting = sum(len(row) >= width and not tables.filled(row[len(header.names) :]) for row in below)
    return named or (all(len(name.split()) <= 4 for name in header.names) and 2 * fitting > len(below))


def _is_amid_prose(header: Header, above: list[list[str]], below: list[list[str]]) -> bool:
    """A spreadsheet's title and total are a few words, and have as many cells as its other rows."""
    around = [" ".join(row) for row in above if len(row) != len(header.names) or header.separator == ","]
    around += [row[0] for row in below if len(row) == 1]
    inside = sum(len(cell) for row in below if len(row) > 1 for cell in row)
    prose = [line for line in around if _is_prose(line)]
    return 4 * sum(map(len, prose)) > inside or (len(around) > 6 and sum(map(len, around)) > inside)


def _is_prose(line: str) -> bool:
    words = len(line.split())
    return words > 12 or (words > 2 and line.rstrip().endswith((".", "!", "?"))) or "。" in line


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
    paper = [header.find(*_TITLE_COLUMNS), header.find(*_ABSTRACT_COLUMNS)]
    if not found and not {*keys.values()} & _BODY_COLUMNS and None not in paper:
        return [index for index in paper if index is not None]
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
    # It needs pydantic, which is slow to import, and this module is used to recognise every file.
    from corpora.formats.tabular.span_cells import with_listed_spans

    with source.at(None):
        head = source.head()
        header = _named_header(head, options)
        if header is None or (
            tables.filled(header.names) == 1 and not options.text_column and header.find("text") is None
        ):
            header = _widest_header(head)
        if options.id_column:
            id_column: int | None = _chosen(header, options.id_column, "--id-column")
        elif None not in (header.find("ut"), header.find("ti")):
            # In Web of Science's tags, ID is a list of keywords.
            id_column = header.find("pm", "ut")
        else:
            id_column = header.find(*_ID_COLUMNS)
        texts = _text_columns(header, id_column, options.text_column)
    if not options.text_column and len(texts) == 1 and not _names_text(column_key(header.names[texts[0]])):
        options.warn(
            f"{source.name}: the text was taken from the column {header.names[texts[0]]!r}, the only one left."
        )
    if any(_is_prose(" ".join(row)) for row in tables.top_rows(head, header.separator)[: header.row]):
        options.warn(
            f"{source.name}: the text above the header row was left out. --format text reads it all."
        )
    for number, (line, row) in enumerate(tables.whole_rows(source, header)):
        if tables.filled([row[index] for index in texts]):
            with source.at(line):
                document = _document(header, row, id_column, texts)
                if number == 0:
                    refuse_address(document.text)
            yield with_listed_spans(document, line, source, options)
        else:
            options.warn(f"{source.place(line)}: this row has no text, and was left out.")


def _document(header: Header, row: list[str], id_column: int | None, texts: list[int]) -> Document:
    parts = [(_passage_type(header.names[index]), without_jats(row[index])) for index in texts]
    document = joined(part for n, part in enumerate(parts) if n == 0 or not NO_ABSTRACT.fullmatch(part[1]))
    meta: dict[str, str] = {}
    for index, name in enumerate(header.names):
        if index not in (id_column, *texts) and row[index].strip():
            meta[name if name and name not in meta else f"column {index + 1}"] = row[index].strip()
    return Document(
        document.text,
        id=None if id_column is None else tables.as_id(row[id_column]),
        passages=document.passages if len(texts) > 1 else (),
        meta=meta,
    )


def _passage_type(name: str) -> str:
    key = column_key(name)
    return "title" if key in _TITLE_COLUMNS else "abstract" if key in _ABSTRACT_COLUMNS else name.lower()
