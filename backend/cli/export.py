"""The command `export`, and the `datasheet` that goes with it."""

from pathlib import Path
from typing import Annotated

import typer

from backend.cli import files
from backend.cli.console import Json, open_store, print_json, progress_bar, warn
from backend.cli.project_options import MaybeProject, ProjectId
from backend.cli.training import NoSync
from corpora.errors import UserError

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
    typer.Option(metavar="DATE", help="The corpus as it stood at the end of that day, or at that time."),
]


def export(
    to: files.To,
    corpus: Annotated[str | None, typer.Option(metavar="NAME", help="Export an imported corpus.")] = None,
    project: MaybeProject = None,
    output: files.Output = None,
    split: Split = None,
    include: Include = None,
    rule: Rule = None,
    splits: Splits = None,
    as_of: AsOf = None,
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
    from backend.reports.publishing import datasheet as sheets
    from backend.reports.publishing.export import Export, Selection
    from backend.reports.status import missing_work

    if (corpus is None) == (project is None):
        raise UserError("Give either --corpus NAME or --project ID.")
    if sheet and output and sheet.resolve() == output.resolve():
        raise UserError("The datasheet would overwrite the corpus. Give --datasheet a path of its own.")
    with open_store() as store:
        if project is None:
            if include or rule or splits or as_of or provenance or sheet:
                raise UserError(
                    "--include, --rule, --splits, --as-of, --provenance and --datasheet go with --project."
                )
            files.write_output(read_corpus(store, corpus or "", split=split), to=to, output=output)
            return
        selection = Selection.typed(
            include=include or (), rule=rule, splits=splits, split=split, as_of=as_of, provenance=provenance
        )
        found = find(store, project)
        if not no_sync:
            with progress_bar() as progress:
                sync_first(store, found, progress=progress)
        exported = Export(store, reload(store, found.id), selection)
        if sheet is None:
            files.write_output(exported.documents(), to=to, output=output)
        else:
            works = list(exported.works())
            files.write_output((document for _, document in works), to=to, output=output)
            sheet.parent.mkdir(parents=True, exist_ok=True)
            sheet.write_text(sheets.markdown(sheets.datasheet(exported, works)), encoding="utf-8")
        for note in (*exported.notes(), *missing_work(store, exported.project)):
            warn(note)


def datasheet(
    project: ProjectId,
    split: Split = None,
    include: Include = None,
    rule: Rule = None,
    splits: Splits = None,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Describe a project's corpus, in Markdown: counts, labels, agreement, pre-annotation and credit."""
    from backend.loop.projects import find
    from backend.reports.publishing import datasheet as sheets
    from backend.reports.publishing.export import Export, Selection

    selection = Selection.typed(include=include or (), rule=rule, splits=splits, split=split, as_of=as_of)
    with open_store() as store:
        exported = Export(store, find(store, project), selection)
        sheet = sheets.datasheet(exported, list(exported.works()))
    if as_json:
        print_json(sheet.to_json())
    else:
        typer.echo(sheets.markdown(sheet), nl=False)
