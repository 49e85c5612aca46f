"""The `mend` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from backend.cli.console import Json, open_store, print_json, print_table, progress_bar
from backend.cli.project_options import ProjectId
from corpora.errors import UserError

if TYPE_CHECKING:
    from backend.domain.mends import Action
    from backend.reports.mends import MendReport
    from corpora import Span

mend_app = typer.Typer(
    help="Change many mentions of the finished work at once, or undo that.", no_args_is_help=True
)
_LINES = 200


@mend_app.command()
def apply(
    project: ProjectId,
    term: Annotated[str, typer.Option(metavar="WORDS", help="Mend the mentions with these words.")] = "",
    concept: Annotated[str, typer.Option(metavar="ID", help="Mend the mentions with this concept.")] = "",
    label: Annotated[
        str, typer.Option(metavar="L", help="Only under this label, or with --add the label to give.")
    ] = "",
    match_case: Annotated[
        bool, typer.Option("--match-case", help="Only in the letter case that you type.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Remove them.")] = False,
    to_label: Annotated[str, typer.Option(metavar="L", help="Give them this label.")] = "",
    to_concept: Annotated[
        str, typer.Option(metavar="ID", help="Give them this concept, or - for none.")
    ] = "",
    add: Annotated[bool, typer.Option("--add", help="Mark the words wherever they are not marked.")] = False,
    choose: Annotated[str, typer.Option(metavar="NAME=ANSWER", help="Set this choice on them.")] = "",
    note: Annotated[
        str, typer.Option(metavar="TEXT", help="The reason, which curators see with the guideline.")
    ] = "",
    yes: Annotated[bool, typer.Option("--yes", help="Do it. Without this, it only lists.")] = False,
    as_json: Json = False,
) -> None:
    """Mend every occurrence in Label Studio, and make that a guideline for all later work."""
    from backend.jobs import mending
    from backend.loop.mending import orders
    from backend.loop.mending.asking import Typed, rule_for
    from backend.loop.mending.planning import Scope, preview
    from backend.loop.projects import find
    from backend.reports.mends import changed_lines, report
    from backend.studio.mending import checked

    # A mention that is marked or relabelled may get its concept in the same mend.
    asked: dict[Action, object] = {"remove": remove, "relabel": to_label, "add": add, "choose": choose}
    asked["relink"] = to_concept and not (to_label or add)
    if len(actions := [action for action, given in asked.items() if given]) != 1:
        raise UserError("Give one of --remove, --to-label, --to-concept, --add and --choose.")
    if not (term.strip() or concept.strip()):
        raise UserError("Say what to mend, with --term or --concept.")
    choice, _, answer = map(str.strip, choose.partition("="))
    typed = Typed(actions[0], term, label, concept, match_case, to_label, to_concept, choice, answer)
    with open_store() as store:
        found = find(store, project)
        rule = checked(found, rule_for(store, found, typed))
        with progress_bar() as progress:
            if yes:
                mending.prepare(store, found, progress)
            mend = preview(store, found, rule, Scope(), progress)
            if yes:
                orders.confirm(store, found, mend, note)
                mending.finish(store, found.id, progress)
        done, lines = report(store, mend), [] if yes or as_json else changed_lines(store, mend, _LINES)
    if as_json:
        print_json(done.to_json())
        return
    if lines:
        rows = ((line.task_id, line.excerpt, *map(_marked_as, line.patch)) for line in lines)
        print_table(("Task", "Text", "Now", "Then"), rows)
    typer.echo(str(rule))
    typer.echo(
        f"Mend {done.mend.number} changed {done.counts}." if yes else f"This would change {done.counts}."
    )
    gone, moved = (mend.figures[name] for name in ("relations_gone", "relations_moved"))
    if gone or moved:
        typer.echo(
            f"Relations that go with them: {gone:,}. Relations that move to another concept: {moved:,}."
        )
    _name_left(done)
    undo = (
        f"It is now a guideline. `curaloop mend undo {done.mend.number} --project {project}` takes it back."
    )
    typer.echo(undo if yes else "Nothing has changed. Add --yes to do it, and to make it a guideline.")


@mend_app.command("list")
def list_mends(project: ProjectId, as_json: Json = False) -> None:
    """List the project's mends, the oldest first."""
    from backend.loop.projects import find
    from backend.reports import mends

    with open_store() as store:
        found = mends.list_mends(store, find(store, project))
    if as_json:
        print_json([one.to_json() for one in found])
    elif not found:
        typer.echo(f"Project {project} has no mend yet.")
    else:
        print_table(
            ("Number", "Made", "State", "Mend", "Mentions", "Annotations", "Left", "Note"),
            (
                (
                    m.number,
                    m.made_at,
                    m.state,
                    m.rule,
                    one.mentions,
                    one.annotations,
                    len(one.left),
                    m.note or None,
                )
                for one in found
                for m in [one.mend]
            ),
        )


@mend_app.command()
def undo(
    number: Annotated[int, typer.Argument(help="The mend's number, as `mend list` gives it.")],
    project: ProjectId,
    as_json: Json = False,
) -> None:
    """Restore each annotation that nobody has edited since, and take back the guideline."""
    from backend.jobs import mending
    from backend.loop.mending import orders
    from backend.loop.projects import find
    from backend.reports.mends import report

    with open_store() as store:
        found = find(store, project)
        mend = orders.numbered(store, found, number)
        mending.check_reach(store, found)
        orders.undo(store, found, mend)
        with progress_bar() as progress:
            mending.finish(store, found.id, progress)
        done = report(store, mend)
    if as_json:
        print_json(done.to_json())
    else:
        typer.echo(f"Mend {number} is undone. Restored: {done.counts}.")
        _name_left(done)


def _name_left(done: "MendReport") -> None:
    if done.left:
        typer.echo("These are left as they are:")
        print_table(
            ("Task", "Annotation", "Reason"),
            ([one[key] for key in ("task", "annotation", "reason")] for one in done.left),
        )


def _marked_as(span: "Span | None") -> str:
    return (
        " ".join(map(str, (span.label, *span.concepts, *span.attributes.values()))) if span else "not marked"
    )
