"""The commands that ask whether the model helps: `progress` and `models compare`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from backend.cli.console import Json, open_store, print_json, print_table
from backend.cli.project_options import MaybeProject, ProjectId
from backend.cli.training import VersionName
from backend.reports.counting import plural
from corpora.errors import UserError

if TYPE_CHECKING:
    from backend.loop.layers.layer import Layer
    from backend.reports.progress.outcomes import Outcomes


def progress(project: ProjectId, as_json: Json = False) -> None:
    """Show what curators did with the suggestions, the time for a task, and whether more annotation helps."""
    from backend.loop.projects import find
    from backend.reports.progress import outcomes as report
    from backend.reports.progress.curve import learning_curve
    from backend.reports.progress.screening import screened
    from backend.reports.snapshot import read_snapshot

    with open_store() as store:
        found = find(store, project)
        snapshot = read_snapshot(store, found)
        figures, curve = report.progress(store, snapshot), learning_curve(store, found)
    papers = screened(snapshot, figures.completion)
    if as_json:
        print_json(figures.to_json() | {"curve": curve} | ({"screening": papers} if papers else {}))
        return
    done = figures.completion
    marks = " and ".join(plural(figures.sizes[layer.name], layer.unit) for layer in figures.counted)
    typer.echo(f"{done.reviewed:,} of {done.tasks:,} tasks are reviewed, with {marks}.")
    if done.skipped or done.pooled:
        typer.echo(f"Skipped tasks: {done.skipped:,}. Documents that wait in the pool: {done.pooled:,}.")
    if done.overlap > 1:
        typer.echo(f"A task needs {done.overlap} curators, and {done.begun:,} more have been begun.")
    if papers:
        left = "" if papers.left is None else f" Roughly {papers.left:,.0f} are left to find."
        typer.echo(f"Relevant papers: {papers.relevant:,} of {papers.relevant + papers.irrelevant:,}.{left}")
    typer.echo(curve.statement)
    for layer, tally in figures.overall.tallies.items():
        groups = {**figures.by[layer.grouped_by], "overall": figures.overall}
        _print_outcomes(layer, layer.grouped_by, groups if any(tally.counts.values()) else {})
    if figures.blind.annotations:
        typer.echo("\nBlind annotations had no suggestions, so they are in none of the shares.")
        _print_workloads("Work", {"blind": figures.blind, "assisted": figures.assisted})
    if (page := figures.by_screen["page"]).annotations:
        typer.echo()
        _print_workloads(
            "Screen", {"curator's page": page, "Label Studio": figures.by_screen["label_studio"]}
        )
    names, first = figures.curator_names, figures.counted[0 if found.labels else -1]
    curators = {f"{names[id]} ({id})" if id in names else id: o for id, o in figures.by["curator"].items()}
    _print_outcomes(first, "model", figures.by["model"])
    _print_outcomes(first, "curator", curators)
    _print_outcomes(first, figures.period, figures.by["period"])
    if curve.points:
        typer.echo()
        print_table(
            ("Version", "Trained on", "Held out", "F1", "F1 before", "Right ids %", "Before", "Promoted"),
            (
                (
                    p.version,
                    p.trained_on,
                    p.held_out,
                    percent(p.f1),
                    percent(p.previous_f1),
                    percent(p.right_ids),
                    percent(p.previous_right_ids),
                    "yes" if p.promoted else "no",
                )
                for p in curve.points
            ),
        )


def compare(
    version: VersionName,
    project: MaybeProject = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="VERSION", help="The version to compare with, in place of the parent."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show what a version gets right and wrong that its parent did not, on a project's held-out documents."""
    from dataclasses import asdict

    from backend.loop import projects
    from backend.loop.versions import lifecycle
    from backend.loop.versions.models import Models, full_version
    from backend.reports.models.comparison import compare_versions
    from backend.reports.models.versions import find_version, predecessor
    from backend.reports.snapshot import read_snapshot

    with open_store() as store:
        name = full_version(store, version)
        found = lifecycle.owner(store, name) if project is None else projects.find(store, project)
        if found is None:
            raise UserError(
                f"{name} is a base model. Say on whose documents to compare it, with --project ID."
            )
        own = find_version(store, found, name)
        other = (
            find_version(store, found, full_version(store, against)).version if against else predecessor(own)
        )
        if other is None:
            raise UserError(f"{name} has no parent. Name another version with --against.")
        result = compare_versions(Models(store), read_snapshot(store, found), name, other, most=None)
    if as_json:
        scores = {"scores": result.scores.to_json(), "scores_against": result.scores_against.to_json()}
        print_json(asdict(result) | scores)
        return
    if not result.documents:
        typer.echo("There is no held-out document that neither version trained on.")
        return
    typer.echo(
        f"F1 on {result.documents:,} held-out documents: {percent(result.scores.micro.f1)} for {name}, "
        f"{percent(result.scores_against.micro.f1)} for {other}."
    )
    if total := sum(result.concepts.values()):
        right = (
            f"{result.concepts['accepted']:,} for {name}, {result.concepts_against['accepted']:,} for {other}"
        )
        typer.echo(f"Of their {total:,} concepts, those with the right id: {right}.")
    for heading, changes in (("Now right", result.now_right), ("Now wrong", result.now_wrong)):
        typer.echo(f"\n{heading}: {len(changes):,}")
        if changes:
            print_table(
                ("Task", "Change", "Label", "Text"),
                ((c.task_id, c.kind, c.label, c.excerpt) for c in changes),
            )


def percent(share: float | None) -> str | None:
    return None if share is None else f"{100 * share:.1f}"


def _print_workloads(heading: str, groups: Mapping[str, "Outcomes"]) -> None:
    sizes = map(str.capitalize, next(iter(groups.values())).sizes)
    rows = (
        (name, o.annotations, *o.sizes.values(), o.edits and round(o.edits, 1), _median(o))
        for name, o in groups.items()
    )
    print_table((heading, "Annotations", *sizes, "Edits in each", "Median s"), rows)


def _median(outcomes: "Outcomes") -> int | None:
    return round(outcomes.seconds.median) if outcomes.seconds else None


def _print_outcomes(layer: "Layer", heading: str, groups: Mapping[str, "Outcomes"]) -> None:
    tallies = [(name, own, own.tallies[layer]) for name, own in groups.items()]
    rows = [
        (x, o.annotations, t.suggested, *map(percent, t.shares.values()), _median(o)) for x, o, t in tallies
    ]
    if rows:
        typer.echo()
        kinds = (f"{kind.capitalize()} %" for kind in layer.kinds)
        print_table((heading.capitalize(), "Annotations", layer.whole, *kinds, "Median s"), rows)
