"""The commands `train` and `models`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backend.cli.console import Json, explain, open_store, print_json, print_table, progress_bar, show, warn
from backend.cli.project_options import MaybeProject
from backend.domain.learning.runs import TrainingOptions, TrainingOutcome
from corpora.errors import UserError

if TYPE_CHECKING:
    from backend.domain.learning.versions import Decision
    from backend.domain.projects import Project
    from backend.store import Store

models_app = typer.Typer(help="List model versions, and choose which one serves.", no_args_is_help=True)
VersionName = Annotated[str, typer.Argument(metavar="VERSION", help="A version, or its number alone, as v3.")]
NoSync = Annotated[bool, typer.Option("--no-sync", help="Use what is stored, without asking Label Studio.")]


def train(
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Train a base model on these.")
    ] = None,
    project: MaybeProject = None,
    if_due: Annotated[
        bool, typer.Option("--if-due", help="Only if the project's settings call for it.")
    ] = False,
    update: Annotated[bool, typer.Option("--update", help="Start from the serving model.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Start over, on all corpora and corrections.")] = False,
    recipe: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="The recipe to train by.")] = None,
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting of the recipe.")
    ] = None,
    vectors: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Start from these vectors.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same model.")] = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write the model to this new folder.")
    ] = None,
    no_sync: NoSync = False,
    as_json: Json = False,
) -> None:
    """Train a model on corpora, or on a project's corrections and its linked corpora.

    A project with nothing new to learn is trained only if you give --update, --full, --recipe, --set, --vectors,
    --seed or --out.
    """
    from backend.domain.project_settings import ProjectSettings

    try:
        if bool(corpus) == (project is not None):
            raise UserError(
                "Give either --corpus NAME or --project ID. `project set --corpus` links corpora."
            )
        if (update and full) or (corpus and (if_due or update)):
            raise UserError("--if-due, and one of --update and --full, go with --project.")
        if out and out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise UserError(f"{out} exists already. A model folder never changes, so choose a new one.")
        changed = ProjectSettings.checked({"overrides": overrides or ()}).overrides
        options = TrainingOptions(
            "update" if update else "full" if full else None,
            recipe,
            changed,
            vectors or (),
            seed,
            again=bool(seed or out),
        )
        with open_store() as store:
            outcome = _train(store, corpus or [], project, options, if_due=if_due, sync=not no_sync)
            if out and outcome.version:
                _copy(store, outcome.version, out)
    except Exception as error:
        if as_json:
            print_json(TrainingOutcome("failed", explain(error) or f"Stopped by {type(error).__name__}."))
        raise
    if as_json:
        print_json(outcome)
    else:
        typer.echo(f"{outcome.version or 'Training'}: {outcome.outcome}. {outcome.detail}")


@models_app.command("list")
def list_models(project: MaybeProject = None, as_json: Json = False) -> None:
    """List the model versions."""
    from backend.reports.models.versions import list_versions

    with open_store() as store:
        _follow_starter(store)
        versions = list_versions(store, _project(store, project))
    if as_json:
        print_json({"models": versions})
        return
    print_table(
        ("Version", "State", "Project", "Trained", "Language", "Recipe", "Labels"),
        (
            (v.version, v.state, v.project, v.created_at, v.language, v.recipe, ", ".join(v.labels))
            for v in versions
        ),
    )


@models_app.command("show")
def show_model(version: VersionName, as_json: Json = False) -> None:
    """Show a version's card and the decisions about it."""
    from dataclasses import asdict

    from backend.loop.versions.models import full_version
    from backend.reports.models.versions import card_of, list_versions

    with open_store() as store:
        _follow_starter(store)
        name = full_version(store, version)
        found = next(v for v in list_versions(store) if v.version == name)
        card = card_of(store, found)
    if as_json:
        print_json(asdict(found) | {"card": card})
        return
    typer.echo(f"{found.version}: {found.state}; parent {show(found.parent)}")
    for decision in found.decisions:
        typer.echo(f"{show(decision.made_at)} {decision.action}. {decision.reason}")
    if card:
        print_json(card)


@models_app.command()
def promote(version: VersionName, project: MaybeProject = None) -> None:
    """Serve a version to its project. A base model is served to --project, or else to new projects."""
    from backend.loop.versions import lifecycle
    from backend.loop.versions.models import full_version

    with open_store() as store:
        name = full_version(store, version)
        found = _project(store, project) or lifecycle.owner(store, name)
        _announce(store, found, lifecycle.promote(store, found, name))


@models_app.command()
def rollback(
    project: MaybeProject = None,
    base: Annotated[bool, typer.Option("--base", help="Take back the last base model instead.")] = False,
) -> None:
    """Go back to the version that served before."""
    from backend.loop.versions import lifecycle

    if base == (project is not None):
        raise UserError("Give either --project ID or --base.")
    with open_store() as store:
        found = _project(store, project)
        _announce(store, found, lifecycle.roll_back(store, found))


def _train(
    store: "Store",
    corpora: list[str],
    project: int | None,
    options: TrainingOptions,
    *,
    if_due: bool,
    sync: bool,
) -> TrainingOutcome:
    from backend.jobs.training import train_project
    from backend.loop.training import base_models

    found = _project(store, project)
    with progress_bar() as progress:
        if found is None:
            return base_models.adopt(
                store, base_models.train_base(store, corpora, options, progress=progress), corpora
            )
        outcome = train_project(store, found, options, if_due=if_due, sync=sync, progress=progress)
    if outcome.outcome == "promoted" and sync:
        refresh_predictions(store, found)
    return outcome


def _follow_starter(store: "Store") -> None:
    from backend.loop.versions.decisions import follow_starter_everywhere

    follow_starter_everywhere(store)


def _copy(store: "Store", version: str, out: Path) -> None:
    from backend.loop.versions.models import open_model

    open_model(store, version).save(out)


def _project(store: "Store", studio_id: int | None) -> "Project | None":
    from backend.loop.projects import find

    return None if studio_id is None else find(store, studio_id)


def _announce(store: "Store", project: "Project | None", decision: "Decision") -> None:
    who = f"Project {project.studio_id} is now served" if project else "New projects now start from"
    typer.echo(f"{who} {decision.version}.")
    if project:
        refresh_predictions(store, project)


def refresh_predictions(store: "Store", project: "Project") -> None:
    from backend.jobs.syncing import refresh_now

    with progress_bar() as progress:
        problem = refresh_now(store, project, progress=progress)
    if problem:
        warn(problem)
