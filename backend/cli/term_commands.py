"""The `terms` commands."""

import shlex
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from backend.cli.audit import Limit
from backend.cli.console import Json, open_store, print_json, print_table
from backend.cli.project_options import ProjectId
from corpora.errors import UserError

if TYPE_CHECKING:
    from backend.domain.learning.term_evidence import Term

terms_app = typer.Typer(
    help="See what a project has taught, find more terms, and pin, block or forget them.",
    no_args_is_help=True,
)
Words = Annotated[str, typer.Argument(metavar="TERM", help="The words, in quotes if there are several.")]
WordsIfAny = Annotated[
    str,
    typer.Argument(metavar="[TERM]", help="The words, in quotes if there are several.", show_default=False),
]
Label = Annotated[str | None, typer.Option("--label", metavar="L", help="The term's label.")]
MatchCase = Annotated[bool, typer.Option("--match-case", help="Only in the letter case that you type.")]
Pattern = Annotated[
    str | None, typer.Option(metavar="REGEX", help="A regular expression, in place of the words.")
]
_WORDINGS_SHOWN = 20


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
    """List the terms, those that curators changed most often first, and then the patterns."""
    from backend.loop.memory.patterns import pinned_patterns
    from backend.loop.projects import find
    from backend.reports import known_terms

    with open_store() as store:
        own = find(store, project)
        known, pinned = known_terms.list_terms(store, own), pinned_patterns(store, own)
    found = known_terms.select_terms(known, state=state, label=label or "", search=search)
    rules = [
        g.rule for g in known_terms.select_patterns(pinned, state=state, label=label or "", search=search)
    ]
    shown = found[: limit or None]
    if as_json:
        patterns = [{"pattern": r.pattern, "label": r.label, "match_case": r.match_case} for r in rules]
        print_json({"total": len(found), "terms": shown, "patterns": patterns})
        return
    if not (found or rules):
        typer.echo("No term matches." if known or pinned else f"Project {project} has taught no term yet.")
    if found:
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
    if rules:
        rows = ((r.pattern, r.label, "as written" if r.match_case else "any") for r in rules)
        print_table(("Pattern", "Label", "Letter case"), rows)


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
def suggest(
    project: ProjectId,
    seeds: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SEED]...", help="A few of its terms. Without any, those marked or pinned so far."
        ),
    ] = None,
    label: Label = None,
    limit: Limit = 50,
    as_json: Json = False,
) -> None:
    """Rank the phrases of the project's documents that are like a label's terms. `pin` or `reject` them."""
    from backend.loop.projects import find
    from backend.reports.similar_phrases import similar_phrases

    with open_store() as store:
        found = similar_phrases(store, find(store, project), label, seeds or (), limit or None)
    if as_json:
        print_json([{"term": p.term, "score": p.score, "documents": p.documents} for p in found.phrases])
    elif found.phrases:
        rows = ((p.term, f"{p.score:.2f}", p.documents, p.example) for p in found.phrases)
        print_table(("Term", "Score", "Documents", "Example"), rows)
    else:
        typer.echo(
            "No phrase is left to offer." if found.read else f"Project {project} has no documents yet."
        )


@terms_app.command()
def reject(
    terms: Annotated[
        list[str], typer.Argument(metavar="TERM...", help="Each in quotes if it has several words.")
    ],
    project: ProjectId,
    label: Label = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let them be offered again.")] = False,
) -> None:
    """Keep `terms suggest` from offering these phrases again. Unlike `block`, it changes no suggestion."""
    from backend.loop.memory import phrases
    from backend.loop.projects import find

    with open_store() as store:
        (phrases.restore if undo else phrases.reject)(store, find(store, project), label, terms)
    typer.echo(f"`terms suggest` {'may offer' if undo else 'no longer offers'}: {', '.join(terms)}.")


@terms_app.command()
def pin(
    project: ProjectId,
    term: WordsIfAny = "",
    pattern: Pattern = None,
    label: Label = None,
    concept: Annotated[str, typer.Option(metavar="ID", help="The concept to suggest with it.")] = "",
    match_case: MatchCase = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show a pattern's matches.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Pin a pattern without asking.")] = False,
) -> None:
    """Suggest a term wherever it occurs, whatever the evidence. Nobody need have marked it.

    A pattern's matches are shown first, and at a terminal you are asked before it is pinned.
    """
    from backend.loop.memory import rulings

    _check_one(term, pattern, concept)
    if pattern is not None:
        _pin_pattern(
            project, pattern, label, match_case, dry_run=dry_run, asks=sys.stdin.isatty() and not yes
        )
    elif dry_run:
        raise UserError("--dry-run shows the matches of a --pattern.")
    else:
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
    project: ProjectId,
    term: WordsIfAny = "",
    pattern: Pattern = None,
    label: Label = None,
    concept: Annotated[str, typer.Option(metavar="ID", help="Lift only the block on this concept.")] = "",
) -> None:
    """Undo `pin` or `block`. Forgotten votes stay forgotten."""
    from backend.loop.memory import patterns, rulings
    from backend.loop.projects import find

    _check_one(term, pattern, concept)
    with open_store() as store:
        found = find(store, project)
        if pattern is not None or term in (g.rule.pattern for g in patterns.pinned_patterns(store, found)):
            for rule in patterns.lift_pattern(store, found, pattern or term, label):
                typer.echo(f"The pattern {rule.pattern} ({rule.label}) is lifted.")
            return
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


def _check_one(term: str, pattern: str | None, concept: str) -> None:
    if bool(term) == (pattern is not None):
        raise UserError("Give either the words of a term or a --pattern.")
    if concept and pattern is not None:
        raise UserError("A pattern has no concept of its own. The linker gives each match one.")


def _pin_pattern(
    project: int, typed: str, label: str | None, match_case: bool, *, dry_run: bool, asks: bool
) -> None:
    from backend.loop.memory.patterns import pattern_rule, pin_pattern
    from backend.loop.projects import find
    from backend.reports.pattern_matches import pattern_matches

    with open_store() as store:
        found = find(store, project)
        rule = pattern_rule(found, typed, label, match_case)
        matches = pattern_matches(store, found, rule)
        if shown := matches.wordings[:_WORDINGS_SHOWN]:
            print_table(("Match", "Times", "Example"), ((w.words, w.matches, w.example) for w in shown))
        if more := len(matches.wordings) - len(shown):
            typer.echo(f"Rarer wordings, which the Terms page shows too: {more:,}.")
        typer.echo(matches)
        if dry_run or (asks and not typer.confirm(f"Pin it as {rule.label}?")):
            typer.echo("Nothing has changed.")
            return
        pin_pattern(store, found, rule)
    typer.echo(f"The pattern {rule.pattern} ({rule.label}) is now pinned.")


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
