"""The commands `models export` and `models import`."""

from pathlib import Path
from typing import Annotated

import typer

from backend.cli.console import Json, open_store, print_json
from backend.cli.project_options import MaybeProject
from backend.cli.training import refresh_predictions
from corpora.errors import UserError


def export_model(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE.zip", help="The file to write.")],
    version: Annotated[str | None, typer.Argument(metavar="[VERSION]", help="A version, such as v3.")] = None,
    project: MaybeProject = None,
) -> None:
    """Write a model as one file. A project's also holds its label names, vocabularies and term memory."""
    from backend.loop import projects
    from backend.loop.sharing import packages
    from backend.reports.counting import plural

    with open_store() as store:
        if version is not None and project is None:
            packaged = packages.export_version(store, version, output)
        elif version is None and project is not None:
            packaged = packages.export_project(store, projects.find(store, project), output)
        else:
            raise UserError("Give either a VERSION or --project ID.")
    terms = f", with {plural(len(packaged.terms), 'term')} of term memory" if packaged else ""
    typer.echo(f"Wrote the model to {output}{terms}.")
    for dictionary in packaged.dictionaries if packaged else ():
        terms = f" Its terms apply if you pass the file on. {dictionary.credit}" if dictionary.credit else ""
        typer.echo(f"It holds the dictionary {dictionary.name}.{terms}")


def import_model(
    path: Annotated[
        Path, typer.Argument(metavar="FILE.zip|DIR", help="An exported model, or a model folder.")
    ],
    project: MaybeProject = None,
    as_json: Json = False,
) -> None:
    """Add a model to this installation. With --project it serves that project, and brings its term memory."""
    from backend.loop import projects
    from backend.loop.sharing import importing

    with open_store() as store:
        found = None if project is None else projects.find(store, project)
        version = importing.import_model(store, path, found)
        if found:
            refresh_predictions(store, found)
    if as_json:
        print_json({"version": version, "project": project})
    elif found:
        typer.echo(f"Imported as {version}, which project {project} is now served.")
    else:
        typer.echo(
            f"Imported as {version}. Use it with `predict --model {version}` or `models promote {version}`."
        )
