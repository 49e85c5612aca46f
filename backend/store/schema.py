"""Bringing a database up to the format of this release."""

from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
from sqlalchemy import Connection, Engine, func, inspect, select, text

from corpora.errors import UserError

if TYPE_CHECKING:
    from alembic.config import Config

POSTGRES_LOCK = int.from_bytes(b"curaloop")


def alembic_config() -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    return config


def migrate(engine: Engine, home: Path) -> bool:
    """Say whether an earlier release's tables were changed.

    Of several processes that start together, one migrates and the others find it done.
    """
    known = _formats()
    # The file lock covers SQLite's switch to WAL, which does not wait for other connections.
    with FileLock(home / "migration.lock"), engine.begin() as connection:
        if engine.dialect.name == "postgresql":
            connection.execute(select(func.pg_advisory_xact_lock(POSTGRES_LOCK)))
        found = _format_of(connection)
        if found == known[-1]:
            return False
        if found is not None and found not in known:
            raise UserError(
                f"The database has format {found}, and this Curaloop knows formats up to {known[-1]}. "
                "Upgrade Curaloop; the database has not been changed."
            )
        # Importing Alembic would take a fifth of every command's start.
        from alembic import command

        config = alembic_config()
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
    return found is not None


def _formats() -> list[str]:
    """The oldest first. A migration's file is named after its revision: "0002_....py"."""
    names = (file.name for file in (files("migrations") / "versions").iterdir())
    return sorted(name.partition("_")[0] for name in names if name[0].isdigit() and name.endswith(".py"))


def _format_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return found
