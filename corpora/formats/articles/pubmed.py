"""PubMed's own exports, for input: its XML, and the tagged lines of `.nbib` files."""

import re
from collections.abc import Iterator

from corpora.document import Document, Passage
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.files.xml_records import Element, stream_records, text_of

_FIELD = re.compile(r"([A-Z][A-Z0-9]{1,3}) {0,2}-(?: (.*))?")


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    if source.head().lstrip().startswith("<"):
        return map(_from_xml, stream_records(source, "PubmedArticle", "PubmedBookArticle"))
    return map(_from_fields, _nbib_records(source))


def _document(id: str, title: str, abstract: str, **meta: str) -> Document:
    """The title, a space and the abstract, as in PubTator."""
    passages, start = [], 0
    for kind, part in (("title", title), ("abstract", abstract)):
        if part:
            passages.append(Passage(start, start + len(part), kind))
            start += len(part) + 1
    return Document(
        " ".join(filter(None, (title, abstract))),
        id=id or None,
        passages=tuple(passages),
        meta={key: value for key, value in meta.items() if value},
    )


def _from_xml(record: Element) -> Document:
    def found(*paths: str) -> str:
        return next(filter(None, (_flat(record.find(path)) for path in paths)), "")

    sections = (
        f"{part.get('Label')}: {_flat(part)}"
        if part.get("Label") not in (None, "", "UNLABELLED")
        else _flat(part)
        for part in record.iterfind(".//Abstract/AbstractText")
    )
    return _document(
        found("*/PMID"),
        found(".//ArticleTitle", ".//BookTitle", ".//VernacularTitle"),
        " ".join(filter(None, sections)).strip(),
        journal=found(".//Journal/Title"),
        year=found(".//PubDate/Year", ".//PubDate/MedlineDate")[:4],
        doi=found("PubmedData/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"),
    )


def _flat(element: Element | None) -> str:
    """PubMed indents its XML inside inline markup, where a line break is not part of the text."""
    return " ".join(filter(None, map(str.strip, text_of(element).split("\n"))))


def _nbib_records(source: Source) -> Iterator[list[list[str]]]:
    fields: list[list[str]] = []
    for number, line in source.lines():
        line = line.lstrip("\ufeff").rstrip()
        match = _FIELD.fullmatch(line)
        if match and (fields or match[1] == "PMID"):
            if match[1] == "PMID" and fields:
                yield fields
                fields = []
            fields.append([match[1], (match[2] or "").strip()])
        elif fields and line[:1].isspace():
            fields[-1].append(line.strip())
        elif line:
            raise source.error(
                number, "expected a PubMed field such as `PMID- 123`, or the indented rest of one."
            )
    if fields:
        yield fields


def _from_fields(fields: list[list[str]]) -> Document:
    def values(*tags: str) -> list[str]:
        return [" ".join(lines).strip() for wanted in tags for tag, *lines in fields if tag == wanted] or [""]

    dois = [value.removesuffix(" [doi]") for value in values("AID", "LID") if value.endswith(" [doi]")]
    return _document(
        values("PMID")[0],
        values("TI", "BTI", "TT")[0],
        " ".join(values("AB")),
        journal=values("JT")[0],
        year=values("DP")[0][:4],
        doi=dois[0] if dois else "",
    )
