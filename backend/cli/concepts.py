"""The `concepts` commands."""

from typing import Annotated

import typer

from backend.cli.console import Json, open_store, print_json, print_table

concepts_app = typer.Typer(help="Look concepts up.", no_args_is_help=True, rich_markup_mode=None)


@concepts_app.command("search")
def search(
    words: Annotated[
        list[str],
        typer.Argument(metavar="WORDS", help="A name or synonym, which may be misspelled, or an id."),
    ],
    label: Annotated[
        str | None, typer.Option("--label", metavar="L", help="Search only this label's vocabularies.")
    ] = None,
    project: Annotated[
        int | None, typer.Option("--project", metavar="ID", help="Search this project's vocabularies.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="The most concepts to list.")] = 10,
    as_json: Json = False,
) -> None:
    """Find concepts by name or by id, the best match first."""
    from backend.loop.projects import find
    from backend.loop.vocabularies.search import search_concepts

    with open_store() as store:
        chosen = None if project is None else find(store, project)
        found = search_concepts(store, " ".join(words), label=label, project=chosen, limit=limit)
    if as_json:
        print_json([{"id": c.id, "name": c.name, "label": c.label, "score": c.score} for c in found])
    elif found:
        rows = ((concept.id, concept.caption, concept.label, f"{concept.score:.2f}") for concept in found)
        print_table(("Id", "Name", "Label", "Score"), rows)
    else:
        typer.echo("No concept matches.")
