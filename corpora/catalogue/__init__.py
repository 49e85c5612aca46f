"""The catalogue of public corpora and dictionaries, read with the labels and splits that Curaloop uses."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from corpora import concepts
from corpora.catalogue.entries import ENTRIES, PublicSource, PublishedFile, find_entry
from corpora.catalogue.files import download, find_file
from corpora.document import Document, Span
from corpora.errors import UserError
from corpora.files.finding import find_sources
from corpora.files.options import ReadOptions, Warn
from corpora.files.sources import Source
from corpora.formats import format_module
from corpora.labels import NCBI_TYPES, rename_labels
from corpora.progress import Progress, silent
from corpora.vocabularies.dictionary import Dictionary
from corpora.vocabularies.reading import read_concepts

__all__ = ["ENTRIES", "PublicSource", "find_entry", "load", "load_dictionary"]

_DIANN_DEV_DOCUMENTS = 100


def load(
    name: str,
    *,
    folder: str | Path | None = None,
    split: str | None = None,
    cache: Path | None = None,
    mirror: str | None = None,
    progress: Progress = silent,
    warn: Warn = lambda message: None,
) -> Iterator[Document]:
    """Yield a public corpus, or one split of it, from the files under `folder` or else by downloading them."""
    entry = _entry(name, "corpus")
    for file in entry.files:
        if split and file.split and file.split != split:
            continue
        documents = [
            replace(_normalised(document), labels=entry.labels, split=file.split or document.split)
            for source in _sources(file, folder, cache, mirror, progress)
            for document in format_module(entry.format).read(source, ReadOptions(warn=warn))
        ]
        if entry.format == "diann":
            documents = _with_dev_split(documents)
        yield from (document for document in documents if split in (None, document.split))


def load_dictionary(
    name: str,
    *,
    folder: str | Path | None = None,
    cache: Path | None = None,
    mirror: str | None = None,
    progress: Progress = silent,
) -> Dictionary:
    entry = _entry(name, "dictionary")
    found = tuple(
        concept
        for source in _sources(entry.files[0], folder, cache, mirror, progress)
        for concept in read_concepts(source, format=entry.format)
    )
    return Dictionary(entry.name, entry.labels[0], found)


def _entry(name: str, kind: str) -> PublicSource:
    entry = find_entry(name)
    if entry.kind != kind:
        raise UserError(f"{entry.name} is a {entry.kind}, not a {kind}.")
    return entry


def _sources(
    file: PublishedFile, folder: str | Path | None, cache: Path | None, mirror: str | None, progress: Progress
) -> Iterator[Source]:
    if folder is not None:
        return find_file(file, Path(folder))
    return find_sources(download(file, cache=cache, mirror=mirror, progress=progress))


def _normalised(document: Document) -> Document:
    def normalised(span: Span) -> Span:
        attributes = dict(span.attributes)
        if concepts.EXPRESSION in attributes:
            attributes[concepts.EXPRESSION] = concepts.normalise_column(attributes[concepts.EXPRESSION])
        return replace(span, concepts=tuple(map(concepts.normalise, span.concepts)), attributes=attributes)

    document = rename_labels(document, NCBI_TYPES)
    relations = (
        replace(r, arguments=tuple(map(concepts.normalise, r.arguments))) for r in document.relations
    )
    return replace(document, spans=tuple(map(normalised, document.spans)), relations=tuple(relations))


def _with_dev_split(documents: list[Document]) -> list[Document]:
    """DIANN has no dev split. The same abstracts are set aside in both languages, by the hash of their id."""
    ids = [document.id or "" for document in documents if document.split == "train"]
    dev = set(sorted(ids, key=lambda id: hashlib.sha256(id.encode()).digest())[:_DIANN_DEV_DOCUMENTS])
    return [replace(d, split="dev") if d.split == "train" and d.id in dev else d for d in documents]
