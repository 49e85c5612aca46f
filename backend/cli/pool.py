"""The commands for a project's pool."""

from functools import partial
from itertools import chain
from typing import Annotated

import typer

from backend.cli import files
from backend.cli.console import Json, open_store, print_json, print_table, progress_bar, show, warn
from backend.cli.project_options import ProjectId
from backend.domain.clock import now
from backend.reports.counting import plural
from corpora.errors import UserError

pool_app = typer.Typer(
    help="Keep many documents in Curaloop, and only a short queue of them in Label Studio.",
    no_args_is_help=True,
)


@pool_app.command()
@files.with_reading
def add(
    project: ProjectId,
    paths: files.MaybePaths = None,
    pubmed: files.Pubmed = None,
    pmids: files.Pmids = None,
    full_text: files.FullText = False,
    save: Annotated[
        bool, typer.Option("--save", help="Repeat the query on the project's schedule, for new papers.")
    ] = False,
    allow_same_id: Annotated[
        bool, typer.Option("--allow-same-id", help="Also add another version of a paper that is there.")
    ] = False,
    reading: files.Reading = files.AS_FOUND,
    as_json: Json = False,
) -> None:
    """Store documents for the worker to choose from. Safe to repeat; needs neither a server nor Label Studio."""
    from backend.loop.pool import searches
    from backend.loop.pool.adding import Addition, read_through
    from backend.loop.projects import find
    from backend.reports.pool import describe_addition, pool_status

    if save and pubmed is None:
        raise UserError("--save goes with --pubmed QUERY.")
    papers = files.papers(pubmed, pmids, full_text, encoding=reading.encoding)
    source = ", ".join([*(path.name for path in (*(paths or ()), pmids) if path), *filter(None, [pubmed])])
    from_files = files.read_input(paths, reading, skip_mismatches=True) if paths or not papers else ()
    # A query that finds nothing today is still worth saving.
    fetched = files.read_input(None, papers=papers) if papers and not save else papers or ()
    with open_store() as store:
        found, began = find(store, project), now()
        addition = Addition(store, found, source, allow_same_id=allow_same_id)
        if papers:
            papers.held = partial(addition.held, full_text=full_text)
        try:
            with progress_bar() as progress:
                documents = chain(read_through(from_files, progress=progress), fetched)
                added = addition.add(documents, progress=progress)
        except (UserError, KeyboardInterrupt):
            if addition.counts.added:
                warn(
                    f"The pool keeps the first {addition.counts.added:,}. Repeat the command to add the rest."
                )
            raise
        added.already_there += papers.passed_over if papers else 0
        if save:
            searches.request(
                store, found, pubmed, full_text=full_text, save=True, fetched=(began, added.added)
            )
        summary, *notes = describe_addition(added)
        for note in (*notes, *pool_status(store, found).warnings):
            warn(note)
    if as_json:
        return print_json(added)
    return typer.echo(summary + " The query is saved." * save)


@pool_app.command()
def tag(
    project: ProjectId,
    wait: Annotated[
        bool,
        typer.Option(help="Show the progress. If no worker runs, the command then does the work itself."),
    ] = True,
    again: Annotated[
        bool, typer.Option("--again", help="Begin afresh, even if only term memory has changed.")
    ] = False,
    stop: Annotated[
        bool, typer.Option("--stop", help="Tag no more, new papers included. The facts so far stay.")
    ] = False,
) -> None:
    """Have the workers tag the whole pool with the serving model, for `facts --pool`. New papers follow."""
    from backend.jobs.pool.tagging import follow
    from backend.loop.fact_index.reading import count_bands
    from backend.loop.pool import tagging
    from backend.loop.projects import find

    if stop and again:
        raise UserError("Give --stop or --again, not both.")
    with open_store() as store:
        found = find(store, project)
        if stop:
            tagging.stop(store, found)
            return typer.echo("The tagging is stopped. The facts so far stay.")
        tagging.request(store, found, again=again)
        if not wait:
            return typer.echo("The workers will tag the pool. `curaloop pool status` shows how far they are.")
        try:
            with progress_bar() as progress:
                done = follow(store, found, progress)
        except KeyboardInterrupt:
            warn(f"Any worker goes on with it. `curaloop pool tag --project {project} --stop` stops them.")
            raise
        [facts] = count_bands(store, found, (0, 1))
    for note in done.notes:
        warn(note)
    return typer.echo(
        f"{done.version} has tagged {plural(done.documents, 'document')}. "
        f"Those that no curator has done have {plural(facts, 'fact')}."
    )


@pool_app.command()
def status(project: ProjectId, as_json: Json = False) -> None:
    """Count the pool's documents and tasks, and list its searches."""
    from backend.loop.projects import find
    from backend.reports.pool import pool_status

    with open_store() as store:
        found = pool_status(store, find(store, project))
    for warning in (*found.warnings, *(s.search.problem for s in found.searches if s.search.problem)):
        warn(warning)
    if as_json:
        return print_json(found.to_json())
    tasks = found.tasks
    relevant = (
        "" if found.relevant is None else f", and about {found.relevant:,} of those that wait are relevant"
    )
    typer.echo(f"Pool: {plural(found.documents, 'document')}; {found.scored:,} are scored{relevant}.")
    typer.echo(
        f"Tasks: {tasks.queued:,} queued, {tasks.done:,} done ({tasks.skipped:,} of them skipped), "
        f"{tasks.deleted:,} deleted."
    )
    if tagging := found.tagging:
        state = " It is stopped." * tagging.is_stopped
        typer.echo(f"Tagging: {tagging.tagged:,} of {tagging.documents:,} by {tagging.version}.{state}")
        for change in tagging.changes:
            warn(f"{change} `curaloop pool tag` tags it again.")
    if found.sources:
        print_table(("Source", "Added"), found.sources.items())
    if found.searches:
        rows = (
            (
                s.search.id,
                s.search.title,
                s.search.fetched_at,
                s.search.added,
                "now" if s.is_due else show(s.next_at),
            )
            for s in found.searches
        )
        print_table(("Search", "For", "Fetched", "Added", "Next"), rows)
    return None


@pool_app.command()
def forget(
    search: Annotated[int, typer.Argument(metavar="SEARCH", help="Its number in `pool status`.")],
    project: ProjectId,
) -> None:
    """Stop a search. What it has fetched stays in the pool."""
    from backend.loop.pool import searches
    from backend.loop.projects import find

    with open_store() as store:
        searches.forget(store, find(store, project), search)
    typer.echo(f"Search {search} is forgotten.")


@pool_app.command()
def clear(
    project: ProjectId,
    source: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only those from this source in `pool status`."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Remove the documents that are not tasks in Label Studio. Tasks, corrections and searches are kept."""
    from backend.loop.pool import adding
    from backend.loop.projects import find
    from backend.reports.pool import pool_status

    with open_store() as store:
        found = find(store, project)
        if source is not None and source not in pool_status(store, found).sources:
            raise UserError(f"The pool has nothing from {source!r}. See `curaloop pool status`.")
        which = f"document from {source}" if source else "document"
        question = f"Remove every {which} that waits in the pool of project {project}?"
        if not yes and not typer.confirm(question, err=True):
            raise UserError("Nothing was removed.")
        with progress_bar() as progress:
            removed = adding.clear(store, found, source, progress=progress)
    typer.echo(f"Removed {plural(removed, 'document')} from the pool.")
