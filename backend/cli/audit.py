"""The command `audit`."""

from dataclasses import asdict, replace
from typing import Annotated

import typer

from backend.cli.console import Json, open_store, print_json, progress_bar, show
from backend.cli.project_options import ProjectId

Limit = Annotated[int, typer.Option(min=0, metavar="N", help="List only the first N; 0 for all.")]


def audit(
    project: ProjectId,
    kind: Annotated[
        str,
        typer.Option(
            "--kind",
            metavar="KIND",
            help="Only guideline, unmarked, unusual, label, boundary, concept, id, shape, model or relation.",
        ),
    ] = "",
    limit: Limit = 100,
    model: Annotated[
        bool, typer.Option("--model/--no-model", help="Ask a model for a second opinion.")
    ] = True,
    dismiss: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Take a false alarm off the list, by its id.")
    ] = None,
    restore: Annotated[list[str] | None, typer.Option(metavar="ID", help="Undo a dismissal.")] = None,
    dismissed: Annotated[bool, typer.Option("--dismissed", help="List the dismissed ones instead.")] = False,
    as_json: Json = False,
) -> None:
    """List likely mistakes in finished work, the likeliest first."""
    from backend.loop.gold import dismissing
    from backend.loop.projects import find
    from backend.loop.versions.models import Models
    from backend.reports import audit as report
    from backend.reports.snapshot import read_snapshot

    kind = report.kind_name(kind)
    with open_store() as store, progress_bar() as progress:
        snapshot = read_snapshot(store, find(store, project))
        reader = report.SecondOpinion(store, Models(store))
        every = report.audit(store, snapshot, reader, most_read=None if model else 0, progress=progress)
        changes = {
            every.named(id): undo for undo, ids in ((False, dismiss), (True, restore)) for id in ids or ()
        }
        for finding, undo in changes.items():
            dismissing.dismiss(store, snapshot.project, finding.task_id, finding.place, undo=undo)
        found = report.by_dismissal(store, snapshot.project, every)[dismissed].only(kind)
    shown = found.findings[: limit or None]
    if as_json:
        listed = [asdict(finding) | {"id": finding.id} for finding in shown]
        print_json(asdict(replace(found, findings=())) | {"findings": listed, "total": len(found.findings)})
        return
    typer.echo(
        f"{'Dismissed findings' if dismissed else 'Findings'}: {len(found.findings):,}, "
        f"in {found.documents:,} documents, of which a model read {found.read_by_model:,}."
    )
    for finding in shown:
        typer.echo(f"\n{finding.score:.2f}  task {finding.task_id}  {show(finding.label)}  {finding.excerpt}")
        for line in (*finding.reasons, f"Id: {finding.id}"):
            typer.echo(f"      {line}")
