"""The `terms` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from backend.cli.audit import Limit
from backend.cli.console import Json, open_store, print_json, print_table
from backend.cli.project_options import ProjectId

if TYPE_CHECKING:
    from backend.domain.terms import Ruling

terms_app = typer.Typer(help="See what a project has taught, and pin or forget a term.", no_args_is_help=True)
Words = Annotated[str, typer.Argument(metavar="TERM", help="The words, in quotes if there are several.")]
Label = Annotated[str | None, typer.Option("--label", metavar="L", help="The term's label.")]


@terms_app.command("list")
def list_terms(
    project: ProjectId,
    state: Annotated[
        str,
        typer.Option("--state", metavar="S", help="Only taught, rejected, undecided, pinned or forgotten."),
    ] = "",
    label: Label = None,
    search: Annotated[
        str, typer.Option(metavar="TEXT", help="Only terms or concepts that contain this.")
    ] = "",
    limit: Limit = 0,
    as_json: Json = False,
) -> None:
    """List the terms, those that curators changed most often first."""
    from backend.loop.projects import find
    from backend.reports import terms

    with open_store() as store:
        known = terms.list_terms(store, find(store, project))
    found = terms.select_terms(known, state=state, label=label or "", search=search)
    shown = found[: limit or None]
    if as_json:
        print_json({"total": len(found), "terms": shown})
    elif not found:
        typer.echo("No term matches." if known else f"Project {project} has taught no term yet.")
    else:
        print_table(
            ("Term", "Label", "State", "For", "Against", "Added", "Rejected", "Concepts"),
            (
                (
                    t.term,
                    t.label,
                    t.state,
                    f"{t.votes_for:g}",
                    f"{t.votes_against:g}",
                    t.added,
                    t.rejected,
                    " ".join(t.concepts) or None,
                )
                for t in shown
            ),
        )


@terms_app.command("show")
def show_term(
    term: Words, project: ProjectId, label: Label = None, limit: Limit = 0, as_json: Json = False
) -> None:
    """Show the annotations that speak for or against a term."""
    from dataclasses import asdict

    from backend.loop.projects import find
    from backend.reports import terms

    with open_store() as store:
        found = find(store, project)
        known = terms.find_term(store, found, term, label)
        every = terms.witnesses(store, found, known)
        evidence = terms.quote(store, found, known, every[: limit or None])
    if as_json:
        print_json(asdict(known) | {"annotations": len(every), "evidence": evidence})
        return
    typer.echo(
        f"{known.term} ({known.label}): {known.state}; {known.votes_for:g} for, {known.votes_against:g} against"
    )
    print_table(("Task", "Curator's verdict", "Text"), ((w.task_id, w.verdict, w.excerpt) for w in evidence))


@terms_app.command()
def pin(term: Words, project: ProjectId, label: Label = None) -> None:
    """Suggest a term wherever it occurs, whatever the evidence."""
    _rule(project, term, label, "pinned")


@terms_app.command()
def forget(term: Words, project: ProjectId, label: Label = None) -> None:
    """Leave a term to the model, whatever the evidence. No annotation changes."""
    _rule(project, term, label, "forgotten")


@terms_app.command()
def reset(term: Words, project: ProjectId, label: Label = None) -> None:
    """Undo `pin` or `forget`, so that the evidence decides again."""
    _rule(project, term, label, None)


def _rule(project: int, term: str, label: str | None, ruling: "Ruling | None") -> None:
    from backend.loop.memory.teaching import rule_on_term
    from backend.loop.projects import find
    from backend.reports.terms import find_term

    with open_store() as store:
        found = find(store, project)
        known = find_term(store, found, term, label)
        rule_on_term(store, found, known.key, known.label, ruling)
        typer.echo(
            f"{known.term} ({known.label}) is now {find_term(store, found, known.key, known.label).state}."
        )
