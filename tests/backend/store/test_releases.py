"""What earlier releases stored still opens, and means the same."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from backend import upgrade
from backend.domain.learning.runs import TrainingOptions
from backend.jobs.training import train_project
from backend.loop.projects import configure_by_hand
from backend.loop.vocabularies import project_vocabularies
from backend.settings import Settings
from backend.store import Store
from backend.store.disk.backup import restore
from corpora.errors import UserError
from model.card import CARD_FILE, FORMAT, Card
from tests.fixtures.make_release import RELEASES, project_in, reading, reading_related
from tests.fixtures.mended_project import reading_mended


@pytest.fixture(params=sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


def assert_means_the_same(store, release):
    """A release recorded only the things that it had."""
    upgrade.finish(store)
    expected, found = json.loads((release / "expected.json").read_bytes()), reading(store)
    assert {key: found[key] for key in expected} == expected
    if (related := release / "related.json").exists():
        assert reading_related(store, release) == json.loads(related.read_bytes())
    if (mended := release / "mended.json").exists():
        assert reading_mended(store) == json.loads(mended.read_bytes())


def test_home_opens_in_place_and_its_model_can_be_trained_on(release, tmp_path):
    with Store(Settings(home=shutil.copytree(release, tmp_path / "home"))) as store:
        assert_means_the_same(store, release)
        update = TrainingOptions("update", overrides={"update_epochs": "1"})
        assert train_project(store, project_in(store).stored, update).version


def test_backup_restores(release, tmp_path, database_url):
    with Store(Settings(home=tmp_path, database_url=database_url)) as store:
        restore(store, release)
        assert_means_the_same(store, release)


@pytest.mark.parametrize("earlier", ["0.1.0", "0.2.0"])
def test_project_has_todays_defaults_whichever_release_made_it(earlier, tmp_path):
    home = shutil.copytree(RELEASES / earlier, tmp_path / "home")
    with closing(sqlite3.connect(home / "curaloop.db")) as database, database:
        database.execute("UPDATE projects SET settings = json_set(settings, '$.relations', NULL)")
    with Store(Settings(home=home)) as store:
        project = project_in(store).stored
        assert (project.settings.strategy, project.settings.relations) == ("entropy", True)
        assert project_vocabularies(store, project).of("Gene").status("not sure") == "malformed"


@pytest.mark.parametrize("order", ["diverse", "concepts"])
def test_order_that_is_gone_becomes_entropy_though_label_studio_repeats_it(order, tmp_path):
    home = shutil.copytree(RELEASES / "0.2.0", tmp_path / "home")
    with closing(sqlite3.connect(home / "curaloop.db")) as database, database:
        both = "settings = json_set(settings, '$.strategy', :order), hand_settings = json_object('strategy', :order)"
        database.execute(f"UPDATE projects SET {both}", {"order": order})
    with Store(Settings(home=home)) as store:
        project = configure_by_hand(store, project_in(store).stored, {"strategy": order})
        assert project.settings.strategy == "entropy"


def test_model_folder_of_a_later_release_is_refused(release, tmp_path):
    card = json.loads(next(release.rglob(CARD_FILE)).read_bytes())
    (tmp_path / CARD_FILE).write_text(json.dumps(card | {"format": FORMAT + 1}))
    with pytest.raises(UserError, match="newer Curaloop"):
        Card.read(tmp_path)
