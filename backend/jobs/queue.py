"""The job queue: Huey on SQLite, or on the installation's PostgreSQL when machines share it."""

from huey import Huey, PostgresHuey, SqliteHuey
from sqlalchemy import event, func, select

from backend.store import Store
from backend.store.schema import POSTGRES_LOCK
from backend.store.store import POSTGRES_OPTIONS


def open_queue(store: Store, name: str = "curaloop") -> Huey:
    """It has a connection of its own, which is closed with the store."""
    huey = _queue(store, name)
    event.listen(store.engine, "engine_disposed", lambda _: huey.storage.close())
    return huey


def _queue(store: Store, name: str) -> Huey:
    if store.is_sqlite:
        return SqliteHuey(name, filename=str(store.settings.home / "jobs.db"), results=False, timeout=30)
    # Huey takes libpq's form of the address, and two consumers would race to create its tables.
    address = store.engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
    huey = PostgresHuey(
        name, dsn=address, results=False, blocking=False, create_tables=False, **POSTGRES_OPTIONS
    )
    with store.write() as session:
        session.execute(select(func.pg_advisory_xact_lock(POSTGRES_LOCK)))
        huey.storage.initialize_schema()
    return huey
