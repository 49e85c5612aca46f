import shutil
import subprocess
import sys

import pytest

from backend.domain.learning.versions import ModelVersion
from backend.loop import projects
from backend.settings import Settings
from backend.store import Store
from backend.store.disk.backup import back_up
from backend.store.training import registry
from tests.backend.requests import FakeProject
from tests.fixtures.make_release import RELEASES


def stored_bytes(store, request):
    if store.is_sqlite:
        return b"".join(file.read_bytes() for file in store.settings.home.rglob("*") if file.is_file())
    with store.engine.connect() as connection:
        connection.exec_driver_sql("CHECKPOINT")
        oid = connection.exec_driver_sql(
            "SELECT oid FROM pg_database WHERE datname = current_database()"
        ).scalar()
    folder = request.getfixturevalue("postgres").folder / f"data/base/{oid}"
    return b"".join(file.read_bytes() for file in folder.iterdir())


def test_purged_text_is_in_no_file_and_other_projects_stay(store, client, project, request):
    other = FakeProject(client, store, id=2)
    other.annotate("Mr Keptham has gout.", ("gout", "Disease"))
    project.annotate("Mrs Zyxwright has zyxitis.", ("zyxitis", "Disease"))
    with store.write() as session:
        registry.add(session, ModelVersion("v1-a", project.stored.id, None, "en", "default", ("Disease",)))
    with store.files.create("models/v1-a") as folder:
        folder.mkdir()
        (folder / "words").write_text("zyxitis")
    assert b"Zyxwright" in stored_bytes(store, request)
    projects.purge(store, 1)
    left = stored_bytes(store, request).lower()
    assert (b"zyx" in left, b"keptham" in left) == (False, True)
    assert not store.files.folder("models/v1-a").exists()
    assert len(other.exported()) == 1


KILLED = """
import os, sys
from pathlib import Path
from backend.settings import Settings
from backend.store import Store
from backend.store.disk import backup

with Store(Settings(home=sys.argv[2], database_url=None)) as store:
    copy = getattr(backup, sys.argv[1])
    copy(store, Path(sys.argv[3]), progress=lambda stage, done, _: done == 1 and os._exit(9))
"""


@pytest.mark.slow
def test_killed_backup_and_restore_leave_no_copy_behind(tmp_path):
    def kill(command, home, folder):
        assert subprocess.run([sys.executable, "-c", KILLED, command, home, folder]).returncode == 9

    home, backups = shutil.copytree(RELEASES / "0.2.0", tmp_path / "home"), tmp_path / "backups"
    kill("back_up", home, backups / "first")
    assert list(backups.rglob("curaloop.db"))
    with Store(Settings(home=home)) as store:
        back_up(store, backups / "second")
    assert [path.name for path in backups.iterdir()] == ["second"]

    kill("restore", new := tmp_path / "new", backups / "second")
    assert len(list(new.rglob("curaloop.db"))) == 2
    with Store(Settings(home=new)) as store:
        projects.purge(store, 1)
    assert list(new.rglob("curaloop.db")) == [new / "curaloop.db"]
