"""Rows that only release 0.1.0 wrote are read like any others after the migrations."""

import json
import shutil
import sqlite3
from contextlib import closing

from backend import upgrade
from backend.library.corpora import read_corpus
from backend.settings import Settings
from backend.store import Store, tasks
from backend.store.training import registry
from tests.fixtures.make_release import RELEASES


def test_its_rows_have_todays_shapes_and_its_stray_copies_are_gone(tmp_path):
    home = shutil.copytree(RELEASES / "0.1.0", tmp_path / "home")
    (home / ".restore-killed").mkdir()
    cached = json.dumps(
        {"version": "starter", "spans": [], "uncertainty": 0.5, "entropy": 0.25, "repeats": 0}
    )
    with closing(sqlite3.connect(home / "curaloop.db")) as database, database:
        database.execute("UPDATE tasks SET reading = ?", [cached])
        database.execute("UPDATE corpora SET name = 'bc5cdr', public = 1")
        database.execute(
            "INSERT INTO decisions (action, version, previous, reason, figures, made_at) "
            "VALUES ('pinned', 'starter', 'v9-a', 'Rolled back by hand.', '{}', '2026-12-26 02:00:00')"
        )
    with Store(Settings(home=home)) as store:
        assert upgrade.is_needed(store)
        upgrade.finish(store)
        assert {document.relation_types for document in read_corpus(store, "bc5cdr")} == {("CID",)}
        with store.read() as session:
            assert registry.actions(session, None) == [("rolled back", "starter")]
            prediction = tasks.find(session, 1, [1])[1].prediction
        assert (prediction.key, prediction.entropy) == ("", 0.25)
    with Store(Settings(home=home)) as store:
        assert not upgrade.is_needed(store)
    assert not (home / ".restore-killed").exists()
