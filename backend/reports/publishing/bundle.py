"""An export as one file to download."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from backend.reports.publishing.datasheet import datasheet, markdown
from backend.reports.publishing.export import Export
from backend.reports.status import missing_work
from corpora import write
from corpora.errors import UserError
from corpora.formats import FOLDERS, format_name

_SUFFIXES = {
    "jsonl": ".jsonl",
    "pubtator": ".pubtator.txt",
    "bioc-xml": ".bioc.xml",
    "bioc-json": ".bioc.json",
    "conll": ".conll",
    "label-studio": ".label-studio.json",
}


@dataclass(frozen=True, slots=True)
class Packing:
    format: str = "jsonl"
    with_datasheet: bool = False


def write_bundle(export: Export, packing: Packing, target: IO[bytes]) -> str:
    """Write the corpus alone where it is one file, or else a zip archive. Give the name to save it under."""
    format = format_name(packing.format, writing=True)
    if export.selection.provenance and format != "jsonl":
        raise UserError(f"{format} has no place for provenance. Choose jsonl, or leave provenance out.")
    as_of = export.selection.as_of
    stem = f"project-{export.project.studio_id}" + (f"-{as_of.astimezone():%Y-%m-%d}" if as_of else "")
    name = stem + _SUFFIXES.get(format, f"-{format}")
    exported = list(export.works())
    if not exported:
        raise UserError(" ".join(export.notes()))
    documents = (document for _, document in exported)
    if not (packing.with_datasheet or format in FOLDERS):
        write(documents, target, format=format)
        return name
    with TemporaryDirectory() as folder, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        report = write(documents, Path(folder, name), format=format)
        for path in sorted(Path(folder).rglob("*")):
            archive.write(path, path.relative_to(folder))
        if packing.with_datasheet:
            archive.writestr("DATASHEET.md", markdown(datasheet(export, exported)))
            notes = [*export.notes(), *missing_work(export.store, export.project)]
            notes += [f"{format} cannot hold everything: {n:,} {kind}." for kind, n in report.losses.items()]
            if notes:
                archive.writestr("NOTES.txt", "\n".join(notes) + "\n")
    return f"{stem}-{format}.zip"
