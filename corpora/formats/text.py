"""Plain text: a document a file or, on request, a document a line."""

from collections.abc import Iterator

from corpora.document import Document
from corpora.files.document_ids import id_of_file
from corpora.files.options import ReadOptions
from corpora.files.sources import Source


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    id = id_of_file(source)
    if options.lines:
        yield from (Document(line, id=f"{id}-{number}") for number, line in source.lines() if line.strip())
    else:
        yield Document(source.text(), id=id)
