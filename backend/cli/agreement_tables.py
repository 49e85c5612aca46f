"""The tables that `agreement` prints."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from backend.cli.console import print_table
from backend.cli.progress import percent

if TYPE_CHECKING:
    from backend.reports.quality.agreement import AgreementScores


def print_agreement(groups: Sequence[tuple[str, "AgreementScores"]]) -> None:
    """Each group has the name of its curators."""
    print_table(
        ("Curators", "Tasks", "Label", "Exact F1", "Partial F1"),
        (
            (name, group.tasks, label, percent(one.f1), percent(other.f1))
            for name, group in groups
            for label, one, other in (
                ("overall", group.exact.micro, group.partial.micro),
                *((x, counts, group.partial.labels[x]) for x, counts in group.exact.labels.items()),
            )
        ),
    )
    concepts = [(name, group.concepts) for name, group in groups]
    if any(found.total or found.missing for _, found in concepts):
        typer.echo()
        print_table(
            ("Curators", "Spans that both linked", "Same concept", "Linked by only one"),
            ((name, found.total, percent(found.accuracy), found.missing) for name, found in concepts),
        )
    relations = [(name, group.relations) for name, group in groups if group.relations]
    if any(found.typed.labels for _, found in relations):
        typer.echo()
        print_table(
            ("Curators", "Relations", "Drawn by both", "By only one", "F1"),
            (
                (name, kind, counts.tp, counts.fp + counts.fn, percent(counts.f1))
                for name, found in relations
                if found.typed.labels
                for kind, counts in (
                    ("pairs", found.pairs.micro),
                    ("typed", found.typed.micro),
                    *found.typed.labels.items(),
                )
            ),
        )
