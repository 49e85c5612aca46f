"""MEDIC, CTD's vocabulary of diseases, and its vocabulary of chemicals, which has the same layout."""

import re
from collections.abc import Iterator

from corpora.files.sources import Source
from corpora.formats.tabular import tables
from corpora.vocabularies.dictionary import Concept, distinct_ids, tidy_concept

_ROOTS = ("MESH:C", "MESH:D")


def recognises(head: str) -> bool:
    return _header(head) is not None


def read(source: Source) -> Iterator[Concept]:
    header = _header(source.head())
    if header is None:
        raise source.error(None, "no row names MEDIC's columns DiseaseName and DiseaseID.")
    columns = [re.sub("disease|chemical", "", tables.column_key(name)) for name in header.names]
    for line, cells in tables.rows_below(source, header):
        if "".join(cells).strip().startswith("#") and tables.filled(cells) == 1:
            continue
        row = dict(zip(columns, map(str.strip, cells), strict=False))
        if not row.get("id") or not row.get("name"):
            raise source.error(line, "this row of MEDIC lacks its name or its id.")
        if row["id"] not in _ROOTS:
            synonyms = row.get("synonyms") or row.get("meshsynonyms", "")
            parents = distinct_ids(id for id in row.get("parentids", "").split("|") if id not in _ROOTS)
            yield tidy_concept(
                row["name"], row["id"], synonyms.split("|"), row.get("altids", "").split("|"), parents=parents
            )


def _header(head: str) -> tables.Header | None:
    headers = (tables.header_with(head, f"{kind}Name", f"{kind}ID") for kind in ("Disease", "Chemical"))
    return next(filter(None, headers), None)
