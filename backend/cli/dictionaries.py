"""Commands that import, list and remove dictionaries."""

from pathlib import Path
from typing import Annotated

import typer

from backend.cli.console import Json, open_store, print_json, print_table, warn
from backend.cli.files import Encoding
from backend.reports.counting import plural
from corpora.vocabularies.reading import FORMATS, read_dictionary

dictionary_app = typer.Typer(
    help="Import, list and remove dictionaries.", no_args_is_help=True, rich_markup_mode=None
)


@dictionary_app.command("import")
def import_dictionary(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH", help="An OBO ontology, MEDIC, MeSH, a gene_info file or a list of terms."
        ),
    ],
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="The name to keep it under.")],
    label: Annotated[
        str, typer.Option("--label", metavar="LABEL", help="The label of its terms, such as Disease.")
    ],
    language: Annotated[str, typer.Option(metavar="CODE", help="The language of its terms.")] = "en",
    format: Annotated[
        str | None,
        typer.Option(metavar="F", help=f"Its format, if it is not recognised: {', '.join(FORMATS)}."),
    ] = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Import a dictionary, in place of any of the same name."""
    from backend.library import dictionaries

    dictionary = read_dictionary(path, name=name, label=label, format=format, encoding=encoding, warn=warn)
    with open_store() as store:
        replaced = dictionaries.import_dictionary(store, dictionary, language=language)
    concepts = dictionary.concepts
    terms, with_ids = sum(1 + len(c.synonyms) for c in concepts), sum(c.id is not None for c in concepts)
    if as_json:
        counts = {"concepts": len(concepts), "with_ids": with_ids, "terms": terms}
        print_json({"name": name, "label": label, "replaced": replaced} | counts)
    else:
        typer.echo(
            f"{name}: {plural(terms, 'term')} for {plural(len(concepts), f'{label} concept')}, {with_ids:,} with an id."
            + (" It replaces the dictionary of that name." if replaced else "")
        )


@dictionary_app.command("list")
def list_dictionaries(as_json: Json = False) -> None:
    """List the dictionaries that have been imported or fetched."""
    from backend.library import dictionaries

    with open_store() as store:
        found = dictionaries.list_dictionaries(store)
    if as_json:
        print_json(found)
    elif found:
        rows = ((d.name, "public" if d.public else "own", d.language, d.label) for d in found)
        print_table(("Dictionary", "Source", "Language", "Label"), rows)
    else:
        typer.echo("There are no dictionaries yet. Try `curaloop fetch hpo` or `curaloop dictionary import`.")


@dictionary_app.command("remove")
def remove_dictionary(name: str) -> None:
    """Remove a dictionary. Models that were trained with it go on working."""
    from backend.library import dictionaries

    with open_store() as store:
        dictionaries.remove_dictionary(store, name)
    typer.echo(f"Removed {name}.")
