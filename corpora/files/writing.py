"""Writing documents in any format, whole or not at all."""

import gzip
import json
import os
import re
import shutil
import uuid
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import IO, cast

from corpora.concepts import with_verdict
from corpora.document import Document, Span, answers_in_meta
from corpora.errors import UserError
from corpora.files.losses import Losses
from corpora.formats import FOLDERS, format_module, format_name

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class WriteReport:
    """What was written. `losses` counts, by kind, what the format could not hold."""

    format: str
    documents: int
    spans: int
    losses: Mapping[str, int]


def write(
    documents: Iterable[Document],
    path: str | os.PathLike[str] | IO[bytes],
    *,
    format: str = "jsonl",
    predicted: bool = False,
) -> WriteReport:
    """Write documents to a path or a binary stream, and report what the format could not hold.

    Nothing appears at a path until all is written. A name that ends in `.gz` is compressed. brat and DIANN
    write a folder, or an archive if the name ends in `.zip`. `predicted` says that the spans are a model's,
    which Label Studio's format keeps apart from annotations.
    """
    format = format_name(format, writing=True)
    losses: Losses = Counter()
    totals: Counter[str] = Counter()
    held_spans = getattr(format_module(format), "held_spans", attrgetter("spans"))

    def counted() -> Iterator[Document]:
        for document in documents:
            totals.update(documents=1, spans=len(held_spans(document)))
            for span in document.spans:
                if not all(0 <= start < end <= len(document.text) for start, end in span.extents):
                    name = document.id or f"number {totals['documents']}"
                    raise UserError(
                        f"Document {name}: the span {span.start}-{span.end} is not a stretch of its text."
                    )
            yield _whole_characters(answers_in_meta(document), losses)

    writer = format_module(format).write
    if format == "label-studio":
        writer = partial(writer, predicted=predicted)
    if not isinstance(path, str | os.PathLike):
        if format in FOLDERS:
            raise UserError(f"{format} is a folder of files. Name the folder with -o.")
        writer(counted(), path, losses)
        path.flush()
    else:
        target = Path(path)
        try:
            if format not in FOLDERS:
                with output_file(target) as stream:
                    writer(counted(), stream, losses)
            elif target.suffix.lower() == ".zip":
                _write_archive(writer(counted(), losses), target)
            else:
                _write_folder(writer(counted(), losses), target)
        except OSError as error:
            raise UserError(f"{target} cannot be written: {error.strerror or error}.") from None
    return WriteReport(format, totals["documents"], totals["spans"], dict(+losses))


def held(document: Document, format: str) -> Document:
    """The document less the spans, concepts, relations and choices that a format drops.

    A format of bare tags says which with `held_spans`, and any other that drops some with `held`.
    """
    module = format_module(format)
    if format not in ("jsonl", "bioc-xml", "bioc-json", "label-studio"):
        plain = (
            replace(span, attributes=_words(span) if format == "brat" else {}) for span in document.spans
        )
        document = replace(document, spans=tuple(plain), answers={})
    if not hasattr(module, "held_spans"):
        return module.held(document) if hasattr(module, "held") else document
    tagged = sorted(module.held_spans(document), key=lambda span: (span.start, span.end))
    bare = tuple(with_verdict(span, ()) for span in tagged)
    return replace(document, spans=bare, relations=(), relation_types=None)


def _words(span: Span) -> dict[str, str]:
    """The attributes whose value is one word, as brat needs."""
    return {
        name: own for name, own in span.attributes.items() if isinstance(own, str) and own.split() == [own]
    }


def _whole_characters(document: Document, losses: Losses) -> Document:
    """Replace each half of a surrogate pair, which a task's data may hold and no file can."""
    marks = [(s.label, s.id, s.concepts, s.attributes, s.provenance) for s in document.spans]
    parts = (document.id, document.meta, document.labels, document.passages, document.relations, marks)
    # repr writes such a half as an escape, and is far quicker than a walk over every value.
    if not _SURROGATE.search(document.text) and "\\ud" not in repr(parts):
        return document
    from corpora.formats.jsonl.records import from_json, to_json

    mended, halves = _SURROGATE.subn("\ufffd", json.dumps(to_json(document), ensure_ascii=False))
    losses["halves of surrogate pairs, which are not characters, replaced"] += halves
    return from_json(json.loads(mended)) if halves else document


def _draft_name() -> str:
    return f".curaloop-{uuid.uuid4().hex[:12]}.part"


@contextmanager
def new_file(target: Path) -> Iterator[IO[bytes]]:
    if target.is_dir():
        raise UserError(f"{target} is a folder, and this format is one file. Name the file.")
    if target.exists() and not target.is_file():
        with target.open("wb") as device:
            yield device
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(_draft_name())
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def output_file(target: Path) -> Iterator[IO[bytes]]:
    """A `new_file` that is compressed if its name ends in `.gz` or `.zip`."""
    with new_file(target) as stream, _packed(stream, target) as packed:
        yield packed


@contextmanager
def _packed(stream: IO[bytes], target: Path) -> Iterator[IO[bytes]]:
    if target.suffix.lower() == ".gz":
        with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as packed:
            yield cast(IO[bytes], packed)
    elif target.suffix.lower() == ".zip":
        with (
            zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open(target.stem, "w", force_zip64=True) as member,
        ):
            yield member
    else:
        yield stream


def _write_archive(files: Iterable[tuple[str, bytes]], target: Path) -> None:
    with new_file(target) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)


def _write_folder(files: Iterable[tuple[str, bytes]], target: Path) -> None:
    if target.exists() and not target.is_dir():
        raise UserError(f"{target} is a file, and this format is a folder. Name another.")
    existed = target.exists()
    draft = (target if existed else target.parent) / _draft_name()
    draft.mkdir(parents=True)
    try:
        for name, content in files:
            (draft / name).write_bytes(content)
        if not existed:
            draft.rename(target)
            return
        for old in target.iterdir():
            if old.suffix.lower() in (".txt", ".ann") and not (draft / old.name).exists():
                raise UserError(
                    f"{target} holds other documents, such as {old.name}, which would be mixed with these. "
                    "Name a new or empty folder."
                )
        for new in list(draft.iterdir()):
            # A brat configuration that is already there is the user's own.
            if new.suffix != ".conf" or not (target / new.name).exists():
                new.replace(target / new.name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
