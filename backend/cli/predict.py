"""The command `predict`."""

from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from typing import Annotated

import typer

from backend.cli import files
from backend.cli.console import open_store
from corpora import Document
from corpora.errors import UserError


class Kept(StrEnum):
    SPANS = "spans"


def predict(
    paths: files.MaybePaths = None,
    pubmed: files.Pubmed = None,
    pmids: files.Pmids = None,
    full_text: files.FullText = False,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="VERSION|DIR", help="The model to use, in place of the starter or the project's."
        ),
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="L|all", help="A label to give, in place of the usual ones. May be repeated."),
    ] = None,
    keep: Annotated[
        Kept | None,
        typer.Option(case_sensitive=False, help="Keep the input's spans, and give them concepts."),
    ] = None,
    project: Annotated[
        int | None,
        typer.Option(
            metavar="ID",
            min=0,
            help="Suggest as this project would: its model, labels, dictionaries and terms.",
        ),
    ] = None,
    to: files.To = "jsonl",
    output: files.Output = None,
    threshold: Annotated[
        float, typer.Option(min=0, max=1, metavar="P", help="Keep spans with this score.")
    ] = 0,
    format: files.Format = None,
    text_column: files.TextColumn = None,
    id_column: files.IdColumn = None,
    encoding: files.Encoding = "utf-8",
    lines: files.Lines = False,
) -> None:
    """Tag documents. Any spans that they have are replaced, unless --keep says otherwise."""
    from backend.loop.suggesters.tagging import tag_documents

    if keep and threshold:
        raise UserError("--keep spans keeps every span, so it cannot go with --threshold.")
    documents = files.read_input(
        paths,
        papers=files.papers(pubmed, pmids, full_text, encoding=encoding),
        format=format,
        text_column=text_column,
        id_column=id_column,
        encoding=encoding,
        lines=lines,
    )

    def tagged() -> Iterator[Document]:
        labels = files.parse_labels(label)
        with open_store() as store:
            for found in tag_documents(store, documents, model, project, labels, keep_spans=bool(keep)):
                yield replace(found, spans=tuple(s for s in found.spans if (s.score or 0) >= threshold))

    files.write_output(tagged(), to=to, output=output, stage="Linking" if keep else "Tagging", predicted=True)
