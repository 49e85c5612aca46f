"""A user's own list of terms: one on each line, or a table with ids and synonyms."""

import re
from collections.abc import Iterator

from corpora.concepts import COULD_BE_ID, looks_like_id, normalise
from corpora.files.sources import Source
from corpora.formats.tabular import tables
from corpora.vocabularies.dictionary import Concept, tidy_concept

_TERM_COLUMNS = (
    "term",
    "terms",
    "name",
    "preferredname",
    "preferredterm",
    "preferredlabel",
    "mention",
    "text",
)
_ID_COLUMNS = ("id", "ids", "conceptid", "identifier", "code", "cui", "termid", "classid", "concept")
_SYNONYM_COLUMNS = ("synonyms", "synonym", "aliases")
# Bars and semicolons part synonyms, except inside brackets as in `t(9;22)`, or in a variant as tmVar writes it.
_SYNONYM = re.compile(r"\s*[a-z]\|SUB(?:\|[^|;]*){3}|(?:\([^()]{0,60}\)|\[[^\[\]]{0,60}\]|[^|;])+")


def read(source: Source) -> Iterator[Concept]:
    """Rows that share an id are one concept, named by the first of them."""
    names: dict[tuple[str | None, str], list[str]] = {}
    for term, id, synonyms in _term_rows(source, source.head()):
        if re.search(r"\w", term):
            names.setdefault((normalise(id), "") if id else (None, term), []).extend((term, *synonyms))
    for (concept_id, _), terms in names.items():
        yield tidy_concept(terms[0], concept_id, terms)


def _term_rows(source: Source, head: str) -> Iterator[tuple[str, str, list[str]]]:
    header = tables.find_header(head, {*_TERM_COLUMNS, *_ID_COLUMNS, *_SYNONYM_COLUMNS}.__contains__)
    # A lone "name" or "code" far down a plain list is a term.
    if (
        header
        and tables.filled(header.names) == 1
        and (header.row > 4 or header.find(*_TERM_COLUMNS) is None)
    ):
        header = None
    if header is None:
        yield from _bare_rows(source, head)
        return
    id, synonyms = header.find(*_ID_COLUMNS), header.find(*_SYNONYM_COLUMNS)
    others = [index for index, name in enumerate(header.names) if name and index not in (id, synonyms)]
    term = others[0] if len(others) == 1 else header.find(*_TERM_COLUMNS)
    if term is None:
        raise source.error(
            None, f"name the column of terms 'term'. The columns are: {', '.join(header.names)}."
        )
    for line, row in tables.whole_rows(source, header):
        cells: dict[int | None, str] = {index: cell.strip() for index, cell in enumerate(row)}
        if not cells.get(term):
            raise source.error(line, "this row has no term.")
        yield cells[term], cells.get(id, ""), _SYNONYM.findall(cells.get(synonyms, ""))


def _bare_rows(source: Source, head: str) -> Iterator[tuple[str, str, list[str]]]:
    """With no header, a line is a term. Terms hold commas, so only an id beside one makes it a separator."""
    for separator in tables.SEPARATORS:
        rows = [
            row
            for row in tables.top_rows(head, separator)
            if tables.filled(row) and not row[0].startswith("#")
        ]
        pairs = [row for row in rows if tables.filled(row) > 1]
        first, second = (sum(_is_id(row[column], separator) for row in pairs) for column in (0, 1))
        # In a list of terms, `IL6|IL6R` and `1,2-dichloroethane` only look like a term beside its id.
        is_table = 2 * len(pairs) > len(rows) or any(_is_sure_id(cell) for row in pairs for cell in row[:2])
        if pairs and (separator == "\t" or (is_table and 2 * max(first, second) > len(pairs))):
            for line, row in tables.rows(source, separator):
                cells = [cell.strip() for cell in row if cell.strip()]
                if cells[0].startswith("#"):
                    continue
                if separator != "\t" and not any(_is_id(cell, separator) for cell in row):
                    cells = [separator.join(row).strip().strip(separator)]
                if len(cells) == 1 and len(row) > 1 and not row[int(first > second)].strip():
                    raise source.error(line, "this row has no term.")
                if len(cells) > 2:
                    raise source.error(
                        line, "with more than a term and an id, add a header: term, id, synonyms."
                    )
                term, id = cells[::-1] if first > second and len(cells) == 2 else (*cells, "")[:2]
                yield term, id, []
            return
    for _, text in source.lines():
        term = text.strip().rstrip(",;").strip()
        if len(term) > 1 and term[0] == term[-1] == '"':
            term = term[1:-1].replace('""', '"').strip()
        if term and not term.startswith("#"):
            yield term, "", []


def _is_sure_id(cell: str) -> bool:
    return looks_like_id(cell.strip()) and not cell.strip().isdigit()


def _is_id(cell: str, separator: str) -> bool:
    # "Trisomy, 21" is one term.
    return bool(COULD_BE_ID.fullmatch(cell.strip())) and (
        len(cell.strip()) > 2 or cell == cell.strip() or separator == "\t"
    )
