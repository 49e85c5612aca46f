"""Reading a public corpus with our names for its labels and our spelling of its ids."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from corpora import concepts
from corpora.catalogue.entries import ENTRIES, PublicSource, find_entry
from corpora.catalogue.files import Origin
from corpora.catalogue.held_out import HeldOut
from corpora.document import Document, Span
from corpora.files.options import ReadOptions, Warn, ignore_warning
from corpora.formats import format_module
from corpora.labels import rename_labels
from corpora.progress import Progress, silent

_DIANN_DEV_DOCUMENTS = 100


def load(
    name: str,
    *,
    folder: str | Path | None = None,
    split: str | None = None,
    cache: Path | None = None,
    mirror: str | None = None,
    progress: Progress = silent,
    warn: Warn = ignore_warning,
) -> Iterator[Document]:
    """Yield a public corpus, or one split of it, from the files under `folder` or else by downloading them."""
    entry, origin = find_entry(name, "corpus"), Origin(folder, cache, mirror, progress)
    options = ReadOptions(
        skip_mismatches=entry.has_mismatches, warn=ignore_warning if entry.has_mismatches else warn
    )
    for file in entry.files:
        if split and file.split and file.split != split:
            continue
        documents = [
            replace(_standardised(document, entry), split=file.split or document.split)
            for source in origin.sources(file)
            for document in format_module(entry.format).read(source, options)
        ]
        if entry.format == "diann":
            documents = _with_dev_split(documents)
        yield from (document for document in documents if split in (None, document.split))


def held_out_splits(folder: str | Path, splits: Collection[str] = ("test",)) -> HeldOut:
    """The abstracts in these splits of every public corpus. All of the corpora must lie under `folder`."""
    names = [name for name, entry in ENTRIES.items() if entry.kind == "corpus"]
    return HeldOut(d for name in names for split in splits for d in load(name, folder=folder, split=split))


def _standardised(document: Document, entry: PublicSource) -> Document:
    spans = [span for span in rename_labels(document, entry.label_names).spans if span.label in entry.labels]
    # A relation does not say whether its bare number is a gene's or a species', but the mentions do.
    spelled = {id: concepts.normalise(id, span.label) for span in spans for id in span.concepts}
    relations = (
        replace(r, arguments=tuple(spelled.get(id) or concepts.normalise_column(id) for id in r.arguments))
        for r in document.relations
    )
    return replace(
        document,
        spans=tuple(map(_respelled, spans)),
        relations=tuple(relations),
        labels=entry.labels,
        relation_types=entry.relation_types,
    )


def _respelled(span: Span) -> Span:
    attributes = {key: value for key, value in span.attributes.items() if key != concepts.EXPRESSION}
    ids, implied = concepts.parse_column(concepts.normalise_column(concepts.format_column(span), span.label))
    return replace(span, concepts=ids, attributes={**attributes, **implied})


def _with_dev_split(documents: list[Document]) -> list[Document]:
    """DIANN has no dev split. The same abstracts are set aside in both languages, by the hash of their id."""
    ids = [document.id or "" for document in documents if document.split == "train"]
    dev = set(sorted(ids, key=lambda id: hashlib.sha256(id.encode()).digest())[:_DIANN_DEV_DOCUMENTS])
    return [replace(d, split="dev") if d.split == "train" and d.id in dev else d for d in documents]
