"""The commands `doctor`, `backup` and `restore`."""

from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from backend.cli.console import Json, explain, open_store, print_json, progress_bar
from backend.cli.project_options import MaybeProject
from backend.reports.counting import plural
from corpora.errors import UserError

if TYPE_CHECKING:
    from backend.store.disk.backup import Contents


def doctor(project: MaybeProject = None, as_json: Json = False) -> None:
    """Check the connection with Label Studio in both directions, and say how to fix what fails."""
    from backend.studio.setup.checks import Check
    from backend.studio.setup.doctor import examine

    try:
        with open_store() as store:
            checks = list(examine(store, project))
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        checks = [
            Check("installation", "failed", message, "Check the CURALOOP_* variables, and the database.")
        ]
    passed = all(check.state != "failed" for check in checks)
    if as_json:
        print_json({"ok": passed, "checks": checks})
    for check in () if as_json else checks:
        owner = "" if check.project is None else f"project {check.project}: "
        typer.echo(
            f"{'FAILED' if check.state == 'failed' else check.state:<8}{owner}{check.name}: {check.found}"
        )
        if check.fix:
            typer.echo(indent(f"{'Advice' if check.state == 'ok' else 'Fix'}: {check.fix}", " " * 8))
    raise typer.Exit(0 if passed else 1)


def backup(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")], as_json: Json = False
) -> None:
    """Copy the database, the models and the vectors to a folder. Servers and workers may keep running."""
    from backend.store.disk.backup import back_up

    with open_store() as store, progress_bar() as progress:
        contents = back_up(store, folder, progress=progress)
    _report("Backed up", contents, as_json)


def restore(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A backup.")], as_json: Json = False
) -> None:
    """Fill an empty installation from a backup, on either database and either kind of model store."""
    from backend.store.disk import backup as backups

    with open_store() as store, progress_bar() as progress:
        contents = backups.restore(store, folder, progress=progress)
    _report("Restored", contents, as_json)


def _report(verb: str, contents: "Contents", as_json: bool) -> None:
    if as_json:
        print_json(contents)
    else:
        typer.echo(
            f"{verb} {plural(contents.projects, 'project')}, {plural(contents.revisions, 'revision')} of "
            f"annotations and {plural(contents.folders, 'folder')} of models and vectors."
        )
    if contents.missing:
        raise UserError(
            f"These are lost or damaged, and were left out: {', '.join(contents.missing)}. Everything else was "
            "copied. Copy them into the model store from the `files` folder of an earlier backup."
        )
