from dataclasses import replace

import pytest

from backend.loop.intake import recording
from backend.loop.projects import configure
from backend.store import revisions, taught_terms
from tests.backend.label_studio import FakeStudio
from tests.backend.requests import FakeProject, config_with


def synced(client, store, id):
    project = FakeProject(client, store, id=id, config=config_with("Disease", "Illness"))
    project.setup()
    configure(store, project.stored, {"rename": "Disease=Illness"})
    studio = FakeStudio(project)
    studio.reachable = False
    for number in range(12):
        task = studio.add(f"Case {number} had wobbles and zyxitis.")
        studio.submit(task, "wobbles", *["zyxitis"] * (number % 2))
        studio.submit(task, "zyxitis", by=2)
    studio.held["tasks"][3]["annotations"][0]["was_cancelled"] = True
    assert studio.sync().stored == 24
    with store.read() as session:
        learned = taught_terms.changed_since(session, project.stored.id, 0)
        counts = revisions.counts(session, project.stored.id)
        changes = revisions.changes_since(session, project.stored.id, 0).count
    memory = {(t.key, t.label): (t.evidence.support, t.evidence.added, t.evidence.against) for t in learned}
    spans = [[replace(span, provenance={}) for span in document.spans] for document in project.exported()]
    return memory, counts, changes, spans


@pytest.mark.postgresql
def test_new_annotations_stored_together_come_to_the_same_as_one_by_one(client, store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(recording, "_record")
        together = synced(client, store, 1)
    monkeypatch.setattr(recording, "_are_first", lambda *_: False)
    assert together == synced(client, store, 2)
    assert (set(together[0]), together[2]) == ({("wobbles", "Illness"), ("zyxitis", "Illness")}, 23)
