"""Reading dictionaries: MEDIC, OBO ontologies, and a user's own term list."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from corpora.concepts import normalise
from corpora.errors import UserError
from corpora.files.finding import find_sources
from corpora.files.sources import Source, is_binary
from corpora.formats.tabular import tables
from corpora.vocabularies.dictionary import Concept, Dictionary

FORMATS = ("medic", "obo", "terms")

_MEDIC_NAMES, _MEDIC_IDS = ("diseasename", "chemicalname"), ("diseaseid", "chemicalid")
_MEDIC_ROOTS = ("MESH:C", "MESH:D")
_OBO = re.compile(r"^(format-version:|\[Term\]\s*$)", re.MULTILINE)
_OBO_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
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
_ID = re.compile(r"[A-Za-z][\w.]*:\S+|[A-Za-z]{0,8}[_-]?\d[\d.]*")


def read_dictionary(
    path: str | os.PathLike[str], *, name: str, label: str, format: str | None = None, encoding: str = "utf-8"
) -> Dictionary:
    if format and format.lower() not in FORMATS:
        raise UserError(f"There is no dictionary format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    concepts = tuple(
        concept
        for source in find_sources(path, encoding=encoding)
        for concept in read_concepts(source, format=format and format.lower())
    )
    if not concepts:
        raise UserError(f"{path} holds no terms.")
    return Dictionary(name, label, concepts)


def read_concepts(source: Source, *, format: str | None = None) -> Iterator[Concept]:
    head = source.head()
    if is_binary(head):
        raise source.error(None, "this is not UTF-8 text. Save it as UTF-8 text or CSV, or pass --encoding.")
    medic = _medic_header(head)
    if format == "medic" or (not format and medic):
        return _read_medic(source, medic)
    if format == "obo" or (not format and _OBO.search(head.replace("\r", "\n"))):
        return _read_obo(source)
    if not format and re.match(r'\s*(<[?!a-zA-Z]|(\[\s*)?\{\s*"|\[\s*")', head):
        raise source.error(
            None, "XML and JSON are not dictionary formats. Use an ontology's .obo file, or a term list."
        )
    return _read_terms(source, head)


def _concept(name: str, id: str | None, synonyms: Iterable[str], other_ids: Iterable[str] = ()) -> Concept:
    id = normalise(id) if id else None
    return Concept(
        name,
        id,
        tuple(s for s in dict.fromkeys(map(str.strip, synonyms)) if s and s != name),
        tuple(other for other in dict.fromkeys(map(normalise, other_ids)) if other and other != id),
    )


def _read_medic(source: Source, header: tables.Header | None) -> Iterator[Concept]:
    """CTD's vocabulary of chemicals has the same layout as MEDIC, its vocabulary of diseases."""
    if header is None:
        raise source.error(None, "no row names MEDIC's columns DiseaseName and DiseaseID.")
    columns = [re.sub("disease|chemical", "", tables.column_key(name)) for name in header.names]
    for line, cells in tables.rows(source, header.separator, skip=header.row + 1, padded=header.padded):
        if "".join(cells).strip().startswith("#") and tables.filled(cells) == 1:
            continue
        row = dict(zip(columns, map(str.strip, cells), strict=False))
        if not row.get("id") or not row.get("name"):
            raise source.error(line, "this row of MEDIC lacks its name or its id.")
        if row["id"] not in _MEDIC_ROOTS:
            synonyms = row.get("synonyms") or row.get("meshsynonyms", "")
            yield _concept(row["name"], row["id"], synonyms.split("|"), row.get("altids", "").split("|"))


def _medic_header(head: str) -> tables.Header | None:
    header = tables.find_header(head, {*_MEDIC_NAMES, *_MEDIC_IDS}.__contains__)
    return header if header and None not in (header.find(*_MEDIC_NAMES), header.find(*_MEDIC_IDS)) else None


def _read_obo(source: Source) -> Iterator[Concept]:
    """Give each current term, with its exact synonyms: a broad, narrow or related one names something else."""
    tags: dict[str, list[str]] | None = None
    start = 0
    for number, line in chain(source.lines(), [(0, "[End]")]):
        line = line.strip()
        if line.startswith("["):
            if tags and "name" in tags and _obo_value(tags.get("is_obsolete", [""])[0]) != "true":
                if "id" not in tags:
                    raise source.error(start, "this term has no id.")
                yield _obo_concept(tags)
            tags, start = {} if line == "[Term]" else None, number
        elif tags is not None and ":" in line:
            tag, _, value = line.partition(":")
            tags.setdefault(tag, []).append(value.strip())


def _obo_concept(tags: dict[str, list[str]]) -> Concept:
    synonyms = [
        _unescape(match[1])
        for tag in ("synonym", "exact_synonym")
        for match in map(_OBO_QUOTED.match, tags.get(tag, ()))
        if match and (match[2] == "EXACT" or tag == "exact_synonym")
    ]
    other_ids = [value.split()[0] for value in (*tags.get("alt_id", ()), *tags.get("xref", ())) if value]
    return _concept(_obo_value(tags["name"][0]), _obo_value(tags["id"][0]), synonyms, other_ids)


def _obo_value(value: str) -> str:
    """Drop the trailing `{qualifiers}` and `! comment`."""
    return _unescape(re.sub(r"(?<!\s)\s++(\{[^{}]*=[^{}]*\}\s*)?(!.*)?$", "", value))


def _unescape(value: str) -> str:
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "nWt" else match[1], value)


def _read_terms(source: Source, head: str) -> Iterator[Concept]:
    """Rows that share an id are one concept, named by the first of them."""
    names: dict[tuple[str | None, str], list[str]] = {}
    for term, id, synonyms in _term_rows(source, head):
        if re.search(r"\w", term):
            names.setdefault((normalise(id), "") if id else (None, term), []).extend((term, *synonyms))
    for (concept_id, _), terms in names.items():
        yield _concept(terms[0], concept_id, terms)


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
    for line, row in tables.rows(source, header.separator, skip=header.row + 1, padded=header.padded):
        if len(header.names) == 1:
            row = [header.separator.join(row)]
        if tables.filled(row[len(header.names) :]):
            raise source.error(
                line,
                f"this row has more cells than the header. Quote a term that holds {header.separator!r}.",
            )
        cells: dict[int | None, str] = {index: cell.strip() for index, cell in enumerate(row)}
        if not cells.get(term):
            raise source.error(line, "this row has no term.")
        yield cells[term], cells.get(id, ""), re.split(r"[|;]", cells.get(synonyms, ""))


def _bare_rows(source: Source, head: str) -> Iterator[tuple[str, str, list[str]]]:
    """With no header, a line is a term. Terms hold commas, so only an id beside one makes it a separator."""
    for separator in tables.SEPARATORS:
        pairs = [
            row
            for row in tables.top_rows(head, separator)
            if tables.filled(row) > 1 and not row[0].startswith("#")
        ]
        first, second = (sum(_is_id(row[column], separator) for row in pairs) for column in (0, 1))
        if pairs and (separator == "\t" or 2 * max(first, second) > len(pairs)):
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


def _is_id(cell: str, separator: str) -> bool:
    # "Trisomy, 21" is one term.
    return bool(_ID.fullmatch(cell.strip())) and (
        len(cell.strip()) > 2 or cell == cell.strip() or separator == "\t"
    )
