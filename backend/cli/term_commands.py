"""The `terms` commands."""

import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from backend.cli.audit import Limit
from backend.cli.console import Json, open_store, print_json, print_table
from backend.cli.project_options import ProjectId

if TYPE_CHECKING:
    from backend.domain.learning.term_evidence import Term

terms_app = typer.Typer(
    help="See what a project has taught, and pin, block or forget a term.", no_args_is_help=True
)
Words = Annotated[str, typer.Argument(metavar="TERM", help="The words, in quotes if there are several.")]
Label = Annotated[str | None, typer.Option("--label", metavar="L", help="The term's label.")]
MatchCase = Annotated[bool, typer.Option("--match-case", help="Only in the letter case that you type.")]


@terms_app.command("list")
def list_terms(
    project: ProjectId,
    state: Annotated[
        str,
        typer.Option(
            "--state", metavar="S", help="Only taught, rejected, undecided, pinned, blocked or forgotten."
        ),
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
    from backend.reports import known_terms

    with open_store() as store:
        known = known_terms.list_terms(store, find(store, project))
    found = known_terms.select_terms(known, state=state, label=label or "", search=search)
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
    from backend.reports import known_terms

    with open_store() as store:
        found = find(store, project)
        known = known_terms.find_term(store, found, term, label)
        every = known_terms.votes_on(store, found, known)
        evidence = known_terms.in_detail(store, found, known, every[: limit or None])
    if as_json:
        print_json(asdict(known) | {"annotations": len(every), "evidence": evidence})
        return
    typer.echo(
        f"{known.term} ({known.label}): {known.state}; {known.votes_for:g} for, {known.votes_against:g} against"
    )
    print_table(
        ("Task", "Curator", "Curator's verdict", "Text"),
        (
            (v.task_id, v.curator_name or v.curator, v.verdict + " (forgotten)" * v.forgotten, v.excerpt)
            for v in evidence
        ),
    )


@terms_app.command()
def pin(
    term: Words,
    project: ProjectId,
    label: Label = None,
    concept: Annotated[str, typer.Option(metavar="ID", help="The concept to suggest with it.")] = "",
    match_case: MatchCase = False,
) -> None:
    """Suggest a term wherever it occurs, whatever the evidence. Nobody need have marked it."""
    from backend.loop.memory import rulings

    _rule(rulings.pin, project, term, label, concept, match_case)


@terms_app.command()
def block(
    term: Words,
    project: ProjectId,
    label: Annotated[str | None, typer.Option(metavar="L", help="Block it under this label alone.")] = None,
    concept: Annotated[str, typer.Option(metavar="ID", help="Block only this concept for the term.")] = "",
    match_case: MatchCase = False,
) -> None:
    """Never suggest a term, whatever the evidence, even where the model or a dictionary finds it."""
    from backend.loop.memory import rulings

    _rule(rulings.block, project, term, label, concept, match_case)
    _offer_mend(project, term, label, concept, match_case)


@terms_app.command()
def forget(term: Words, project: ProjectId, label: Label = None) -> None:
    """Let a term start afresh: only later votes count. A pin or a block stays."""
    from backend.loop.memory import rulings

    _rule(rulings.forget, project, term, label)


@terms_app.command()
def lift(
    term: Words,
    project: ProjectId,
    label: Label = None,
    concept: Annotated[str, typer.Option(metavar="ID", help="Lift only the block on this concept.")] = "",
) -> None:
    """Undo `pin` or `block`. Forgotten votes stay forgotten."""
    from backend.loop.memory import rulings

    _rule(rulings.lift, project, term, label, concept)


@terms_app.command()
def restore(term: Words, project: ProjectId, label: Label = None) -> None:
    """Undo `forget`. A pin or a block stays."""
    from backend.loop.memory import rulings

    _rule(rulings.restore, project, term, label)


@terms_app.command()
def reset(term: Words, project: ProjectId, label: Label = None) -> None:
    """Undo `pin`, `block` and `forget`, so that all the evidence decides again."""
    from backend.loop.memory import rulings

    _rule(rulings.reset, project, term, label)


def _offer_mend(project: int, term: str, label: str | None, concept: str, match_case: bool) -> None:
    from backend.loop.mending.asking import Typed, past_uses
    from backend.loop.projects import find

    with open_store() as store:
        used = past_uses(store, find(store, project), Typed("remove", term, label or "", concept))
    options = ["--term", term, *["--label", label or ""] * bool(label), *["--match-case"] * match_case]
    options += ["--concept", concept, "--to-concept", "ID"] if concept else ["--remove"]
    if used:
        typer.echo(
            f"Mentions of it in the finished work: {used:,}. This lists them, and with --yes mends them:"
        )
        typer.echo(f"  curaloop mend apply --project {project} {shlex.join(options)}")


def _rule(ruling: Callable[..., list["Term"]], project: int, *typed: str | bool | None) -> None:
    from backend.loop.projects import find
    from backend.reports.known_terms import describe

    with open_store() as store:
        ruled = ruling(store, find(store, project), *typed)
    for known in map(describe, ruled):
        typer.echo(f"{known.term} ({known.label}) is now {known.state}.")
        if known.state in ("pinned", "blocked"):
            typer.echo(
                f"That holds {'only as it is written here' if known.spelling else 'in any letter case'}."
            )
        if known.state == "pinned" and known.concepts:
            typer.echo(f"Its concept is {', '.join(known.concepts)}.")
        if known.blocked_concepts:
            typer.echo(f"It is never given {', '.join(known.blocked_concepts)}.")
