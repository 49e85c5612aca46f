"""RIS, and the two formats of tagged lines that are built like it: Web of Science's and EndNote's."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import rispy

from corpora.document import Document
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.references.papers import Reference, documents, find_pmid


@dataclass(frozen=True, slots=True)
class _Dialect:
    # A line's tag and the rest of it.
    line: re.Pattern[str]
    # The tag that opens a record, and whether ER must close it.
    first: str
    closed: bool
    # RIS's tags for this dialect's own. Any that is not here is passed over.
    tags: Mapping[str, str] | None = None


def _tags(pairs: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in pairs.split())


_DIALECTS = (
    _Dialect(re.compile(r"([A-Z][A-Z0-9]|[a-z][a-z0-9](?=  -))\s{1,3}[-–](?:\s(.*))?"), "TY", True),
    _Dialect(
        re.compile(r"([A-Z][A-Z0-9])(?: (.*))?"),
        "PT",
        True,
        _tags("TI:TI AB:AB PM:PM DI:DO SO:JO PY:PY UT:ID"),
    ),
    _Dialect(
        re.compile(r"%(\S)(?: (.*))?"), "0", False, _tags("T:TI X:AB M:AN R:DO J:JO D:PY ~:DB W:DP U:UR Z:N1")
    ),
)
_READ = "TY TI T1 CT BT AB N2 PM C2 C5 AN ID DB DP DO JF JO T2 JA PY Y1 DA UR L2 N1 M3"


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    dialect = _dialect(source.head())
    if dialect is None:
        raise source.error(None, "no record starts with a line such as `TY  - JOUR`, so this is not RIS.")
    # Every field is a list of its lines, so that a repeated tag and a wrapped line both add to it.
    tags = _READ.split()
    parser = rispy.RisParser(
        mapping={tag: tag for tag in tags},
        list_tags=tags,
        delimiter_tags_mapping={"": ""},
        skip_unknown_tags=True,
    )
    fields = (parser.parse("\n".join(lines))[0] for lines in _records(source, dialect))
    return documents(map(_reference, fields), source, options)


def recognises(head: str) -> bool:
    return _dialect(head) is not None


def _dialect(head: str) -> _Dialect | None:
    """Exports may start with a few lines about their provider."""
    lines = [line.strip("\ufeff").rstrip() for line in head.splitlines() if line.strip()]
    for dialect in _DIALECTS:
        tags = [match and match[1].upper() for match in map(dialect.line.fullmatch, lines[:400])]
        opens = any(tag == dialect.first and following for tag, following in pairwise(tags[:11]))
        # Two capitals and a space may well start the lines of a clinical note.
        if opens and (dialect.first != "PT" or {"TI", "ER"} <= {*tags} or tags[0] == "FN"):
            return dialect
    return None


def _records(source: Source, dialect: _Dialect) -> Iterator[list[str]]:
    """Each record as well-formed RIS. rispy holds all that it is given, and drops an unfinished record silently."""
    record: list[str] = []
    start = length = 0
    for number, line in source.lines():
        match = dialect.line.fullmatch(line.lstrip("\ufeff").rstrip())
        tag = match and match[1].upper()
        if tag == dialect.first or (tag == "ER" and dialect.closed):
            if record:
                yield [*record, "ER  - "]
            record, start, length = ["TY  - GEN"] if tag == dialect.first else [], number, 0
        elif record and match:
            known = tag if dialect.tags is None else dialect.tags.get(match[1])
            record.append(f"{known if known != 'TY' and known else 'XX'}  - {match[2] or ''}")
        elif record and line.strip() and len(record) > 1:
            record.append(f"      {line}")
        elif tag in ("TI", "T1", "AB") and start:
            raise source.error(
                number, f"this field lies outside any record, which must start with {dialect.first}."
            )
        length += len(line) + 1 if record else 0
        source.check_length(start, length)
    if record and dialect.closed:
        raise source.error(
            start, "this record has no closing line `ER`, so the file was cut short. Export it again."
        )
    if record:
        yield [*record, "ER  - "]


def _reference(fields: Mapping[str, list[str]]) -> Reference:
    def value(*tags: str) -> str:
        return next(filter(None, (" ".join(fields.get(tag, ())).strip() for tag in tags)), "")

    # Scopus puts the PMID in C2, and Embase in C5. Others use these fields as they please.
    custom = [number for number in (value("C2"), value("C5")) if len(number) > 4]
    return Reference(
        title=value("TI", "T1", "CT", "BT"),
        abstract=value("AB", "N2"),
        pmid=find_pmid(
            stated=[value("PM").partition(" ")[0], *custom],
            notes=map(value, ("N1", "UR", "L2")),
            accession=value("AN"),
            database=value("DB", "DP"),
        ),
        doi=value("DO").partition(" ")[0],
        key=value("ID", "AN"),
        journal=value("JF", "T2", "JO", "JA"),
        date=value("PY", "Y1", "DA"),
    )
