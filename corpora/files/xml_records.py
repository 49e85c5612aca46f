"""Streaming the records of an XML file. No entity of its own is expanded, and nothing that it names is fetched."""

import re
from collections.abc import Iterator
from html.entities import html5
from typing import IO, Any

from lxml import etree

from corpora.files import limits
from corpora.files.sources import Source

Element = etree._Element

_NO_ENTITIES = "this XML uses entities of its own, which are not expanded. Write out the characters instead."
_NESTED = f"this is not valid XML, or is nested deeper than the limit of {limits.XML_NESTING} levels."
# The DTDs of JATS and NLM have HTML's named characters, and ISO's older names for the Greek letters.
_GREEK = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh"
_CHARACTERS = html5 | {
    f"{name}gr;": character
    for code, letter in enumerate(_GREEK.split(), ord("α"))
    for name, character in ((letter, chr(code)), (letter.upper(), chr(code).upper()))
}
_MOST_TEXT = 4 * limits.DOCUMENT_CHARACTERS
_TOO_DEEP = etree.XPath(f"boolean({'/'.join('*' * limits.XML_NESTING)})")


class _Metered:
    """Counts what the parser is given for one record, since it builds all of that before it yields any."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.bytes = self.nodes = 0

    def read(self, size: int) -> bytes:
        piece = self._stream.read(size)
        self.bytes += len(piece)
        # Elements, attributes and references to entities.
        self.nodes += sum(map(piece.count, (b"<", b"=", b"&"))) - sum(map(piece.count, (b"</", b"&#")))
        if self.bytes > limits.RECORD_BYTES:
            raise limits.too_large(limits.RECORD_BYTES, "bytes")
        if self.nodes > limits.XML_NODES:
            raise limits.too_large(limits.XML_NODES, "elements and attributes")
        return piece


def stream_records(source: Source, *tags: str) -> Iterator[Element]:
    """Yield each element with one of these tags. It is valid only until the next one is asked for."""
    if "<!ENTITY" in re.split(r"<\w", source.head(), maxsplit=1)[0]:
        raise source.error(None, _NO_ENTITIES)
    with source.binary() as stream, source.at(None):
        metered: Any = _Metered(stream)
        events: Any = etree.iterparse(
            metered,
            # libxml2's own limit on a text is 10 MB, which a document of Chinese passes before ours.
            huge_tree=True,
            tag=tags,
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        try:
            for _, element in events:
                declared = element.getroottree().docinfo.internalDTD
                if declared is not None and declared.entities():
                    raise source.error(element.sourceline, _NO_ENTITIES)
                _write_out_characters(element, source)
                if _TOO_DEEP(element):
                    raise source.error(element.sourceline, _NESTED)
                # A record's text also has its mentions, references and indentation, so this is not the exact limit.
                if (
                    metered.bytes > _MOST_TEXT
                    and (length := int(element.xpath("string-length()"))) > _MOST_TEXT
                ):
                    limits.check_length(length)
                metered.bytes = metered.nodes = 0
                yield element
                element.clear()
                for done in (element, *element.iterancestors()):
                    while done.getprevious() is not None and done.getparent() is not None:
                        del done.getparent()[0]
        except etree.XMLSyntaxError as error:
            if "Excessive depth" in str(error.msg):
                raise source.error(error.lineno or None, _NESTED) from None
            reason = re.sub(r",? line \d+, column \d+.*", "", str(error.msg), flags=re.DOTALL).strip()
            raise source.error(
                error.lineno or None, f"this is not valid XML, or is cut short ({reason})."
            ) from None


def _write_out_characters(record: Any, source: Source) -> None:
    for entity in record.iter(etree.Entity):
        if f"{entity.name};" not in _CHARACTERS:
            raise source.error(entity.sourceline or record.sourceline, _NO_ENTITIES)
        entity.tail = _CHARACTERS[f"{entity.name};"] + (entity.tail or "")
    etree.strip_elements(record, etree.Entity, with_tail=False)


def text_of(element: Element | None) -> str:
    return "" if element is None else "".join(map(str, element.itertext()))
