"""Backups. One is a folder laid out like a `CURALOOP_HOME` on SQLite, whatever database it was made from."""

import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, func, select
from sqlalchemy.orm import Session

from backend.settings import Settings
from backend.store.disk.files import staged
from backend.store.disk.scratch import scratch
from backend.store.library import vocabularies
from backend.store.store import DATABASE_FILE, Store
from backend.store.tables import Base
from backend.store.tables.corrections import RevisionRow
from backend.store.tables.library import VectorSetRow
from backend.store.tables.projects import ProjectRow
from backend.store.tables.training import LeaseRow
from backend.store.training import registry
from corpora.errors import UserError
from corpora.progress import Progress, silent
from model.card import Card

_TABLES = [table for table in Base.metadata.sorted_tables if table is not LeaseRow.__table__]
_ROWS_AT_ONCE = 200


@dataclass(frozen=True, slots=True)
class Contents:
    """`missing` are the folders and files that the database names and the model store does not have whole."""

    projects: int
    revisions: int
    folders: int
    missing: tuple[str, ...]


def back_up(store: Store, target: Path, *, progress: Progress = silent) -> Contents:
    """Copy the installation as of one instant, while it goes on working. The folder appears only when whole."""
    target = target.absolute()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UserError(f"{target} exists already. Give each backup a new folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with staged(target) as folder, _opened(folder) as copy:
        with store.engine.connect() as source, copy.write() as session:
            if not store.is_sqlite:
                source.execution_options(isolation_level="REPEATABLE READ")
            _copy_rows(source, session, progress)
            if _is_empty(session):
                raise UserError("There is nothing to back up. Check CURALOOP_HOME and CURALOOP_DATABASE_URL.")
        return _copy_folders(copy, store, copy, progress)


def restore(store: Store, backup: Path, *, progress: Progress = silent) -> Contents:
    """Fill an empty installation from a backup of this or any earlier release. The backup is only read."""
    if not (backup / DATABASE_FILE).is_file():
        raise UserError(f"{backup} is not a backup: it has no {DATABASE_FILE}.")
    with store.read() as session:
        _check_empty(session)
    with scratch(store.settings.home) as aside:
        # A home that was copied by hand may still have its newest work in the write-ahead log.
        for file in (backup / DATABASE_FILE, backup / f"{DATABASE_FILE}-wal"):
            if file.exists():
                shutil.copyfile(file, aside / file.name)
        if not _is_whole(aside / DATABASE_FILE):
            raise UserError(f"{backup / DATABASE_FILE} is damaged. Restore another backup.")
        with _opened(aside, files=backup / "files") as copy, copy.engine.connect() as source:
            # The folders go first, so that no row names one that is not there.
            contents = _copy_folders(copy, copy, store, progress)
            with store.write() as session:
                _check_empty(session)
                _copy_rows(source, session, progress)
    return contents


def _opened(home: Path, *, files: Path | None = None) -> Store:
    return Store(Settings(home=home, database_url=None, model_store=str(files or home / "files")))


def _is_whole(database: Path) -> bool:
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(database)) as connection:
        has_tables = connection.execute("SELECT 1 FROM sqlite_master").fetchall()
        return bool(has_tables) and connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return False


def _is_empty(session: Session) -> bool:
    return not any(session.scalar(select(select(table).exists())) for table in _TABLES)


def _check_empty(session: Session) -> None:
    if not _is_empty(session):
        raise UserError(
            "This installation holds data, and a restore never overwrites any. "
            "Set CURALOOP_HOME to a new folder, or CURALOOP_DATABASE_URL to a new database."
        )


def _copy_rows(source: Connection, target: Session, progress: Progress) -> None:
    for done, table in enumerate(_TABLES):
        progress("Copying tables", done, len(_TABLES))
        rows = source.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE))
        for batch in rows.mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in batch])
        key = table.autoincrement_column
        if key is not None and target.get_bind().dialect.name == "postgresql":
            # Rows that bring their own ids do not advance the sequence.
            target.execute(
                select(func.setval(func.pg_get_serial_sequence(table.name, key.name), func.max(key)))
            )


def _named(store: Store) -> dict[str, Callable[[Path], object]]:
    """The folders and files that the database names, each with a check that refuses a damaged one."""
    from model.vectors import Vectors
    from model.vocabularies.vocabulary import Vocabulary

    with store.read() as session:
        models = [registry.folder_key(m.version) for m in registry.versions(session) if not m.pruned_at]
        return {
            **dict.fromkeys(models, partial(Card.read, verify=True)),
            **dict.fromkeys(session.scalars(select(VectorSetRow.folder)), Vectors.load),
            **dict.fromkeys(map(vocabularies.file_key, vocabularies.in_use(session)), Vocabulary.open),
        }


def _copy_folders(index: Store, source: Store, target: Store, progress: Progress) -> Contents:
    """Copy the folders and files that the database of `index` names. A damaged one is left out."""
    checks = _named(index)
    with index.read() as session:
        given_up = {registry.folder_key(m.version) for m in registry.versions(session) if m.damage}
        projects, revisions = (
            session.scalars(select(func.count()).select_from(rows)).one()
            for rows in (ProjectRow, RevisionRow)
        )
    copied, missing = 0, []
    for done, (key, check) in enumerate(checks.items()):
        progress("Copying models, vectors and vocabularies", done, len(checks))
        original = source.files.folder(key)
        try:
            with target.files.create(key) as copy:
                if original.exists():
                    (shutil.copytree if original.is_dir() else shutil.copyfile)(original, copy)
                check(copy)
            copied += 1
        except UserError:
            missing.append(key)
    # One that was pruned meanwhile, or that the installation has already given up, is no loss.
    needed = _named(source).keys() - given_up
    return Contents(projects, revisions, copied, tuple(key for key in missing if key in needed))
