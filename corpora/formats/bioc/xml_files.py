"""BioC XML, read and written through the shape of BioC JSON."""

from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

from lxml import etree

from corpora.document import Document
from corpora.files.losses import Losses
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.files.xml_records import Element, stream_records, text_of
from corpora.formats.bioc.reading import to_document
from corpora.formats.bioc.writing import to_record

_OPENING = b"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE collection SYSTEM "BioC.dtd">
<collection>
<source>Curaloop</source>
<date></date>
<key></key>
"""
# The elements that repeat, in the order that BioC's DTD gives them.
_LISTS = ("passage", "sentence", "annotation", "relation", "location", "node")


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    for element in stream_records(source, "document"):
        yield to_document(_record(element), source, options)


def _record(element: Element) -> dict[str, Any]:
    record: dict[Any, Any] = {**element.attrib, "line": element.sourceline, "infons": {}}
    for child in element:
        if child.tag == "infon":
            record["infons"][child.get("key", "")] = child.text or ""
        elif child.tag in _LISTS:
            record.setdefault(f"{child.tag}s", []).append(_record(child))
        elif child.tag == "text":
            record["text"] = text_of(child)
        elif child.tag in ("id", "offset"):
            record[child.tag] = (child.text or "").strip()
    return record


def write(documents: Iterable[Document], stream: IO[bytes], losses: Losses) -> None:
    stream.write(_OPENING)
    for document in documents:
        element = _element("document", to_record(document, losses))
        stream.write(etree.tostring(element, encoding="utf-8", pretty_print=True))
    stream.write(b"</collection>\n")


def _element(tag: str, record: Mapping[str, Any]) -> Element:
    element = etree.Element(tag)
    if tag == "document":
        etree.SubElement(element, "id").text = record["id"]
    elif "id" in record:
        element.set("id", record["id"])
    for key, value in record["infons"].items():
        etree.SubElement(element, "infon", key=key).text = value
    for name in ("location", "node"):
        for attributes in record.get(f"{name}s", ()):
            etree.SubElement(element, name, {key: str(value) for key, value in attributes.items()})
    for name in ("offset", "text"):
        if name in record:
            etree.SubElement(element, name).text = str(record[name])
    for name in ("passage", "annotation", "relation"):
        element.extend([_element(name, child) for child in record.get(f"{name}s", ())])
    return element
