"""What every command shares: results on standard output; progress, warnings and errors on standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars
from rich.table import Table
from rich.text import Text

from corpora.errors import UserError
from corpora.progress import Progress

if TYPE_CHECKING:
    from backend.store import Store

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
_SECONDS_BETWEEN_LINES = 15


def open_store() -> "Store":
    from backend import upgrade
    from backend.settings import Settings
    from backend.store import Store

    store = Store(Settings.read())
    if upgrade.is_needed(store):
        with progress_bar() as progress:
            upgrade.finish(store, tell=lambda note: typer.echo(note, err=True), progress=progress)
    return store


def warn(message: str) -> None:
    typer.echo(f"Warning: {message}", err=True)


def print_json(value: object) -> None:
    """Print plain data, dataclasses and times included."""
    typer.echo(json.dumps(value, indent=2, default=_plain))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for name in header:
        table.add_column(Text(name), overflow="fold")
    for row in rows:
        table.add_row(*(Text(show(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def show(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone().strftime("%Y-%m-%d %H:%M")
    return "-" if value is None else str(value)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar for each stage on a terminal; in a log, a line now and then."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _progress_lines()
        return
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Bars(*columns, TimeElapsedColumn(), console=console, transient=True, redirect_stdout=False) as bars:
        shown: dict[str, TaskID] = {}

        def report(stage: str, done: int, total: int | None) -> None:
            if stage not in shown:
                while shown:
                    bars.remove_task(shown.popitem()[1])
                shown[stage] = bars.add_task(stage, total=total)
            bars.update(shown[stage], completed=done, total=total)

        yield report


@contextmanager
def plain_errors() -> Iterator[None]:
    """End on one message, without a traceback, when the cause is not a fault of Curaloop's."""
    try:
        yield
    except Exception as error:
        message = explain(error)
        if message is None:
            raise
        typer.echo(f"Error: {message}", err=True)
        sys.exit(1)


def explain(error: Exception) -> str | None:
    from sqlalchemy.exc import DatabaseError

    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    if isinstance(error, DatabaseError):
        return "The database cannot be used: " + str(error.orig).partition("\n")[0]
    return None


def _progress_lines() -> Progress:
    last_stage, last_time = "", 0.0

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or time.monotonic() - last_time > _SECONDS_BETWEEN_LINES:
            last_stage, last_time = stage, time.monotonic()
            count = f": {done} of {total}" if total else f": {done}" if done else ""
            typer.echo(stage + count, err=True)

    return report


def _plain(value: Any) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    raise TypeError(f"Expected plain data, got {type(value).__name__}")
