"""The command `export`, and the `datasheet` that goes with it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backend.cli import files
from backend.cli.console import Json, open_store, print_json, progress_bar, warn
from backend.cli.project_options import MaybeProject, ProjectId
from backend.cli.training import NoSync
from backend.reports.counting import plural
from corpora.errors import UserError
from corpora.formats import format_name
from corpora.spelling import Spelling, respelled

if TYPE_CHECKING:
    from backend.reports.publishing.export import Export

Split = Annotated[str | None, typer.Option(metavar="S", help="Only train, dev or test.")]
Include = Annotated[
    list[str] | None, typer.Option(metavar="KIND", help="Add deleted, skipped or unreviewed work.")
]
Rule = Annotated[
    str | None,
    typer.Option("--rule", metavar="RULE", help="Where curators differ: latest, first, majority or agreed."),
]
Splits = Annotated[
    str | None, typer.Option(metavar="70/15/15", help="Give each document a stable train, dev or test split.")
]
AsOf = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="The corpus as it stood at the end of that day, or of that minute."),
]
AsSubmitted = Annotated[
    bool, typer.Option("--as-submitted", help="Leave out the concept ids that Curaloop derived.")
]


def export(
    to: files.To,
    corpus: Annotated[str | None, typer.Option(metavar="NAME", help="Export an imported corpus.")] = None,
    project: MaybeProject = None,
    output: files.Output = None,
    spelling: files.Spelled = None,
    split: Split = None,
    include: Include = None,
    rule: Rule = None,
    splits: Splits = None,
    by_split: Annotated[
        bool, typer.Option("--by-split", help="Write a file or folder for each split, in the folder -o.")
    ] = False,
    as_of: AsOf = None,
    as_submitted: AsSubmitted = False,
    provenance: Annotated[
        bool, typer.Option("--provenance", help="Say who marked each span, when, and on which suggestion.")
    ] = False,
    sheet: Annotated[
        Path | None, typer.Option("--datasheet", metavar="PATH", help="Also write a datasheet, in Markdown.")
    ] = None,
    no_sync: NoSync = False,
) -> None:
    """Write a project's corrected corpus, or an imported one."""
    from backend.jobs.training import sync_first
    from backend.library.corpora import read_corpus
    from backend.loop.projects import find, reload
    from backend.reports.publishing.export import Export
    from backend.reports.publishing.selection import Selection

    if (corpus is None) == (project is None):
        raise UserError("Give either --corpus NAME or --project ID.")
    if sheet and output and sheet.resolve() == output.resolve():
        raise UserError("The datasheet would overwrite the corpus. Give --datasheet a path of its own.")
    if by_split and (split or output is None or str(output) == "-" or output.is_file()):
        raise UserError("--by-split writes all three splits. Name a folder with -o, and leave --split out.")
    with open_store() as store:
        if project is None:
            if include or rule or splits or by_split or as_of or as_submitted or provenance or sheet:
                raise UserError(
                    "--include, --rule, --splits, --by-split, --as-of, --as-submitted, --provenance and "
                    "--datasheet go with --project."
                )
            documents = read_corpus(store, corpus or "", split=split)
            files.write_output((respelled(d, spelling) for d in documents), to=to, output=output)
            return
        selection = Selection.typed(
            as_of=as_of,
            include=include or (),
            rule=rule,
            splits=splits or ("70/15/15" if by_split else None),
            split=split,
            provenance=provenance,
            as_submitted=as_submitted,
        )
        format, found = format_name(to, writing=True), find(store, project)
        if not no_sync:
            with progress_bar() as progress:
                sync_first(store, found, progress=progress)
        _write(
            Export(store, reload(store, found.id), selection, format),
            output,
            sheet,
            spelling,
            by_split=by_split,
        )


def datasheet(
    project: ProjectId,
    split: Split = None,
    include: Include = None,
    rule: Rule = None,
    splits: Splits = None,
    as_of: AsOf = None,
    as_submitted: AsSubmitted = False,
    to: Annotated[
        str, typer.Option("--to", metavar="F", help="Count only what this format holds.")
    ] = "jsonl",
    as_json: Json = False,
) -> None:
    """Describe a project's corpus, in Markdown: counts, labels, agreement, pre-annotation and credit."""
    from backend.loop.projects import find
    from backend.reports.publishing.datasheet import datasheet as describe
    from backend.reports.publishing.datasheet_text import markdown
    from backend.reports.publishing.export import Export
    from backend.reports.publishing.selection import Selection

    selection = Selection.typed(
        as_of=as_of, include=include or (), rule=rule, splits=splits, split=split, as_submitted=as_submitted
    )
    with open_store() as store:
        exported = Export(store, find(store, project), selection, format_name(to, writing=True))
        sheet = describe(exported, list(exported.tasks()))
    if as_json:
        print_json(sheet.to_json())
    else:
        typer.echo(markdown(sheet), nl=False)


def _write(
    export: "Export", output: Path | None, sheet: Path | None, spelling: Spelling | None, *, by_split: bool
) -> None:
    from backend.reports.publishing.bundle import HOLD_SPLITS, loss_notes, write_splits
    from backend.reports.publishing.datasheet import datasheet as describe
    from backend.reports.publishing.datasheet_text import markdown

    chosen, format = export.selection, export.format
    exported = list(export.tasks()) if sheet or by_split else None
    documents = (
        respelled(d, spelling) for d in export.joined(export.tasks() if exported is None else exported)
    )
    notes = []
    if by_split and output:
        report = write_splits(list(documents), output, format)
        typer.echo(f"Wrote {plural(report.documents, 'document')} in three splits to {output}.", err=True)
        notes = loss_notes(report)
    else:
        files.write_output(documents, to=format, output=output)
        if chosen.splits and not chosen.split and format not in HOLD_SPLITS:
            notes = [f"{format} has no place for a document's split. --by-split writes each split apart."]
    if sheet and exported is not None:
        sheet.parent.mkdir(parents=True, exist_ok=True)
        sheet.write_text(markdown(describe(export, exported)), encoding="utf-8")
    for note in (*notes, *export.notes()):
        warn(note)
