"""BioC JSON: a collection, a list of them, or bare documents as PubTator's service sends them."""

from collections.abc import Iterable, Iterator
from typing import IO

from corpora.document import Document
from corpora.files.json_values import dump_json, first_keys, is_array, stream_json
from corpora.files.losses import Losses
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats.bioc.reading import to_document
from corpora.formats.bioc.writing import to_record


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    keys = first_keys(source)
    path = ["item"] if is_array(source) else []
    path += next(([key, "item"] for key in ("documents", "PubTator3") if key in keys), [])
    for number, record in enumerate(stream_json(source, ".".join(path)), 1):
        if not isinstance(record, dict) or "passages" not in record:
            raise source.error(f"document {number}", "a BioC document is an object with 'passages'.")
        yield to_document(record, source, options)


def write(documents: Iterable[Document], stream: IO[bytes], losses: Losses) -> None:
    stream.write(b'{"source": "Curaloop", "date": "", "key": "", "infons": {}, "documents": [')
    for number, document in enumerate(documents):
        stream.write((b",\n" if number else b"\n") + dump_json(to_record(document, losses)).encode())
    stream.write(b"\n]}\n")
