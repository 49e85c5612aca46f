"""A decision that release 0.1.0 stored stands after its revisions have been read again."""

import json
import shutil
import sqlite3
from contextlib import closing

from backend.loop.gold.resolving import resolve
from backend.settings import Settings
from backend.store import Store
from backend.upgrade.rereading import read_stored_work_again
from tests.backend.curators import written
from tests.backend.requests import region
from tests.fixtures.make_release import RELEASES, project_in

TEXT = "Gout or not."


def keep_a_span_with_a_space(database):
    """Make the release's settled task one in which the lead also kept a curator's "or ", as that release read it."""
    drawn = region(TEXT, "or ", "Disease")
    span = {"start": 5, "end": 8, "label": "Disease", "id": drawn["id"]}
    with closing(sqlite3.connect(database)) as connection, connection:
        task, settles, marks = connection.execute(
            "SELECT task_id, settles, marks FROM adjudications"
        ).fetchone()
        revision, kept = json.loads(settles)[-1], {"spans": [*json.loads(marks)["spans"], span]}
        connection.execute("UPDATE adjudications SET marks = ?", [json.dumps(kept)])
        connection.execute(
            "UPDATE revisions SET marks = ?, original = ? WHERE id = ?",
            [json.dumps({"spans": [span], "labels": ["Disease", "Gene"]}), json.dumps([drawn]), revision],
        )
    return task


def test_decision_has_the_mended_span_and_outlives_a_save_with_no_change(tmp_path):
    home = shutil.copytree(RELEASES / "0.1.0", tmp_path / "home")
    task = keep_a_span_with_a_space(home / "curaloop.db")
    with Store(Settings(home=home)) as store:
        project = project_in(store)

        def resolved():
            [found] = resolve(store, project.stored, task_id=task)
            return found

        assert written(resolved().document) == ["Gout", "or "]
        list(read_stored_work_again(store))
        assert (written(resolved().document), resolved().open) == (["Gout", "or"], False)

        project.data[task] = {"text": TEXT}
        again = {"id": resolved().opinions[-1].annotation_id, "updated_at": "2025-01-01T00:00:00Z"}
        result = [region(TEXT, "or ", "Disease")]
        project.submit(task, result, action="ANNOTATION_UPDATED", completed_by=2, **again)
        assert (written(resolved().document), resolved().open) == (["Gout", "or"], False)
