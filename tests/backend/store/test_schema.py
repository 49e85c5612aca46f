from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from backend.jobs.queue import open_queue
from backend.settings import Settings
from backend.store import Store
from backend.store.schema import alembic_config
from backend.store.tables import Base
from corpora.errors import UserError


@pytest.fixture
def settings(tmp_path, database_url):
    return Settings(home=tmp_path, database_url=database_url)


def test_migrations_make_the_tables_that_the_code_uses(settings):
    with Store(settings) as store, store.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, Base.metadata) == []


def test_newer_database_is_refused_and_left_as_it_is(settings):
    with Store(settings) as store:
        with store.write() as session:
            session.connection().exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
        with pytest.raises(UserError, match=r"format 9999.*Upgrade Curaloop"):
            Store(settings)
        with store.engine.connect() as connection:
            assert MigrationContext.configure(connection).get_current_revision() == "9999"


@pytest.mark.parametrize(
    "url", ["mysql://me:hunter2@127.0.0.1/x", "hunter2", "sqlite://", "postgresql://a:hunter2@h:x/"]
)
def test_unusable_database_address_is_refused_without_being_quoted(tmp_path, url):
    with pytest.raises(UserError, match="CURALOOP_DATABASE_URL must be") as refusal:
        Store(Settings(home=tmp_path, database_url=url))
    assert "hunter2" not in str(refusal.value)


def test_connection_in_use_when_the_store_closes_is_closed_after_it(settings):
    store = Store(settings)
    with store.engine.connect() as connection:
        driver = connection.connection.driver_connection
        store.close()
        assert connection.exec_driver_sql("SELECT 1").scalar() == 1
    with pytest.raises(Exception, match="closed"):
        driver.execute("SELECT 1")


def test_each_migration_is_named_after_its_revision_and_follows_the_one_before():
    scripts = list(ScriptDirectory.from_config(alembic_config()).walk_revisions())[::-1]
    assert [Path(script.path).name.partition("_")[0] for script in scripts] == sorted(
        s.revision for s in scripts
    )


def test_queue_is_closed_with_its_store(settings):
    with Store(settings) as store:
        driver = open_queue(store).storage.conn
    with pytest.raises(Exception, match="closed"):
        driver.execute("SELECT 1")
