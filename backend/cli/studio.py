"""The commands that talk to Label Studio: `connect`, `disconnect`, `push` and `sync`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from backend.cli import files
from backend.cli.console import Json, open_store, print_json, progress_bar, warn
from backend.cli.project_options import MaybeProject, ProjectId, with_project_settings
from backend.cli.projects import print_project
from backend.reports.counting import plural
from corpora.errors import UserError
from corpora.labels import rename_labels

if TYPE_CHECKING:
    from backend.studio.sync.pulling import Pulled
    from backend.studio.sync.push import Pushed

_TEMPLATE = "diseases-chemicals"


@with_project_settings
def connect(
    *,
    project: MaybeProject = None,
    new: Annotated[str | None, typer.Option(metavar="TITLE", help="Create the project first.")] = None,
    template: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"With --new: {_TEMPLATE} (default), chemical-disease, biored, diseases, chemicals, "
            "disabilities or phenotypes.",
        ),
    ] = None,
    labels: Annotated[
        list[str] | None,
        typer.Option(metavar="L,L,...", help="With --new: the labels, in place of a template's."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")
    ] = False,
    no_train: Annotated[
        bool, typer.Option("--no-train", help="Do not wait for a training on existing work.")
    ] = False,
    as_json: Json = False,
    settings: dict[str, Any],
) -> None:
    """Attach Curaloop to a project, learn from its existing work, and score its tasks. Safe to repeat."""
    from backend.jobs.attaching import catch_up
    from backend.loop.projects import checked_settings, reload
    from backend.reports.status import project_status
    from backend.studio.api import Studio
    from backend.studio.setup import connect as connecting
    from backend.studio.setup import templates

    if (project is None) == (new is None) or ((template or labels) and new is None):
        raise UserError("Give either --project ID, or --new TITLE with an optional --template or --labels.")
    if template and labels:
        raise UserError("Give either --template or --labels.")
    config = templates.config_for(labels) if labels else templates.template(template or _TEMPLATE)
    with open_store() as store, Studio(store.settings) as studio:
        checked_settings(store, settings)
        if dry_run:
            changes = [f"create and connect the project {new!r}"]
            if project is not None:
                changes = list(connecting.plan(store, studio, project).changes)
            lines = (
                "\n".join(f"Would {change}." for change in changes) or "Nothing would change in Label Studio."
            )
            return print_json({"changes": changes}) if as_json else typer.echo(lines)
        if project is None:
            connected = connecting.connect_new(store, studio, new or "", config, settings)
        else:
            connected = connecting.connect(store, studio, connecting.plan(store, studio, project), settings)
        typer.echo(f"Connected {studio.url}/projects/{connected.studio_id}", err=as_json)
        with progress_bar() as progress:
            _, outcome = catch_up(store, studio, connected, train=not no_train, progress=progress)
        if outcome:
            typer.echo(f"Training: {outcome.outcome}. {outcome.detail}", err=as_json)
        found = project_status(store, reload(store, connected.id))
        return print_json(found) if as_json else print_project(found)


def disconnect(project: ProjectId) -> None:
    """Restore what `connect` changed in Label Studio. Corrections and models are kept."""
    from backend.loop.projects import find
    from backend.studio.api import Studio
    from backend.studio.setup import disconnect as disconnecting

    with open_store() as store, Studio(store.settings) as studio:
        disconnecting.disconnect(store, studio, find(store, project))
    typer.echo(f"Disconnected project {project}. Its corrections and models are kept.")


@files.with_reading
def push(
    project: ProjectId,
    paths: files.MaybePaths = None,
    pubmed: files.Pubmed = None,
    pmids: files.Pmids = None,
    full_text: files.FullText = False,
    as_suggestions: Annotated[
        bool,
        typer.Option("--as-suggestions", help="Show the files' own spans as the suggestions to correct."),
    ] = False,
    label_map: files.LabelMap = None,
    reading: files.Reading = files.AS_FOUND,
    as_json: Json = False,
) -> None:
    """Add documents to a project as tasks. Those that it already has are passed over."""
    from backend.jobs.syncing import sync_and_rescore
    from backend.loop.suggesters.serving import SuggestionService
    from backend.studio.api import Studio
    from backend.studio.sync import push as pushing
    from backend.studio.sync.pulling import look_up

    papers = files.papers(pubmed, pmids, full_text, encoding=reading.encoding)
    names = files.parse_label_map(label_map)
    if names and not as_suggestions:
        raise UserError("--map goes with --as-suggestions.")
    documents = iter(()) if papers and not paths else files.read_input(paths, reading, skip_mismatches=True)
    with open_store() as store, Studio(store.settings) as studio, progress_bar() as progress:
        found = look_up(store, studio, project)
        pushed = pushing.push(
            studio,
            found,
            (rename_labels(document, names) for document in documents),
            papers=papers,
            as_suggestions=as_suggestions,
            progress=progress,
        )
        if found.connection and (pushed.added or pushed.updated):
            sync_and_rescore(SuggestionService(store), studio, found, progress=progress)
    if not (paths or pushed.added or pushed.already_there):
        raise UserError(files.NO_PAPERS)
    for warning in _push_warnings(pushed, as_suggestions=as_suggestions):
        warn(warning)
    if as_json:
        return print_json(pushed)
    already = f"; {pushed.already_there:,} were there already" if pushed.already_there else ""
    updated = f", of which {pushed.updated:,} got new suggestions" if pushed.updated else ""
    return typer.echo(f"Added {plural(pushed.added, 'task')} to project {project}{already}{updated}.")


def _push_warnings(pushed: "Pushed", *, as_suggestions: bool) -> Iterator[str]:
    if pushed.blank:
        yield f"Left out {plural(pushed.blank, 'document')} without text."
    spans = plural(pushed.spans_left_out, "span")
    if pushed.spans_left_out and not as_suggestions:
        yield (
            f"The files' {spans} were not pushed. --as-suggestions shows them to curators, "
            "and `curaloop import` trains on them."
        )
    elif pushed.spans_left_out:
        yield (
            f"The files have {spans} that will not be suggested: under a label that the project lacks, "
            "discontinuous, repeated, or on a task that is annotated or was cut otherwise."
        )
    if pushed.relations_left_out:
        yield (
            f"The files have {plural(pushed.relations_left_out, 'relation')} that will not be suggested: of a type "
            "that the project does not suggest, or without a mention with an id for each end in one task."
        )
    if pushed.unknown_labels:
        yield f"The project has no label {', '.join(pushed.unknown_labels)}. --map OLD=NEW renames one."
    if pushed.there_as_abstracts:
        yield (
            f"The project has {plural(pushed.there_as_abstracts, 'paper')} as abstracts already, so no full text "
            "was sought for them. Delete their tasks and push again to seek it."
        )


def sync(
    project: MaybeProject = None,
    export: Annotated[
        Path | None, typer.Option("--from", metavar="EXPORT.json", help="Read a JSON export; needs no token.")
    ] = None,
    whole: Annotated[
        bool, typer.Option("--whole", help="The export is the whole project: what it lacks was deleted.")
    ] = False,
    drop_lost: Annotated[
        bool,
        typer.Option("--drop-lost", help="Delete the annotations that a restored Label Studio has lost."),
    ] = False,
    keep_lost: Annotated[
        bool,
        typer.Option("--keep-lost", help="Bring back the annotations that a restore may have lost."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Store the work that webhooks missed, and refresh stale predictions."""
    from backend.jobs.syncing import sync_projects
    from backend.loop.projects import find
    from backend.reports.coverage import missing_work
    from backend.studio.sync import restores
    from backend.studio.sync.pulling import pull_export

    if drop_lost and keep_lost:
        raise UserError("Give either --drop-lost or --keep-lost.")
    settling = "--drop-lost" if drop_lost else "--keep-lost" if keep_lost else None
    if project is None and (export or settling):
        raise UserError(f"{'--from' if export else settling} needs --project ID.")
    if whole and export is None:
        raise UserError("--whole goes with --from EXPORT.json. A sync with a token always finds deletions.")
    pulled: list[Pulled] = []
    failures: list[str] = []
    with open_store() as store:
        with progress_bar() as progress:
            if project is not None and export:
                pulled = [pull_export(store, find(store, project), export, whole=whole, progress=progress)]
            elif store.settings.label_studio_token or not settling:
                pulled, failures = sync_projects(store, project, progress=progress)
        if project is not None and settling and not failures:
            done, settle = ("Deleted", restores.drop_lost) if drop_lost else ("Kept", restores.keep_lost)
            settled = settle(store, find(store, project))
            typer.echo(f"{done} {plural(settled, 'lost annotation')}.", err=as_json)
        if as_json:
            print_json({"projects": pulled})
        for one in pulled:
            if not as_json:
                _print_pulled(one)
            for warning in missing_work(store, find(store, one.project)):
                warn(warning)
    if failures:
        raise UserError("\n".join(failures))


def _print_pulled(pulled: "Pulled") -> None:
    typer.echo(
        f"Project {pulled.project}: {plural(pulled.tasks, 'task')} and {plural(pulled.annotations, 'annotation')}; "
        f"{pulled.stored:,} newly stored, {pulled.deleted:,} found deleted."
    )
    for outcome, names in (
        ("Taken for deleted", pulled.taken_for_deleted),
        ("Kept, as it is newer than the file", pulled.spared),
        ("Brought back", pulled.returned),
    ):
        for name in names:
            typer.echo(f"  {outcome}: annotation {name.annotation} of task {name.task}")
