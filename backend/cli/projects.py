"""The commands `status` and `project`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from backend.cli.console import Json, open_store, print_json, show, warn
from backend.cli.project_options import MaybeProject, with_project_settings
from corpora.errors import UserError

if TYPE_CHECKING:
    from backend.domain.projects import Project
    from backend.reports.status import ProjectStatus
    from backend.store import Store

project_app = typer.Typer(help="Show, change or erase a project.", no_args_is_help=True)
Id = Annotated[int, typer.Argument(metavar="ID", min=0, help="Label Studio's project id.")]


def status(project: MaybeProject = None, as_json: Json = False) -> None:
    """Show where each project stands, and anything that is wrong."""
    from dataclasses import replace

    from backend.loop.projects import find
    from backend.reports import status as report

    with open_store() as store:
        found = report.status(store)
        if project is not None:
            found = replace(found, projects=(report.project_status(store, find(store, project)),))
    if as_json:
        print_json(found)
        return
    typer.echo(f"Home: {found.home}\nWorkers: {found.workers}")
    if not found.projects:
        typer.echo(
            "No project yet. Run `curaloop connect`, or add Curaloop's URL in a project's model settings."
        )
    for warning in found.warnings:
        typer.echo(f"Warning: {warning}")
    for one in found.projects:
        typer.echo()
        print_project(one)


@project_app.command("show")
def show_project(project: Id, as_json: Json = False) -> None:
    """Show a project's state and settings."""
    from backend.loop.projects import find

    with open_store() as store:
        _print_with_settings(store, find(store, project), as_json)


@project_app.command("set")
@with_project_settings
def set_project(project: Id, *, as_json: Json = False, settings: dict[str, Any]) -> None:
    """Change a project's settings."""
    from backend.loop.projects import configure, find

    if not settings:
        raise UserError("Name a setting to change; `curaloop project set --help` lists them.")
    with open_store() as store:
        _print_with_settings(store, configure(store, find(store, project), settings), as_json)


@project_app.command()
def purge(project: Id, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False) -> None:
    """Erase a project's texts, corrections and models for good. Label Studio's own copy is not touched."""
    from backend.loop import projects

    with open_store() as store:
        found = projects.find(store, project)
        if found.connection:
            warn(
                f"Project {project} is connected, so Label Studio will send its texts again. Disconnect it first."
            )
        question = f"Erase the texts, corrections and models of project {project} ({found.title}) for good?"
        if not yes and not typer.confirm(question, err=True):
            raise UserError("Nothing was erased.")
        projects.purge(store, project)
    typer.echo(f"Project {project} is erased.")


def print_project(found: "ProjectStatus") -> None:
    from backend.reports.coverage import what_was_mended

    plan, run = found.retraining, found.retraining.last_run
    counts = ", ".join(f"{count:,} {kind}" for kind, count in found.annotations.items() if count)
    next_run = "running now" if found.training else plan.cause and f"due ({plan.cause})"
    lines = {
        "Attached": "connected" if found.connected else "by hand",
        "Model": found.model,
        "Tasks": f"{found.tasks:,}",
        "Annotations": counts or "none",
        "Corpora": ", ".join(found.corpora) or "none linked",
        "Dictionaries": ", ".join(found.dictionaries) or "none linked",
        "Last training": f"{show(run.started_at)}, {run.kind}: {run.outcome or 'unfinished'}. {run.detail}"
        if run
        else "never",
        "Next training": next_run or f"not due; new corrections: {plan.new_corrections}",
        "Last sync": show(found.synced_at) if found.synced_at else "never",
    }
    if mended := what_was_mended(found.mended):
        lines["Upgrade"] = f"older annotations were read again; {mended}"
    typer.echo(f"Project {found.id}{found.title and ': '}{found.title}")
    for name, value in lines.items():
        typer.echo(f"  {name + ':':<15}{value}")
    for label in found.labels:
        source = (
            f"the model's {label.predicted_by}" if label.predicted_by else f"no model yet; {label.advice}"
        )
        typer.echo(f"  Label {label.label}: {source}")
        if label.vocabularies:
            unchecked = "" if label.checks_ids else " (typed ids are not checked)"
            typer.echo(f"    Vocabularies: {', '.join(label.vocabularies)}{unchecked}")
    for warning in found.warnings:
        typer.echo(f"  Warning: {warning}")


def _print_with_settings(store: "Store", project: "Project", as_json: bool) -> None:
    from dataclasses import asdict

    from backend.reports.status import project_status

    found, settings = project_status(store, project), project.settings.model_dump(mode="json")
    if as_json:
        print_json(asdict(found) | {"settings": settings})
        return
    print_project(found)
    typer.echo("Settings")
    for name, value in settings.items():
        typer.echo(f"  {name + ':':<15}{_as_typed(value) or '-'}")


def _as_typed(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}={_as_typed(item) or 'none'}" for key, item in value.items())
    return ", ".join(value) if isinstance(value, list) else show(value)
