"""Opening the store, and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session

from backend.settings import Settings
from backend.store.disk.files import Files
from backend.store.disk.scratch import sweep
from backend.store.schema import migrate
from backend.store.tables import Base
from corpora.errors import UserError

DATABASE_FILE = "curaloop.db"
# A server that has vanished is given up within half a minute, not after the system's quarter of an hour.
POSTGRES_OPTIONS = {
    "client_encoding": "utf8",
    "connect_timeout": 5,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}


class Store:
    def __init__(self, settings: Settings) -> None:
        """Open the store, creating or migrating it first if need be."""
        settings.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.settings = settings
        self.files = Files(settings)
        self.engine = _engine(_database_url(settings))
        self._writer = self.engine.execution_options(writing=True)
        # SQLite's own waiting starves some writers for seconds; a queue in the process is fair.
        self._turn: AbstractContextManager[Any] = threading.Lock() if self.is_sqlite else nullcontext()
        try:
            self.was_migrated = migrate(self._writer, settings.home)
        except BaseException:
            self.close()
            raise

    @property
    def is_sqlite(self) -> bool:
        return self.engine.dialect.name == "sqlite"

    @contextmanager
    def read(self) -> Iterator[Session]:
        with Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction, durable once the block ends. On SQLite it bars other writers: keep it short."""
        with self._turn, Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def sweep(self) -> None:
        """Remove the copies that killed commands have left on this machine."""
        self.files.sweep()
        sweep(self.settings.home)
        sweep()

    def forget_deleted(self) -> None:
        """Clear deleted rows out of the database's files and stray copies. Other users of it wait meanwhile."""
        self.sweep()
        if self.is_sqlite:
            # SQLite zeroes deleted rows, but its write-ahead log holds their old pages until it is emptied.
            with closing(self.engine.raw_connection()) as raw:
                raw.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
            return
        owned = [t.name for t in Base.metadata.sorted_tables if "project_id" in t.c or t.name == "projects"]
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {', '.join(owned)}")

    def close(self) -> None:
        """A thread that is still at work may finish, and its connection is closed when it has."""
        event.listen(self.engine, "checkin", lambda _, entry: entry.close())
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.home / DATABASE_FILE))
    wanted = "CURALOOP_DATABASE_URL must be sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME."
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        raise UserError(wanted) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise UserError(wanted)
    return url


def _engine(url: URL) -> Engine:
    # Parameters hold document text, which must not reach a log through an error message.
    options: dict[str, Any] = {"hide_parameters": True, "pool_size": 12, "max_overflow": 24}
    if url.get_backend_name() != "sqlite":
        try:
            return create_engine(url, pool_pre_ping=True, connect_args=POSTGRES_OPTIONS, **options)
        except ImportError:
            raise UserError('PostgreSQL needs an extra: run pip install ".[postgres]" in a clone.') from None
    engine = create_engine(url, connect_args={"timeout": 30, "isolation_level": None}, **options)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A transaction that reads first and only then asks to write would fail instead of waiting.
        writing = connection.get_execution_options().get("writing")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    return engine
