"""The command `predict`."""

from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from typing import Annotated

import typer

from backend.cli import files
from backend.cli.console import open_store, warn
from backend.reports.counting import plural
from corpora import Document
from corpora.errors import UserError
from corpora.relations import SCORE
from corpora.spelling import respelled


class Kept(StrEnum):
    SPANS = "spans"
    CONCEPTS = "concepts"


_STAGES = {None: "Tagging", Kept.SPANS: "Linking", Kept.CONCEPTS: "Relating"}


@files.with_reading
def predict(
    paths: files.MaybePaths = None,
    pubmed: files.Pubmed = None,
    pmids: files.Pmids = None,
    full_text: files.FullText = False,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="VERSION|DIR|FILE.zip", help="The model to use, in place of the starter or the project's."
        ),
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="L|all", help="A label to give, in place of all. May be repeated."),
    ] = None,
    relation: Annotated[
        list[str] | None,
        typer.Option(metavar="TYPE|all", help="A type of relation to give, such as CID. May be repeated."),
    ] = None,
    choices: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|all", help="A choice to answer, such as assertion. May be repeated."),
    ] = None,
    keep: Annotated[
        Kept | None,
        typer.Option(
            case_sensitive=False,
            help="Keep the input's spans and give them concepts, or keep its concepts too and relate them.",
        ),
    ] = None,
    species: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|ID", help="Whose genes a text means if it names no species, as mouse or 10090."
        ),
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
    spelling: files.Spelled = None,
    threshold: Annotated[
        float, typer.Option(min=0, max=1, metavar="P", help="Keep spans and relations with this score.")
    ] = 0,
    processes: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Use at most so many. By default, one for each core."),
    ] = None,
    reading: files.Reading = files.AS_FOUND,
) -> None:
    """Tag documents. Their relations are replaced, and so are their spans unless --keep says otherwise."""
    from backend.jobs.shared_tagging import tag_on_cores
    from backend.loop.sharing.packages import unpacked
    from backend.loop.suggesters.tagging import Asked

    if keep and threshold and not relation:
        raise UserError(f"--keep {keep} keeps every span, so it cannot go with --threshold.")
    if keep is Kept.CONCEPTS and not (relation or choices) and project is None:
        raise UserError(
            "--keep concepts leaves only relations and choices to give. Add --relation all, or --choices NAME."
        )
    documents = files.read_input(
        paths, reading, papers=files.papers(pubmed, pmids, full_text, encoding=reading.encoding)
    )

    asked = Asked(
        files.parse_labels(label),
        files.parse_labels(relation),
        keep.value if keep else None,
        species,
        files.parse_labels(choices),
    )
    left_out = linked = 0

    def counted() -> Iterator[Document]:
        nonlocal left_out
        for document in documents:
            left_out += len(document.relations)
            yield document

    def tagged() -> Iterator[Document]:
        nonlocal linked
        with open_store() as store, unpacked(model) as opened:
            for found in tag_on_cores(store.settings, counted(), opened, project, asked, processes=processes):
                linked += any(span.concepts for span in found.spans)
                spans = tuple(span for span in found.spans if keep or (span.score or 0) >= threshold)
                relations = tuple(r for r in found.relations if r.attributes[SCORE] >= threshold)
                yield respelled(replace(found, spans=spans, relations=relations), spelling)

    files.write_output(tagged(), to=to, output=output, stage=_STAGES[keep], predicted=True)
    if keep and left_out and not relation:
        warn(f"{plural(left_out, 'relation')} of the input left out. To predict relations, add --relation.")
    if keep is Kept.CONCEPTS and not linked and (relation or not choices):
        warn(
            "No span of the input has a concept, so nothing could be related. --keep spans gives them concepts."
        )
