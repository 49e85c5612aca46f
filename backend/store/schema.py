"""Bringing a database up to the format of this release."""

from importlib.resources import files
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import Engine, func, select

from corpora.errors import UserError

POSTGRES_LOCK = int.from_bytes(b"curaloop")


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    return config


def migrate(engine: Engine, home: Path) -> None:
    """Of several processes that start together, one migrates and the others find it done."""
    config = alembic_config()
    scripts = ScriptDirectory.from_config(config)
    # The file lock covers SQLite's switch to WAL, which does not wait for other connections.
    with FileLock(home / "migration.lock"), engine.begin() as connection:
        if engine.dialect.name == "postgresql":
            connection.execute(select(func.pg_advisory_xact_lock(POSTGRES_LOCK)))
        found = MigrationContext.configure(connection).get_current_revision()
        newest = scripts.get_current_head()
        if found == newest:
            return
        if found is not None and found not in {script.revision for script in scripts.walk_revisions()}:
            raise UserError(
                f"The database has format {found}, and this Curaloop knows formats up to {newest}. "
                "Upgrade Curaloop; the database has not been changed."
            )
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
