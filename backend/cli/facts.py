"""The command `facts`."""

import sys
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from backend.cli import files
from backend.cli.console import open_store, progress_bar, warn
from backend.cli.project_options import MaybeProject
from backend.cli.training import NoSync
from backend.reports.counting import plural
from corpora.errors import UserError
from corpora.files.writing import output_file

if TYPE_CHECKING:
    from corpora.facts import Fact, Source


class Table(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    JSONL = "jsonl"


class Origin(StrEnum):
    CURATED = "curated"
    PREDICTED = "predicted"


@files.with_reading
def facts(
    paths: files.MaybePaths = None,
    project: MaybeProject = None,
    pool: Annotated[bool, typer.Option("--pool", help="Add what `pool tag` has predicted.")] = False,
    by_pair: Annotated[
        bool, typer.Option("--by-pair", help="One row for a pair and type, with its number of documents.")
    ] = False,
    min_score: Annotated[
        float, typer.Option(min=0, max=1, metavar="P", help="Leave out the predicted facts below this score.")
    ] = 0,
    precision: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            metavar="P",
            help="Add only those of the pool's facts that are checked to be this precise.",
        ),
    ] = None,
    source: Annotated[
        Origin | None,
        typer.Option(
            case_sensitive=False, help="Whose work the files are. By default, a score means predicted."
        ),
    ] = None,
    to: Annotated[
        Table | None, typer.Option(case_sensitive=False, help="By default the ending of -o, or else csv.")
    ] = None,
    output: files.Output = None,
    no_sync: NoSync = False,
    skip_mismatches: files.SkipMismatches = False,
    reading: files.Reading = files.AS_FOUND,
) -> None:
    """Write a table of facts: a row for each relation, or for each concept where there are no relations."""
    from backend.jobs.training import sync_first
    from backend.loop.projects import find, reload
    from backend.reports.facts.files import file_facts, library_names
    from backend.reports.facts.project import ProjectFacts

    if bool(paths) == (project is not None):
        raise UserError("Give either annotated files or --project ID.")
    if paths and (pool or precision is not None):
        raise UserError("--pool and --precision go with --project. For files, there is --min-score.")
    if source and not paths:
        raise UserError("--source goes with files. A project knows which of its facts are curated.")
    output = None if str(output) == "-" else output
    if output and any(output.resolve() == path.resolve() for path in paths or ()):
        raise UserError("The table would overwrite the documents. Give -o a path of its own.")
    endings = [ending[1:].lower() for ending in output.suffixes[::-1]] if output else []
    to = to or next((Table(ending) for ending in endings if ending in tuple(Table)), Table.CSV)
    if to is Table.XLSX and output is None and sys.stdout.isatty():
        raise UserError("A workbook cannot be shown here. Name a file with -o.")

    with open_store() as store:
        if project is None:
            documents = files.read_input(paths, reading, skip_mismatches=skip_mismatches)
            stated = cast("Source | None", source and source.value)
            found = file_facts(documents, library_names(store), source=stated, min_score=min_score)
            if not _write(found, to, output, pairs=by_pair) and not min_score:
                warn("The files have no facts. `curaloop predict --relation all` annotates plain documents.")
            return
        own = find(store, project)
        if not no_sync:
            with progress_bar() as progress:
                sync_first(store, own, progress=progress)
        table = ProjectFacts(store, reload(store, own.id), pool, min_score, precision)
        if not _write(table, to, output, pairs=by_pair) and not pool and precision is None:
            warn(f"The finished work of project {project} has no facts. --pool adds the predicted ones.")
    for warning in table.warnings:
        warn(warning)
    if table.basis:
        typer.echo(table.basis, err=True)


def _write(found: Iterable["Fact"], to: Table, output: Path | None, *, pairs: bool) -> int:
    from backend.reports.facts.pairs import by_pair
    from backend.reports.facts.tables import write_facts

    def counted() -> Iterator["Fact"]:
        """The bar is gone before the first row is written."""
        with progress_bar() as progress:
            for count, fact in enumerate(found, 1):
                if count % 5000 == 0:
                    progress("Reading facts", count, None)
                yield fact

    rows = by_pair(counted()) if pairs else counted()
    if output is None:
        return write_facts(rows, sys.stdout.buffer, to, pairs=pairs)
    with output_file(output) as stream:
        count = write_facts(rows, stream, to, pairs=pairs)
    typer.echo(f"Wrote {plural(count, 'row')} to {output}.", err=True)
    return count
