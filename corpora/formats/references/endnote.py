"""EndNote's XML, which Zotero and Mendeley also write."""

from collections.abc import Iterator

from corpora.document import Document
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.files.xml_records import Element, stream_records
from corpora.formats.articles.inline import plain
from corpora.formats.references import ris
from corpora.formats.references.papers import Reference, documents, find_pmid

_FACES = {"superscript": "sup", "subscript": "sub"}


def read(source: Source, options: ReadOptions) -> Iterator[Document]:
    if not source.head().lstrip().startswith("<"):
        return ris.read(source, options)
    return documents(map(_reference, stream_records(source, "record")), source, options)


def _reference(record: Element) -> Reference:
    for style in record.iter("style"):
        style.tag = next((_FACES[face] for face in style.get("face", "").split() if face in _FACES), "style")

    def found(*paths: str) -> str:
        return next(filter(None, (plain(record.find(path)) for path in paths)), "")

    return Reference(
        title=found("titles/title"),
        abstract=found("abstract"),
        pmid=find_pmid(
            notes=[found("notes"), *map(plain, record.iterfind("urls//url"))],
            accession=found("accession-num"),
            database=found("remote-database-name", "remote-database-provider"),
        ),
        doi=found("electronic-resource-num"),
        key=found("accession-num", "rec-number"),
        journal=found("periodical/full-title", "titles/secondary-title"),
        date=found("dates/year"),
    )
