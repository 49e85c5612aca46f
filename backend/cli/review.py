"""The commands that compare curators: `agreement`, `disagreements` and `settle`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from backend.cli.console import Json, open_store, print_json, print_table, warn
from backend.cli.progress import percent
from backend.cli.project_options import ProjectId
from corpora.errors import UserError

if TYPE_CHECKING:
    from backend.reports.quality.disagreements import Dispute


def agreement(project: ProjectId, as_json: Json = False) -> None:
    """Score curators against each other on the tasks that they share."""
    from backend.loop.corrections.gold import resolve
    from backend.loop.projects import find
    from backend.reports.quality import agreement as report

    with open_store() as store:
        found = report.agreement(resolve(store, find(store, project)))
    if not found.tasks:
        warn(
            f"No task of project {project} has been annotated by two curators, so there is nothing to compare."
        )
    if as_json:
        print_json(found.to_json())
    elif found.tasks:
        groups = [("all", found.tasks, found.exact, found.partial)]
        groups += [(" and ".join(p.curators), p.tasks, p.exact, p.partial) for p in found.pairs]
        print_table(
            ("Curators", "Tasks", "Label", "Exact F1", "Partial F1"),
            (
                (name, tasks, label, percent(one.f1), percent(other.f1))
                for name, tasks, exact, partial in groups
                for label, one, other in (
                    ("overall", exact.micro, partial.micro),
                    *((label, counts, partial.labels[label]) for label, counts in exact.labels.items()),
                )
            ),
        )


def disagreements(
    project: ProjectId,
    settled: Annotated[
        bool, typer.Option("--settled", help="List those that have been settled instead.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List the tasks on which curators differ, and the spans in question."""
    from backend.loop.projects import find
    from backend.reports.quality.disagreements import RULES, dispute, disputed_works
    from backend.reports.snapshot import read_snapshot

    with open_store() as store:
        snapshot = read_snapshot(store, find(store, project))
    disputes = [_dispute_json(dispute(work)) for work in disputed_works(snapshot, settled=settled)]
    rule = snapshot.project.settings.gold_rule
    if as_json:
        print_json({"rule": rule, "disagreements": disputes})
        return
    until = f" Until one is settled, {RULES[rule]}." if disputes and not settled else ""
    typer.echo(f"{'Settled' if settled else 'Open'} disagreements: {len(disputes):,}.{until}")
    if disputes:
        print_table(
            ("Task", "Words", "Label", "Concepts", "Marked by", "In the gold"),
            (
                (
                    one["task_id"],
                    d["mention"],
                    d["label"],
                    " ".join(d["concepts"]) or None,
                    ", ".join(d["curators"]),
                    "yes" if d["in_gold"] else "no",
                )
                for one in disputes
                for d in one["differences"]
            ),
        )


def settle(
    project: ProjectId,
    task: Annotated[int, typer.Option(metavar="ID", min=0, max=2**63 - 1, help="Label Studio's task id.")],
    curator: Annotated[str, typer.Option(metavar="ID", help="The user whose annotation is to be the gold.")],
    by: Annotated[str, typer.Option(metavar="NAME", help="Who decided, for the record.")] = "lead",
) -> None:
    """Settle a disagreement for one curator's annotation. The dashboard can also merge them."""
    from backend.loop.corrections.gold import adjudicate
    from backend.loop.projects import find
    from backend.reports.quality.disagreements import find_dispute

    with open_store() as store:
        found = find(store, project)
        dispute = find_dispute(store, found, task)
        views = {view.curator: view.revision for view in dispute.views}
        if curator not in views:
            raise UserError(f"The curators of task {task} are {', '.join(views)}, not {curator}.")
        adjudicate(store, found, task, dispute.choice(views[curator]), settles=dispute.revisions, author=by)
    typer.echo(f"Task {task} is settled for curator {curator}'s annotation.")


def _dispute_json(dispute: "Dispute") -> dict[str, Any]:
    names = {view.revision: view.curator for view in dispute.views}
    return {
        "task_id": dispute.task_id,
        "document_id": dispute.document_id,
        "curators": list(names.values()),
        "settled_by": dispute.settled_by,
        "settled_at": dispute.settled_at,
        "differences": [
            {
                "start": difference.span.start,
                "end": difference.span.end,
                "mention": difference.excerpt.mention,
                "label": difference.span.label,
                "concepts": difference.span.concepts,
                "curators": [names[revision] for revision in difference.marked_by],
                "in_gold": difference.in_gold,
            }
            for difference in dispute.differences
        ],
    }
