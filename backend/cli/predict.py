"""The command `predict`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import typer

from backend.cli import files
from backend.cli.console import open_store
from corpora import Document


def predict(
    paths: files.Paths,
    model: Annotated[
        str | None, typer.Option(metavar="VERSION|DIR", help="The model to use, in place of the starter.")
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
    """Tag documents. Any spans that they have are replaced."""
    from backend.loop.versions.models import open_model

    documents = files.read_input(
        paths, format=format, text_column=text_column, id_column=id_column, encoding=encoding, lines=lines
    )

    def tagged() -> Iterator[Document]:
        with open_store() as store:
            tagger = open_model(store, model)
        for prediction in tagger.predict(documents):
            found = prediction.document
            yield replace(found, spans=tuple(span for span in found.spans if (span.score or 0) >= threshold))

    files.write_output(tagged(), to=to, output=output, stage="Tagging", predicted=True)
