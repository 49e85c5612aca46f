"""Streaming the records of an XML file. No entity is expanded, and nothing that it names is fetched."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from corpora.files.sources import Source

Element = etree._Element

_NO_ENTITIES = "this XML uses entities of its own, which are not expanded. Write out the characters instead."


def stream_records(source: Source, *tags: str) -> Iterator[Element]:
    """Yield each element with one of these tags. It is valid only until the next one is asked for."""
    if "<!ENTITY" in re.split(r"<\w", source.head(), maxsplit=1)[0]:
        raise source.error(None, _NO_ENTITIES)
    with source.binary() as stream:
        events: Any = etree.iterparse(
            stream,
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
                if (declared is not None and declared.entities()) or next(
                    element.iter(etree.Entity), None
                ) is not None:
                    raise source.error(element.sourceline, _NO_ENTITIES)
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        except etree.XMLSyntaxError as error:
            reason = re.sub(r",? line \d+, column \d+.*", "", str(error.msg), flags=re.DOTALL).strip()
            raise source.error(
                error.lineno or None, f"this is not valid XML, or is cut short ({reason})."
            ) from None


def text_of(element: Element | None) -> str:
    return "" if element is None else "".join(map(str, element.itertext()))
