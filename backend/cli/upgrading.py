"""What every command does first to a database that an earlier release wrote."""

import typer

from backend.store import Store, revisions


def mend_stored_work(store: Store) -> None:
    with store.read() as session:
        if not revisions.has_unmended(session):
            return
    from backend.reports.coverage import what_was_mended
    from backend.studio.sync.rereading import read_stored_work_again

    for project in read_stored_work_again(store):
        changes = what_was_mended(project.mended) or "nothing changed"
        typer.echo(
            f"Project {project.studio_id}: the annotations that an earlier release stored were read again; {changes}.",
            err=True,
        )
