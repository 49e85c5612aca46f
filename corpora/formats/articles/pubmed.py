"""PubMed's own exports, for input: its XML, and the tagged lines of `.nbib` files."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from corpora.document import Document
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.files.xml_records import Element, stream_records
from corpora.formats.articles.inline import plain
from corpora.formats.articles.meta import PMCID, RETRACTED
from corpora.formats.passages import joined

_FIELD = re.compile(r"([A-Z][A-Z0-9]{1,3}) {0,2}-(?: (.*))?")
_PLACEHOLDER = re.compile(r"\[Not Available\]\.?|Abstract available from the publisher\.?", re.IGNORECASE)
_RETRACTED_KIND = "Retracted Publication"


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    if not source.head().lstrip().startswith("<"):
        yield from map(_from_fields, _nbib_records(source))
        return
    for record in stream_records(source, "PubmedArticle", "PubmedBookArticle", "DeleteCitation"):
        if record.tag != "DeleteCitation":
            yield _from_xml(record)
        elif deleted := [plain(pmid) for pmid in record.iterfind("PMID")]:
            options.warn(
                f"{source.name} says that PubMed has deleted these records, which are not taken out of "
                f"what other files gave: {', '.join(deleted)}."
            )


def _document(id: str, title: str, abstract: str, meta: Mapping[str, str | bool]) -> Document:
    paper = joined((("title", title), ("abstract", abstract)))
    return replace(paper, id=id or None, meta={key: value for key, value in meta.items() if value})


def _first(texts: Iterable[str]) -> str:
    return next((text for text in texts if text and not _PLACEHOLDER.fullmatch(text)), "")


def _from_xml(record: Element) -> Document:
    def found(*paths: str) -> str:
        return _first(plain(record.find(path)) for path in paths)

    others = sorted(
        record.iterfind(".//OtherAbstract"), key=lambda other: other.get("Language", "eng") != "eng"
    )
    kinds = map(plain, record.iterfind(".//PublicationType"))
    return _document(
        found("*/PMID"),
        found(".//ArticleTitle", ".//BookTitle", ".//VernacularTitle"),
        _first(map(_abstract, (*record.iterfind(".//Abstract"), *others))),
        {
            "journal": found(".//Journal/Title"),
            "year": found(".//PubDate/Year", ".//PubDate/MedlineDate")[:4],
            "doi": found(
                "PubmedData/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"
            ),
            PMCID: found("PubmedData/ArticleIdList/ArticleId[@IdType='pmc']"),
            RETRACTED: _RETRACTED_KIND in kinds
            or record.find(".//CommentsCorrections[@RefType='RetractionIn']") is not None,
        },
    )


def _abstract(abstract: Element) -> str:
    sections = (
        f"{part.get('Label')}: {plain(part)}"
        if part.get("Label") not in (None, "", "UNLABELLED")
        else plain(part)
        for part in abstract.iterfind("AbstractText")
    )
    return " ".join(filter(None, sections)).strip()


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
        _first(values("TI", "BTI", "TT")),
        _first((" ".join(values("AB")), *values("OAB"))),
        {
            "journal": values("JT")[0],
            "year": values("DP")[0][:4],
            "doi": dois[0] if dois else "",
            PMCID: values("PMC")[0],
            RETRACTED: _RETRACTED_KIND in values("PT") or bool(values("RIN")[0]),
        },
    )
