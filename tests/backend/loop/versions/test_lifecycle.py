import shutil
import sqlite3
from contextlib import closing

import pytest

from backend.domain.learning.versions import Decision
from backend.loop import projects
from backend.loop.training.due import outlook
from backend.loop.versions import lifecycle
from backend.loop.versions.lineage import lineage
from backend.loop.versions.models import Models, full_version, model_folder
from backend.loop.versions.pruning import prune
from backend.reports.models.versions import list_versions
from backend.settings import Settings
from backend.store import Store
from backend.store.training import registry
from corpora.errors import UserError
from model.card import starter_version
from tests.backend.trainings import skip_learning
from tests.fixtures.make_release import RELEASES, project_in

OWN = "v1-6e6010"


def first_release(tmp_path, *statements):
    """The home that release 0.1.0 left, after these changes to it."""
    home = shutil.copytree(RELEASES / "0.1.0", tmp_path / "home")
    with closing(sqlite3.connect(home / "curaloop.db")) as database, database:
        for statement in statements:
            database.execute(statement)
    return Store(Settings(home=home))


def actions(store, project=None):
    return {v.version: [d.action for d in v.decisions] for v in list_versions(store, project)}


ROLLBACK = f"""INSERT INTO decisions (project_id, action, version, previous, reason, figures, made_at)
    VALUES (1, 'rolled back', 'starter', '{OWN}', 'Rolled back by hand.', '{{}}', '2026-12-26 02:00:00')"""


def test_rollback_of_the_first_release_is_shown_on_the_version_that_was_taken_back(tmp_path):
    with first_release(tmp_path, ROLLBACK) as store:
        assert actions(store, projects.find(store, 1)) == {
            starter_version(): ["pinned", "restored"],
            OWN: ["promoted", "promoted", "rolled back"],
        }


def test_project_on_the_old_starter_moves_once_to_the_new_and_gets_new_predictions(tmp_path):
    with first_release(tmp_path, ROLLBACK, "UPDATE projects SET sync_due_at = '2099-01-01'") as store:
        project = project_in(store)
        for _ in range(2):
            [answer] = project.ask([{"id": 100, "data": {"text": "Asthma."}}])
            assert answer["model_version"].startswith(starter_version())
        [*_, move] = list_versions(store, project.stored)[0].decisions
        assert (move.action, move.previous, move.version) == ("upgraded", "starter", starter_version())
        assert actions(store, project.stored)[starter_version()].count("upgraded") == 1
        assert project.stored.sync_due_at.year < 2099
        assert full_version(store, "Starter") == starter_version()


def test_project_with_a_model_of_its_own_keeps_it_and_can_go_back_to_the_new_starter(tmp_path):
    with first_release(tmp_path) as store:
        project = projects.find(store, 1)
        assert Models(store).serve(project).version == OWN
        assert actions(store, project)[starter_version()] == ["pinned"]
        assert lifecycle.roll_back(store, project).version == starter_version()


def test_untested_promotion_of_the_first_release_now_says_so(tmp_path):
    untested = "UPDATE decisions SET figures = json_set(figures, '$.held_out', 0) WHERE id = 2"
    with first_release(tmp_path, untested) as store:
        project = projects.find(store, 1)
        reason = list_versions(store, project)[-1].decisions[0].reason
        assert reason == outlook(store, project).last_run.detail
        assert reason.startswith("Not tested")


def test_last_base_model_is_rolled_back_once(store, starter):
    version = lifecycle.register(store, starter, project=None, parent=None)
    lifecycle.promote(store, None, version)
    lifecycle.roll_back(store, None)
    assert actions(store) == {starter_version(): ["restored"], version: ["promoted", "rolled back"]}
    with pytest.raises(UserError, match="no earlier model"):
        lifecycle.roll_back(store, None)


def test_pruning_spares_what_rollbacks_and_the_learning_curve_need(project, store, starter, monkeypatch):
    skip_learning(monkeypatch, starter)
    project.setup()
    made = []
    for size in (20, 40, 50, 70, 80, 90, 100, 110, 120):
        made.append(lifecycle.register(store, starter, project=project.stored, parent=None))
        with store.write() as session:
            decision = Decision("promoted", made[-1], None, "", {"corrections": size})
            registry.decide(session, project.stored.id, decision)
    folder = model_folder(store, made[0])
    prune(store)
    with store.read() as session:
        assert lineage(session, project.stored.id) == [starter_version(), made[1], *made[3:]]
    assert not folder.exists()
    assert lifecycle.roll_back(store, project.stored).version == made[-2]
