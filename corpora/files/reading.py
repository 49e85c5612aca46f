"""Reading documents from files in any format."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from corpora.document import Document
from corpora.files import limits
from corpora.files.finding import find_sources
from corpora.files.options import ReadOptions, Warn, log_warning
from corpora.files.recognise import TEXT_SUFFIXES, recognise
from corpora.files.sources import Source, is_binary
from corpora.files.unread import UnreadFormat
from corpora.formats import STANDOFF_SUFFIXES, format_module, format_name
from corpora.formats.docbin import is_docbin

PathName = str | os.PathLike[str]


def read(
    paths: PathName | Iterable[PathName],
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    text_column: str | None = None,
    id_column: str | None = None,
    lines: bool = False,
    skip_mismatches: bool = False,
    warn: Warn = log_warning,
) -> Iterator[Document]:
    """Lazily yield the documents in files, folders, `.gz` and `.zip` archives.

    Each file's format is recognised from its content unless `format` names it. `text_column` and `id_column`
    choose columns of a table or keys of JSON; `lines` makes each line of plain text a document. A mention that
    does not match the text at its offsets raises `UserError`, or with `skip_mismatches` is left out. `warn` is
    told of everything that is left out or mended.
    """
    chosen = format_name(format) if format else None
    options = ReadOptions(
        text_column=text_column, id_column=id_column, lines=lines, skip_mismatches=skip_mismatches, warn=warn
    )
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    return _read_all(named, chosen, encoding, options)


def _read_all(
    paths: Iterable[PathName], format: str | None, encoding: str, options: ReadOptions
) -> Iterator[Document]:
    seen: set[bytes] = set()
    for path in paths:
        for source in find_sources(path, encoding=encoding, warn=options.warn):
            try:
                found = _format_of(source, format, options)
            except UnreadFormat as problem:
                if source.named:
                    raise source.error(None, str(problem)) from None
                options.warn(f"{source.name} was skipped: {problem}")
                continue
            if found is None:
                continue
            # A brat document is several files, and a shell pattern names them all.
            name = source.path.with_suffix(".ann") if found == "brat" else source.name
            identity = hashlib.blake2b(os.fsencode(Path(name).absolute()), digest_size=12).digest()
            if identity in seen:
                continue
            seen.add(identity)
            for document in format_module(found).read(source, options):
                source.check_length(document.id and f"document {document.id}", len(document.text))
                yield document


def _format_of(source: Source, format: str | None, options: ReadOptions) -> str | None:
    if format == "text" and source.suffix == ".ann" and not source.named:
        return None
    if format == "brat" and source.suffix not in (".txt", *STANDOFF_SUFFIXES) and not source.named:
        options.warn(f"{source.name} was skipped: it is neither a .txt nor an .ann file.")
        return None
    head = source.head()
    if format in (None, "spacy") and is_docbin(source):
        return "spacy"
    if is_binary(head):
        if source.suffix in TEXT_SUFFIXES or re.match("\ufffd\ufffd(\0.|.\0)", head):
            raise source.undecodable()
        raise UnreadFormat(
            "this is not a text file. Save a spreadsheet as CSV and a document as plain text; "
            "unpack an archive that is not .zip or .gz, or that lies inside another."
        )
    found = format or recognise(source, head, options)
    if (
        not head.strip()
        and found not in ("brat", "diann")
        and not source.head(limits.DOCUMENT_CHARACTERS).strip()
    ):
        options.warn(f"{source.name} was skipped: it is empty.")
        return None
    return found
