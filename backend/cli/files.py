"""The options and messages of every command that reads or writes files of documents."""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backend.cli.console import progress_bar, warn
from backend.cli.option_groups import option_group
from backend.reports.counting import plural
from corpora import Document, read, write
from corpora.errors import UserError
from corpora.files.writing import WriteReport
from corpora.formats import READABLE, WRITABLE
from corpora.spelling import Spelling

if TYPE_CHECKING:
    from corpora.pubmed.papers import Papers

NO_PAPERS = "PubMed has no such papers."

_PATHS = typer.Argument(metavar="PATH...", help="Files, folders, .gz or .zip archives; - is standard input.")
Paths = Annotated[list[Path], _PATHS]
# For a command that can also take its documents from PubMed.
MaybePaths = Annotated[list[Path] | None, _PATHS]
Pubmed = Annotated[
    str | None,
    typer.Option("--pubmed", metavar="QUERY", help="Fetch the papers that this PubMed query finds."),
]
Pmids = Annotated[
    Path | None, typer.Option("--pmids", metavar="FILE", help="Fetch the papers whose PMIDs this file lists.")
]
FullText = Annotated[
    bool,
    typer.Option(
        "--full-text", help="With --pubmed or --pmids: whole articles, where PubMed Central has them."
    ),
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
Spelled = Annotated[
    Spelling | None,
    typer.Option(
        "--spelling",
        case_sensitive=False,
        help="Write BioRED's type names, and bare ids with commas between.",
    ),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "-o", "--output", metavar="PATH", help="The file or folder to write, in place of standard output."
    ),
]


@dataclass(frozen=True)
class Reading:
    """How the input files are read."""

    format: Format = None
    text_column: TextColumn = None
    id_column: IdColumn = None
    encoding: Encoding = "utf-8"
    lines: Lines = False


AS_FOUND = Reading()
with_reading = option_group("reading", inspect.signature(Reading).parameters.values(), Reading)


def papers(
    query: str | None, pmids: Path | None, full_text: bool, *, encoding: str = "utf-8"
) -> "Papers | None":
    """What --pubmed, --pmids and --full-text ask for, if anything. Nothing is fetched until it is iterated."""
    if query is None and pmids is None:
        if full_text:
            raise UserError("--full-text goes with --pubmed QUERY or --pmids FILE.")
        return None
    from backend.library.pubmed import ncbi
    from backend.settings import Settings
    from corpora.pubmed.papers import Papers
    from corpora.pubmed.pmids import read_pmids

    listed = read_pmids(pmids, encoding=encoding) if pmids else ()
    return Papers(ncbi(Settings.read()), query=query, pmids=listed, full_text=full_text, warn=warn)


def read_input(
    paths: Sequence[Path] | None,
    reading: Reading = AS_FOUND,
    *,
    papers: "Papers | None" = None,
    skip_mismatches: bool = False,
) -> Iterator[Document]:
    """Stream the files' documents and then the papers, with warnings on standard error.

    Finding none is a mistake, unless the papers were passed over as already held.
    """
    if not paths and papers is None:
        raise UserError("Name the files to read, or give --pubmed QUERY or --pmids FILE.")
    paths = paths or ()
    for path in paths:
        if str(path) != "-" and not path.exists():
            raise UserError(f"{path}: there is no such file or folder.")
    documents = read(paths, **asdict(reading), skip_mismatches=skip_mismatches, warn=warn)

    def some(found: Iterator[Document], problem: str, expected: Callable[[], bool]) -> Iterator[Document]:
        first = next(found, None)
        if first is not None:
            yield first
            yield from found
        elif expected():
            raise UserError(problem)

    from_files = some(
        documents, f"There are no documents in {', '.join(map(str, paths))}.", lambda: bool(paths)
    )
    if papers is None:
        return from_files
    return chain(from_files, some(iter(papers), NO_PAPERS, lambda: not papers.passed_over))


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
