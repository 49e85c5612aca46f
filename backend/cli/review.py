"""The commands that compare curators: `agreement`, `disagreements` and `settle`."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from backend.cli.console import Json, open_store, print_json, print_table, warn
from backend.cli.project_options import ProjectId
from corpora.errors import UserError

if TYPE_CHECKING:
    from backend.domain.projects import Project
    from backend.reports.quality.disagreements import Difference, Dispute


def agreement(project: ProjectId, as_json: Json = False) -> None:
    """Score curators against each other on the tasks that they share."""
    from backend.loop.mention_index import shared_gold
    from backend.loop.projects import find
    from backend.reports.corrections import conditions
    from backend.reports.quality import agreement as report

    with open_store() as store:
        stored = find(store, project)
        shared = shared_gold(store, stored)
        found = report.agreement(shared, conditions(store, stored, shared))
    if not found.tasks:
        warn(
            f"No task of project {project} has been annotated by two curators, so there is nothing to compare."
        )
    if as_json:
        print_json(found.to_json())
        return
    groups = {"all": found, **{f"all, {name}": part for name, part in found.apart.items()}}
    pairs = [(" and ".join(_names(stored, names)), pair) for names, pair in found.pairs.items()]
    for layer in found.layers if found.tasks else ():
        overall, rows = layer.figures(found.totals(layer)), []
        for name, own in (*groups.items(), *pairs):
            by_group = {"overall": layer.figures(own.totals(layer)), **own.by_group(layer)}
            rows += [(name, own.tasks, group, *figures) for group, figures in by_group.items()]
        print_table(("Curators", "Tasks", layer.grouped_by.capitalize(), *(f.name for f in overall)), rows)
        typer.echo("".join(f"{figure.name}: {figure.note}.\n" for figure in overall if figure.note))


def disagreements(
    project: ProjectId,
    settled: Annotated[
        bool, typer.Option("--settled", help="List those that have been settled instead.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List the tasks on which curators differ, and what is in question."""
    from backend.loop.gold.resolving import resolve
    from backend.loop.layers import LAYERS
    from backend.loop.projects import find
    from backend.reports.quality.disagreements import RULES, dispute, review_lists

    with open_store() as store:
        stored = find(store, project)
        lists = review_lists(resolve(store, stored))
    disputes = list(map(dispute, lists.tasks["settled" if settled else "open"]))
    missing = [] if settled else list(map(dispute, lists.tasks["missing"]))
    for note in lists.notes:
        warn(note)
    rule = stored.settings.gold_rule
    if as_json:
        gaps = [
            {"task_id": one.task_id} | _json(one, span) for one in missing for span in one.missing_concepts
        ]
        print_json(
            {"rule": rule, "disagreements": list(map(_dispute_json, disputes)), "missing_concepts": gaps}
        )
        return
    until = f" Until one is settled, {RULES[rule]}." if disputes and not settled else ""
    typer.echo(f"{'Settled' if settled else 'Open'} disagreements: {len(disputes):,}.{until}")
    for layer in LAYERS:
        rows = [
            (*_row(stored, one, found, found.option.marked_by), "yes" if found.option.in_gold else "no")
            for one in disputes
            for found in one.in_question
            if found.layer is layer
        ]
        if rows:
            typer.echo()
            print_table(("Task", *layer.headings, "In the gold"), rows)
    if missing:
        typer.echo("\nMissing concepts. These need no decision: the other curator's id is used.")
        print_table(
            ("Task", "Words", "Label", "Concepts", "Left empty by"),
            (_row(stored, one, s, s.option.abstained) for one in missing for s in one.missing_concepts),
        )


def settle(
    project: ProjectId,
    task: Annotated[int, typer.Option(metavar="ID", min=0, max=2**63 - 1, help="Label Studio's task id.")],
    curator: Annotated[
        str, typer.Option(metavar="USER", help="The id or name of the curator whose side is taken.")
    ],
    by: Annotated[str, typer.Option(metavar="NAME", help="Who decided, for the record.")] = "lead",
) -> None:
    """Settle a disagreement for one curator's annotation. The dashboard can also merge them."""
    from backend.loop.gold.settling import adjudicate
    from backend.loop.projects import find
    from backend.reports.quality.disagreements import find_dispute

    with open_store() as store:
        found = find(store, project)
        dispute = find_dispute(store, found, task)
        revisions = dict(zip(dispute.curators(dispute.revisions), dispute.revisions, strict=True))
        user = _user(found, curator, list(revisions), task)
        side = dispute.choice(revisions[user])
        adjudicate(store, found, task, side, settles=dispute.revisions, replaces=dispute.replaces, author=by)
    name = found.curator_names.get(user, f"curator {user}")
    rest = " The earlier decision stands for what was not open." if dispute.reopened else ""
    typer.echo(f"Task {task} is settled for {name}'s annotation.{rest}")


def _names(project: "Project", users: Iterable[str]) -> list[str]:
    return [project.curator_names.get(user, user) for user in users]


def _user(project: "Project", typed: str, users: list[str], task: int) -> str:
    """An id comes before a name, and a name may be that of several."""
    wanted, names = " ".join(typed.split()).casefold(), project.curator_names
    fits = [wanted] if wanted in users else [u for u in users if names.get(u, "").casefold() == wanted != ""]
    if len(fits) != 1:
        known = ", ".join(f"{user} ({names[user]})" if user in names else user for user in users)
        raise UserError(
            f"The curators of task {task} are {known}" + (". Give the id." if fits else f", not {typed}.")
        )
    return fits[0]


def _row(project: "Project", one: "Dispute", found: "Difference", by: Collection[int]) -> list[object]:
    option, curators = found.option, ", ".join(_names(project, one.curators(by))) or None
    details = ", ".join(words for _, words in option.details) or None
    return [
        one.task_id,
        found.excerpt.mention if found.excerpt else option.words,
        option.group,
        details,
        curators,
    ]


def _dispute_json(dispute: "Dispute") -> dict[str, Any]:
    return {
        "task_id": dispute.task_id,
        "document_id": dispute.document_id,
        "curators": dispute.curators(dispute.revisions),
        "settled_by": dispute.decision and dispute.decision.author,
        "settled_at": dispute.decision and dispute.decision.made_at,
    } | {
        layer.name if number else "differences": [_json(dispute, found) for found in own]
        for number, (layer, own) in enumerate(dispute.by_layer(dispute.in_question).items())
    }


def _json(dispute: "Dispute", found: "Difference") -> dict[str, Any]:
    option, curators = found.option, dispute.curators
    empty = {"without_concept": curators(option.abstained)} if "concepts" in option.facts else {}
    return {**option.facts, "curators": curators(option.marked_by), **empty, "in_gold": option.in_gold}
