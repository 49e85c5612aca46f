import shutil

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from backend.cli.app import app
from backend.domain.clock import now
from backend.domain.learning.versions import ModelVersion
from backend.loop.suggesters.serving import SuggestionService
from backend.settings import Settings
from backend.store import Store
from backend.store.disk.backup import back_up, restore
from backend.store.tables import Base
from backend.store.training import registry
from backend.web import create_app
from corpora.errors import UserError
from model.card import Card
from tests.fixtures.make_release import RELEASES


def rows(store):
    with store.engine.connect() as connection:
        return {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in Base.metadata.sorted_tables
        }


def add_model(store, version, *, with_folder=True):
    with store.write() as session:
        registry.add(session, ModelVersion(version, None, None, "en", "default", ("Gene",)))
    if with_folder:
        with store.files.create(registry.folder_key(version)) as folder:
            folder.mkdir()
            (folder / "weights").write_text(version)
            Card(id=version, labels=("Gene",), language="en", recipe="default", seed=0).write(folder)


@pytest.fixture
def empty(tmp_path):
    with Store(Settings(home=tmp_path / "empty")) as opened:
        yield opened


@pytest.fixture
def work(project, store):
    project.annotate("Asthma \0 in 𝛼 \ud800 children.", ("Asthma", "Disease"))
    project.delete(project.annotate("Gout is painful.", ("Gout", "Disease")))
    add_model(store, "v1-a")


def test_restored_installation_has_every_row_and_folder(store, work, empty, tmp_path):
    made = back_up(store, tmp_path / "backup")
    assert (made.projects, made.revisions, made.folders, made.missing) == (1, 2, 1, ())
    before = {file: file.read_bytes() for file in (tmp_path / "backup").rglob("*") if file.is_file()}
    assert restore(empty, tmp_path / "backup") == made
    assert rows(empty) == rows(store)
    assert (empty.files.folder("models/v1-a") / "weights").read_text() == "v1-a"
    assert before == {file: file.read_bytes() for file in (tmp_path / "backup").rglob("*") if file.is_file()}


@pytest.mark.e2e
def test_restored_team_installation_takes_new_work(store, project, work, postgres, bucket, tmp_path):
    back_up(store, tmp_path / "backup")
    with Store(Settings(home=tmp_path / "team", database_url=postgres.new_database(), **bucket)) as team:
        restore(team, tmp_path / "backup")
        assert rows(team) == rows(store)
        project.store, project.client = (
            team,
            create_app(team, suggester=SuggestionService(team)).test_client(),
        )
        project.annotate("Lupus flared.", ("Lupus", "Disease"))
        assert len(project.exported()) == 2
    with Store(team.settings.model_copy(update={"home": tmp_path / "elsewhere"})) as elsewhere:
        assert back_up(elsewhere, tmp_path / "again").folders == 1


def test_backup_among_writers_is_of_one_instant(store, project, work, empty, tmp_path):
    def write_after_each_table(*_):
        project.annotate(f"Text {len(project.data)} on asthma.", ("asthma", "Disease"))

    back_up(store, tmp_path / "backup", progress=write_after_each_table)
    restore(empty, tmp_path / "backup")
    found = rows(empty)
    assert len(found["annotations"]) == len(found["revisions"]) == len(found["documents"]) < len(project.data)


def test_lost_model_folder_is_named_and_the_rest_is_kept(store, work, tmp_path):
    add_model(store, "v2-b", with_folder=False)
    made = back_up(store, tmp_path / "backup")
    assert (made.revisions, made.folders, made.missing) == (2, 1, ("models/v2-b",))


def test_command_fails_when_it_had_to_leave_something_out(tmp_path):
    home = shutil.copytree(RELEASES / "0.2.0", tmp_path / "released")
    (file := min(home.glob("files/vocabularies/*"))).write_bytes(b"")
    done = CliRunner(env={"CURALOOP_HOME": str(home)}).invoke(app, ["backup", str(tmp_path / "backup")])
    assert (done.exit_code, file.name in done.stderr + str(done.exception)) == (1, True)
    assert (tmp_path / "backup/curaloop.db").exists()


def test_model_that_is_pruned_during_a_backup_is_no_loss(store, work, tmp_path):
    def prune(stage, *_):
        if "models" in stage:
            with store.write() as session:
                registry.change(session, "v1-a", pruned_at=now())
            store.files.remove("models/v1-a")

    assert back_up(store, tmp_path / "backup", progress=prune).missing == ()


@pytest.mark.parametrize("pattern", ["vocabularies/*", "models/*/branch-1.safetensors"])
def test_truncated_file_is_named_and_left_out_of_a_backup_and_a_restore(empty, tmp_path, pattern):
    home = shutil.copytree(RELEASES / "0.2.0", tmp_path / "released")
    file = min((home / "files").glob(pattern))
    file.write_bytes(file.read_bytes()[:-100])
    key = "/".join(file.relative_to(home / "files").parts[:2])
    assert restore(empty, home).missing == (key,)
    with Store(Settings(home=home)) as store:
        assert back_up(store, tmp_path / "backup").missing == (key,)
    assert not any(path.exists() for path in (tmp_path / "backup/files" / key, empty.files.local(key)))


def test_nothing_is_ever_overwritten(store, work, tmp_path):
    back_up(store, tmp_path / "backup")
    with pytest.raises(UserError, match="exists already"):
        back_up(store, tmp_path / "backup")
    with pytest.raises(UserError, match="never overwrites"):
        restore(store, tmp_path / "backup")


def test_empty_installation_gives_no_backup(empty, tmp_path):
    with pytest.raises(UserError, match="nothing to back up"):
        back_up(empty, tmp_path / "backups/today")
    assert list((tmp_path / "backups").iterdir()) == []


@pytest.mark.parametrize("kept", [0, 50, 20_000, -8192])
def test_backup_that_was_cut_short_restores_nothing(store, work, empty, tmp_path, kept):
    back_up(store, tmp_path / "backup")
    database = tmp_path / "backup/curaloop.db"
    database.write_bytes(database.read_bytes()[:kept])
    with pytest.raises(UserError, match="is damaged"):
        restore(empty, tmp_path / "backup")
    assert not any(rows(empty).values())
