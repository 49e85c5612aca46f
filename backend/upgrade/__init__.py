"""What remains to be done, once, to data that an earlier release stored, after the migrations have changed its tables.

Each step finds its own work in the database, so one that was interrupted goes on at the next start.
"""

import shutil
from collections.abc import Callable

from sqlalchemy import select

from backend.store import Store
from backend.store.tables.corrections import RevisionRow
from backend.store.tables.library import DictionaryRow
from corpora.progress import Progress, silent

_LEFT = select(
    select(DictionaryRow.name).filter_by(vocabulary=None).exists()
    | select(RevisionRow.id).filter_by(concepts_editable=None).exists()
)


def is_needed(store: Store) -> bool:
    with store.read() as session:
        return store.was_migrated or bool(session.scalar(_LEFT))


def finish(store: Store, *, tell: Callable[[str], object] = str, progress: Progress = silent) -> None:
    from backend.loop.mention_index import catch_up
    from backend.reports.coverage import what_was_mended
    from backend.upgrade.dictionaries import index_dictionaries
    from backend.upgrade.rereading import read_stored_work_again

    # Until 0.3.0, a restore that was killed left a copy of the database here.
    for folder in store.settings.home.glob(".restore-*"):
        shutil.rmtree(folder, ignore_errors=True)
    index_dictionaries(store)
    for project in read_stored_work_again(store):
        changes = what_was_mended(project.mended) or "nothing changed"
        tell(
            f"Project {project.studio_id}: the annotations that an earlier release stored were read again; {changes}."
        )
    catch_up(store, progress)
