"""An export as files: one for each split, or one to download."""

import shutil
import zipfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from backend.reports.publishing.datasheet import datasheet
from backend.reports.publishing.datasheet_text import markdown
from backend.reports.publishing.export import Export
from backend.store.disk.scratch import scratch
from corpora import Document, write
from corpora.document import SPLITS
from corpora.errors import UserError
from corpora.files.writing import WriteReport

# The formats in which a document says which split it is in.
HOLD_SPLITS = ("jsonl", "bioc-xml", "bioc-json", "label-studio")
_SUFFIXES = {
    "jsonl": ".jsonl",
    "pubtator": ".pubtator.txt",
    "bioc-xml": ".bioc.xml",
    "bioc-json": ".bioc.json",
    "conll": ".conll",
    "label-studio": ".label-studio.json",
    "spacy": ".spacy",
    "huggingface": ".huggingface.jsonl",
}


def write_splits(documents: Sequence[Document], folder: Path, format: str) -> WriteReport:
    """Write a file or a folder for each split. An empty split gets one too, so that no earlier one is left."""
    reports = [
        write(
            (document for document in documents if document.split == split),
            folder / f"{split}{_SUFFIXES.get(format, '')}",
            format=format,
        )
        for split in SPLITS
    ]
    losses = sum((Counter(report.losses) for report in reports), Counter[str]())
    del losses["splits dropped"]
    return WriteReport(format, len(documents), sum(report.spans for report in reports), dict(losses))


def loss_notes(report: WriteReport) -> list[str]:
    return [f"{report.format} cannot hold everything: {n:,} {kind}." for kind, n in report.losses.items()]


def write_bundle(export: Export, target: IO[bytes], *, with_datasheet: bool) -> str:
    """Write the corpus alone where it is one file and nothing need go with it, or else a zip archive.

    Give the name of what was written.
    """
    format, as_of = export.format, export.selection.as_of
    if export.selection.provenance and format != "jsonl":
        raise UserError(f"{format} has no place for provenance. Choose jsonl, or leave provenance out.")
    stem = f"project-{export.project.studio_id}" + (f"-{as_of.astimezone():%Y-%m-%d}" if as_of else "")
    exported = list(export.tasks())
    if not exported:
        raise UserError(" ".join(export.notes()))
    documents = list(export.joined(exported))
    with scratch() as folder:
        if export.selection.splits and format not in HOLD_SPLITS:
            corpus = Path(folder, f"{stem}-{format}")
            report = write_splits(documents, corpus, format)
        else:
            corpus = Path(folder, stem + _SUFFIXES.get(format, f"-{format}"))
            report = write(documents, corpus, format=format)
        notes = (*export.notes(), *loss_notes(report))
        if corpus.is_file() and not (with_datasheet or notes):
            with corpus.open("rb") as file:
                shutil.copyfileobj(file, target)
            return corpus.name
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(Path(folder).rglob("*")):
                archive.write(path, path.relative_to(folder))
            if with_datasheet:
                archive.writestr("DATASHEET.md", markdown(datasheet(export, exported)))
            if notes:
                archive.writestr("NOTES.txt", "\n".join(notes) + "\n")
    return f"{stem}-{format}.zip"
