"""Commands that bring corpora in, list them and convert files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from backend.cli import files
from backend.cli.console import Json, open_store, print_json, print_table, progress_bar, warn
from backend.reports.counting import plural
from corpora.catalogue import ENTRIES, find_entry
from corpora.errors import UserError
from corpora.labels import rename_labels
from corpora.spelling import respelled

corpus_app = typer.Typer(help="List and remove corpora.", no_args_is_help=True, rich_markup_mode=None)


def fetch(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help=", ".join(ENTRIES))],
    folder: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="Find the publishers' files under DIR instead."),
    ] = None,
    mirror: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Download each file by its name from under this address."),
    ] = None,
    organism: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="For ncbi-gene: a name such as rat, or a number in NCBI Taxonomy. By default human and mouse. "
            "An uncommon organism needs NCBI's very large file of all genes.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Download and import public corpora and dictionaries."""
    from backend.library import fetching

    entries = dict.fromkeys(find_entry(name) for name in names)
    organisms = [part.strip() for listed in organism or () for part in listed.split(",") if part.strip()]
    if organisms and find_entry("ncbi-gene") not in entries:
        raise UserError("--organism is for `curaloop fetch ncbi-gene`.")
    results = []
    with open_store() as store:
        for entry in entries:
            with progress_bar() as progress:
                fetched = fetching.fetch(
                    store,
                    entry.name,
                    folder=folder,
                    mirror=mirror,
                    organisms=organisms,
                    progress=progress,
                    warn=warn,
                )
            results.append(fetched)
            if not as_json:
                size = plural(fetched.concepts, "concept") if fetched.concepts else _sizes(fetched.documents)
                typer.echo(
                    f"{fetched.name}: {size}" + (f", release {fetched.release}" if fetched.release else "")
                )
                for part, count in fetched.dictionaries.items():
                    if part != fetched.name:
                        typer.echo(f"  {part}: {plural(count, 'concept')}")
                typer.echo(f"  Credit: {fetched.credit}\n  Terms: {fetched.terms}")
    if as_json:
        print_json(results)


@files.with_reading
def import_corpus(
    paths: files.Paths,
    corpus: Annotated[str, typer.Option(metavar="NAME", help="The corpus to create or add to.")],
    split: Annotated[
        str | None,
        typer.Option(metavar="train|dev|test", help="By default each document's own, or else train."),
    ] = None,
    label_map: files.LabelMap = None,
    label: Annotated[
        list[str] | None,
        typer.Option(
            metavar="L", help="A label that the documents are fully annotated for. By default, all seen."
        ),
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="By default the corpus's, or else en.")
    ] = None,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Replace a stored document that has the same id and another text."),
    ] = False,
    reading: files.Reading = files.AS_FOUND,
    skip_mismatches: files.SkipMismatches = False,
    as_json: Json = False,
) -> None:
    """Add documents to a corpus. Either all are stored or none, and importing again adds no duplicates."""
    from backend.library import importing

    names = files.parse_label_map(label_map)
    documents = files.read_input(paths, reading, skip_mismatches=skip_mismatches)
    with open_store() as store, progress_bar() as progress:
        report = importing.import_corpus(
            store,
            corpus,
            documents,
            split=split,
            labels=files.parse_labels(label),
            label_map=names,
            language=language,
            replace=replace,
            progress=progress,
            warn=warn,
        )
    if as_json:
        print_json(report)
        return
    spans = ", ".join(f"{count:,} {name}" for name, count in sorted(report.spans.items())) or "none"
    typer.echo(
        f"{corpus}: {plural(report.added, 'document')} added, {report.updated:,} updated, "
        f"{report.unchanged:,} unchanged. Spans read: {spans}."
    )


@files.with_reading
def convert(
    to: files.To,
    paths: files.MaybePaths = None,
    output: files.Output = None,
    spelling: files.Spelled = None,
    pubmed: files.Pubmed = None,
    pmids: files.Pmids = None,
    full_text: files.FullText = False,
    label_map: files.LabelMap = None,
    reading: files.Reading = files.AS_FOUND,
    skip_mismatches: files.SkipMismatches = False,
) -> None:
    """Convert files to another format, and say what that format cannot hold."""
    names = files.parse_label_map(label_map)
    documents = files.read_input(
        paths,
        reading,
        papers=files.papers(pubmed, pmids, full_text, encoding=reading.encoding),
        skip_mismatches=skip_mismatches,
    )
    renamed = (respelled(rename_labels(document, names), spelling) for document in documents)
    files.write_output(renamed, to=to, output=output)


@corpus_app.command("list")
def list_corpora(as_json: Json = False) -> None:
    """List the corpora that have been imported or fetched."""
    from backend.library import corpora

    with open_store() as store:
        found = corpora.list_corpora(store)
    if as_json:
        print_json(found)
    elif found:
        rows = (
            (c.name, "public" if c.public else "own", c.language, ", ".join(c.labels), _sizes(c.documents))
            for c in found
        )
        print_table(("Corpus", "Source", "Language", "Labels", "Size"), rows)
    else:
        typer.echo("There are no corpora yet. Add one with `curaloop fetch` or `curaloop import`.")


@corpus_app.command("remove")
def remove_corpus(
    name: str, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Remove a corpus. Models that were trained on it stay."""
    from backend.library import corpora

    with open_store() as store:
        corpus = corpora.find_corpus(store, name)
        if not yes:
            typer.confirm(f"Remove {name}, with its {_sizes(corpus.documents)}?", abort=True, err=True)
        corpora.remove_corpus(store, name)
    typer.echo(f"Removed {name}.")


def _sizes(documents: Mapping[str, int]) -> str:
    splits = ", ".join(f"{count:,} {split}" for split, count in documents.items())
    return f"{plural(sum(documents.values()), 'document')} ({splits})"
