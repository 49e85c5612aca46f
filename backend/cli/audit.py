"""The command `audit`."""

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
            "--kind", metavar="KIND", help="Only unmarked, unusual, label, boundary, concept, shape or model."
        ),
    ] = "",
    limit: Limit = 100,
    model: Annotated[
        bool, typer.Option("--model/--no-model", help="Ask a model for a second opinion.")
    ] = True,
    as_json: Json = False,
) -> None:
    """List likely mistakes in finished work, the likeliest first."""
    from dataclasses import asdict, replace

    from backend.loop.projects import find
    from backend.loop.versions.models import Models
    from backend.reports import audit as report
    from backend.reports.snapshot import read_snapshot

    kind = report.kind_name(kind)
    with open_store() as store, progress_bar() as progress:
        snapshot, reader = read_snapshot(store, find(store, project)), report.Reader(store, Models(store))
        found = report.audit(store, snapshot, reader, most_read=None if model else 0, progress=progress).only(
            kind
        )
    shown = replace(found, findings=found.findings[: limit or None])
    if as_json:
        print_json(asdict(shown) | {"total": len(found.findings)})
        return
    typer.echo(
        f"Findings: {len(found.findings):,}, in {found.documents:,} documents, "
        f"of which a model read {found.read_by_model:,}."
    )
    for finding in shown.findings:
        typer.echo(f"\n{finding.score:.2f}  task {finding.task_id}  {show(finding.label)}  {finding.excerpt}")
        for reason in finding.reasons:
            typer.echo(f"      {reason}")
