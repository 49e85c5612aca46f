"""Commands that train, import, list and remove vectors."""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backend.cli.console import Json, open_store, print_json, print_table, progress_bar, warn
from backend.cli.files import Encoding, Format, Lines, Reading, TextColumn, read_input
from backend.reports.counting import plural
from corpora.errors import UserError

if TYPE_CHECKING:
    from backend.library.vectors import VectorSet

vectors_app = typer.Typer(
    help="Train, import, list and remove word and sense vectors.", no_args_is_help=True, rich_markup_mode=None
)
Name = Annotated[
    str, typer.Option("--name", metavar="NAME", help="The name to keep them under, in place of any others.")
]


@vectors_app.command()
def train(
    name: Name,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Files or folders of text, in any format.")
    ] = None,
    corpus: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Also learn from this corpus's train and dev text. May be repeated."
        ),
    ] = None,
    kind: Annotated[
        str,
        typer.Option("--kind", metavar="KIND", help="word2vec, fasttext, or sense for keys like pain|NOUN."),
    ] = "word2vec",
    size: Annotated[int, typer.Option(metavar="N", help="Numbers in each vector.")] = 100,
    epochs: Annotated[int, typer.Option(metavar="N", help="Passes over the text.")] = 10,
    min_count: Annotated[int, typer.Option(metavar="N", help="Leave out words seen fewer times.")] = 2,
    language: Annotated[str, typer.Option(metavar="CODE", help="For sense vectors: en or es.")] = "en",
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same vectors.")] = 1,
    format: Format = None,
    text_column: TextColumn = None,
    encoding: Encoding = "utf-8",
    lines: Lines = False,
    as_json: Json = False,
) -> None:
    """Learn vectors from plain text. Text that is in a test split is left out."""
    from backend.library import corpora, vectors
    from backend.library.names import language_code
    from model.vectors import train_vectors

    if not paths and not corpus:
        raise UserError("Name the text to learn from: files or folders, --corpus NAME, or both.")
    with open_store() as store, progress_bar() as progress:
        sources = [
            corpora.read_corpus(store, each, split=split)
            for each in corpus or ()
            for split in ("train", "dev")
        ]
        if paths:
            sources.append(read_input(paths, Reading(format, text_column, encoding=encoding, lines=lines)))

        def write(folder: Path) -> None:
            train_vectors(
                vectors.learnable_texts(store, chain(*sources), warn=warn),
                name=name,
                kind=kind.lower(),
                size=size,
                seed=seed,
                epochs=epochs,
                min_count=min_count,
                language=language_code(language),
                progress=progress,
            ).save(folder)

        added = vectors.add_vectors(store, name, write)
    _report(added, as_json)


@vectors_app.command("import")
def import_file(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The file, archive or folder as published.")],
    name: Name,
    member: Annotated[
        str | None, typer.Option(metavar="FILE", help="Which file of an archive, such as glove.6B.100d.txt.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="Keep only the N most frequent words.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Import word2vec, GloVe, fastText or sense2vec vectors."""
    from backend.library.vectors import add_vectors
    from model.vectors import import_vectors

    if not path.exists():
        raise UserError(f"{path}: there is no such file or folder.")
    with open_store() as store, progress_bar() as progress:

        def write(folder: Path) -> None:
            import_vectors(path, folder, name=name, member=member, limit=limit, progress=progress)

        added = add_vectors(store, name, write)
    _report(added, as_json)


@vectors_app.command("list")
def list_vectors(as_json: Json = False) -> None:
    """List the vectors that have been trained or imported."""
    from backend.library import vectors

    with open_store() as store:
        found = vectors.list_vectors(store)
    if as_json:
        print_json(found)
    elif found:
        print_table(("Vectors", "Kind", "Size", "Keys"), ((v.name, v.kind, v.size, v.count) for v in found))
    else:
        typer.echo("There are no vectors yet. Try `curaloop vectors train` or `curaloop vectors import`.")


@vectors_app.command()
def remove(name: str) -> None:
    """Remove vectors. Models that were trained with them keep the rows that they use."""
    from backend.library.vectors import remove_vectors

    with open_store() as store:
        remove_vectors(store, name)
    typer.echo(f"Removed {name}.")


def _report(added: "VectorSet", as_json: bool) -> None:
    if as_json:
        print_json(added)
    else:
        typer.echo(f"{added.name}: {plural(added.count, f'{added.kind} vector')} of size {added.size}.")
