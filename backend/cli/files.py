"""The options and messages of every command that reads or writes files of documents."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from backend.cli.console import progress_bar, warn
from backend.reports.counting import plural
from corpora import Document, read, write
from corpora.errors import UserError
from corpora.files.writing import WriteReport
from corpora.formats import READABLE, WRITABLE

Paths = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", help="Files, folders, .gz or .zip archives; - is standard input."),
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="F", help=f"The input's format, if it is not recognised: {', '.join(READABLE)}."
    ),
]
TextColumn = Annotated[
    str | None,
    typer.Option(
        "--text-column", metavar="NAME", help="The column or JSON key of the text. Join several with commas."
    ),
]
IdColumn = Annotated[
    str | None, typer.Option("--id-column", metavar="NAME", help="The column or JSON key of the document id.")
]
Encoding = Annotated[str, typer.Option("--encoding", metavar="NAME", help="The encoding of text files.")]
Lines = Annotated[bool, typer.Option("--lines", help="Each line of plain text is a document.")]
SkipMismatches = Annotated[
    bool,
    typer.Option(
        "--skip-mismatches", help="Leave out, with a warning, a mention that does not match its offsets."
    ),
]
LabelMap = Annotated[
    list[str] | None, typer.Option("--map", metavar="OLD=NEW", help="Rename a label. May be repeated.")
]
To = Annotated[str, typer.Option("--to", metavar="F", help=f"The output's format: {', '.join(WRITABLE)}.")]
Output = Annotated[
    Path | None,
    typer.Option(
        "-o", "--output", metavar="PATH", help="The file or folder to write, in place of standard output."
    ),
]


def read_input(
    paths: Sequence[Path],
    *,
    format: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    encoding: str = "utf-8",
    lines: bool = False,
    skip_mismatches: bool = False,
) -> Iterator[Document]:
    """Stream the user's documents, with warnings on standard error. Finding none is a mistake."""
    for path in paths:
        if str(path) != "-" and not path.exists():
            raise UserError(f"{path}: there is no such file or folder.")
    documents = read(
        paths,
        format=format,
        text_column=text_column,
        id_column=id_column,
        encoding=encoding,
        lines=lines,
        skip_mismatches=skip_mismatches,
        warn=warn,
    )

    def some() -> Iterator[Document]:
        first = next(documents, None)
        if first is None:
            raise UserError(f"There are no documents in {', '.join(map(str, paths))}.")
        yield first
        yield from documents

    return some()


def write_output(
    documents: Iterable[Document],
    *,
    to: str,
    output: Path | None,
    stage: str | None = "Writing",
    predicted: bool = False,
) -> WriteReport:
    """Write to `output` or standard output, and warn of what the format could not hold.

    Progress is shown under the name `stage`. A caller with a bar of its own passes None.
    """
    target = sys.stdout.buffer if output is None or str(output) == "-" else output
    # A bar would garble documents that go to the same terminal.
    if stage is None or (target is not output and sys.stdout.isatty()):
        report = write(documents, target, format=to, predicted=predicted)
    else:
        with progress_bar() as progress:

            def counted() -> Iterator[Document]:
                for count, document in enumerate(documents, 1):
                    if count % 50 == 0:
                        progress(stage, count, None)
                    yield document

            report = write(counted(), target, format=to, predicted=predicted)
    if report.losses:
        lines = (f"\n  {count:,} {kind}" for kind, count in report.losses.items())
        warn(f"{report.format} cannot hold everything (jsonl can):{''.join(lines)}")
    if target is output:
        typer.echo(
            f"Wrote {plural(report.documents, 'document')} with {plural(report.spans, 'span')} to {output}.",
            err=True,
        )
    return report


def parse_label_map(pairs: Sequence[str] | None) -> dict[str, str]:
    names: dict[str, str] = {}
    for pair in pairs or ():
        old, _, new = (part.strip() for part in pair.partition("="))
        if not old or not new or "=" in new:
            raise UserError(
                f"--map takes one OLD=NEW at a time, such as SpecificDisease=Disease, not {pair!r}."
            )
        if names.setdefault(old, new) != new:
            raise UserError(f"--map gives {old} two names: {names[old]} and {new}.")
    return names


def parse_labels(values: Sequence[str] | None) -> list[str]:
    return [label.strip() for value in values or () for label in value.split(",") if label.strip()]
