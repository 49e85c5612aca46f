"""Reading CoNLL, with or without a header row."""

from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from corpora.document import Document
from corpora.errors import UserError
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.conll.building import TAG, DocumentBuilder
from corpora.formats.conll.layout import DOCSTART, Layout, find_layout


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    """Without `-DOCSTART-` lines or a column of documents, each sentence is a document."""
    layout = _checked_layout(source, options)
    marked = layout.document is not None or any(DOCSTART.match(line) for _, line in source.lines())
    builder, sentence = DocumentBuilder(), ""
    for number, line in islice(source.lines(), layout.header, None):
        if start := DOCSTART.match(line):
            yield from builder.finish()
            builder = DocumentBuilder(start[1] and unquote(start[1]))
            continue
        row = layout.cells(line)
        # A table may name a sentence or a document in its first row only.
        next_sentence, id = _cell(row, layout.sentence) or sentence, _cell(row, layout.document) or builder.id
        is_empty = not "".join(row).strip()
        if (is_empty and layout.sentence is None) or next_sentence != sentence or id != builder.id:
            builder.end_sentence()
            if not marked or id != builder.id:
                yield from builder.finish()
                builder = DocumentBuilder(id)
        sentence = next_sentence
        if is_empty:
            continue
        is_whole = len(row) > max(layout.tag, layout.token + (layout.tag < 0))
        tag = TAG.fullmatch(row[layout.tag]) if is_whole and row[layout.token] else None
        # A comment, unless it is the token `#` with its tag.
        if line.startswith("#") and (tag is None or "=" in row[1:-1]):
            continue
        if tag is None:
            raise source.error(number, "expected a token and a tag such as O, B-Disease or I-Disease.")
        try:
            builder.add(row[layout.token], tag)
        except UserError as error:
            raise source.error(number, str(error)) from None
    yield from builder.finish()


def _cell(row: list[str], column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def _checked_layout(source: Source, options: ReadOptions) -> Layout:
    layout = find_layout(source.head()) or Layout()
    if layout.only_chunks:
        raise source.error(
            None,
            "its only tags are those of phrases, such as B-NP, which are not entities. "
            "To read them as spans all the same, keep only the columns of the tokens and the tags.",
        )
    if layout.passed_over:
        read = "the last column" if layout.tag < 0 else f"column {layout.tag + 1}"
        others = ", ".join(str(column + 1) for column in sorted(layout.passed_over))
        options.warn(
            f"{source.name}: the tags were taken from {read}, and those of column {others} were left out. "
            "To choose, add a header row that calls the columns Token and NER."
        )
    return layout
