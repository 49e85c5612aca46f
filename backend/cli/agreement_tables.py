"""The tables that `agreement` prints."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from backend.cli.console import print_table

if TYPE_CHECKING:
    from backend.reports.quality.agreement import AgreementScores


def print_agreement(groups: Sequence[tuple[str, "AgreementScores"]]) -> None:
    """A table for each layer. Each group has the name of its curators, and the first is all of them."""
    for layer in groups[0][1].layers:
        rows = [
            (name, scores.tasks, group, *figures)
            for name, scores in groups
            for group, figures in {
                "overall": layer.figures(scores.measures[layer]),
                **scores.by_group(layer),
            }.items()
        ]
        header = ("Curators", "Tasks", layer.grouped_by.capitalize(), *(f.name for f in layer.figures({})))
        print_table(header, rows)
        overall = layer.figures(groups[0][1].measures[layer])
        typer.echo("".join(f"{figure.name}: {figure.note}.\n" for figure in overall if figure.note))
