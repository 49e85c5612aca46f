"""Label Studio is restored from an older backup, and gives out its ids again."""

import pytest

from backend.studio.sync.restores import drop_lost
from tests.backend.requests import config_with


@pytest.fixture
def backup(studio):
    """Three tasks, of which the first is annotated."""
    for text in ("gout or acne", "mumps or pox", "flu"):
        studio.add(text)
    studio.submit(1, "gout")
    return studio.back_up()


def test_new_work_counts_under_an_id_that_had_been_deleted(studio, backup):
    studio.delete(studio.submit(2, "mumps"))
    for task, words in ((2, "pox"), (3, "flu")):
        studio.restore(backup)
        studio.submit(task, words)
        assert [words] in studio.exported().values()
        assert ["mumps"] not in studio.exported().values()


@pytest.mark.parametrize("heard", [True, False], ids=["webhook", "sync"])
def test_lost_work_stays_and_is_named_when_its_id_goes_to_another_task(studio, project, backup, heard):
    studio.submit(2, "mumps")
    studio.annotate("Zetafog", "Zetafog")
    studio.restore(backup)
    studio.reachable = heard
    studio.submit(3, "flu")
    for _ in range(2):
        if not heard:
            studio.sync()
        assert list(studio.exported().values()) == [["gout"], ["mumps"], ["flu"], ["Zetafog"]]
        assert "has lost 2 annotations, of tasks 2, 4." in studio.warnings()
        heard = False
    assert project.suggested("Zetafog") == [("Zetafog", "Disease")]


def test_sync_tells_a_restore_from_a_deletion_before_any_id_is_reused(studio, backup):
    studio.submit(2, "mumps")
    studio.annotate("scurvy", "scurvy")
    studio.restore(backup)
    assert studio.sync().deleted == 0
    assert list(studio.exported().values()) == [["gout"], ["mumps"], ["scurvy"]]
    assert "of tasks 2, 4." in studio.warnings()


def test_work_that_a_sync_took_for_deleted_is_back_once_the_restore_shows(studio, backup):
    studio.annotate("scurvy", "scurvy")
    studio.restore(backup)
    assert studio.sync().deleted == 1
    studio.submit(2, "pox")
    assert list(studio.exported().values()) == [["gout"], ["pox"], ["scurvy"]]


@pytest.mark.parametrize("synced", [False, True])
def test_two_texts_that_had_one_task_id_are_both_exported(studio, project, backup, synced):
    studio.annotate("scurvy", "scurvy")
    lost = studio.last_event
    studio.restore(backup)
    task = studio.add("rickets")
    if synced:
        studio.sync()
    studio.submit(task, "rickets")
    project.send(lost)
    studio.sync()
    assert list(studio.exported().values()) == [["gout"], ["rickets"], ["scurvy"]]
    assert [document.id for document in project.exported()] == ["1", "4", "1000000000004"]
    assert "task 1000000000004 (once 4)" in studio.warnings()


def test_new_work_counts_on_a_task_that_had_been_deleted(studio, backup):
    studio.submit(2, "mumps")
    studio.delete_task(2)
    studio.restore(backup)
    studio.submit(2, "pox")
    assert (list(studio.exported().values()), studio.warnings()) == ([["gout"], ["pox"]], "")


def test_lost_annotation_gives_way_to_its_own_curator_only(studio, backup):
    studio.submit(2, "mumps")
    studio.restore(backup)
    studio.submit(2, "pox", by=2)
    assert studio.exported(rule="first")["mumps or pox"] == ["mumps"]
    studio.submit(2, "mumps or pox")
    assert studio.exported(rule="agreed")["mumps or pox"] == []
    assert studio.warnings() == ""


def test_edit_that_the_restore_undid_stands_until_the_next_one(studio, backup):
    studio.edit(1, "acne")
    studio.restore(backup)
    for _ in range(2):
        studio.sync()
        assert studio.exported() == {"gout or acne": ["acne"]}
        assert "the last edits to task 1." in studio.warnings()
    studio.edit(1, "gout", "acne")
    assert (studio.exported(), studio.warnings()) == ({"gout or acne": ["gout", "acne"]}, "")


def test_deletion_that_the_restore_undid_is_undone_here_too(studio, backup):
    studio.delete_task(1)
    studio.restore(backup)
    assert len(studio.sync().returned) == 1
    assert studio.exported() == {"gout or acne": ["gout"]}


def test_nothing_is_lost_once_the_newer_backup_is_restored_after_all(studio, backup):
    studio.submit(2, "mumps")
    studio.edit(1, "acne")
    newer = studio.back_up()
    for state in (backup, newer):
        studio.restore(state)
        studio.sync()
    assert (list(studio.exported().values()), studio.warnings()) == ([["acne"], ["mumps"]], "")


def test_export_from_before_the_restore_adds_lost_work_and_displaces_none(studio, backup, tmp_path):
    studio.reachable = False
    studio.annotate("scurvy", "scurvy")
    old = studio.export(tmp_path / "old.json")
    studio.restore(backup)
    studio.reachable = True
    studio.annotate("rickets", "rickets")
    assert [studio.sync(old, whole=True).stored for _ in range(2)] == [1, 0]
    assert list(studio.exported().values()) == [["gout"], ["rickets"], ["scurvy"]]
    assert "has lost 1 annotation, of task 1000000000004" in studio.warnings()


def test_lost_work_can_be_dropped(studio, project, backup):
    studio.submit(2, "mumps")
    studio.restore(backup)
    studio.sync()
    assert drop_lost(project.store, project.stored) == 1
    studio.submit(3, "flu")
    assert (list(studio.exported().values()), studio.warnings()) == ([["gout"], ["flu"]], "")
    assert ["mumps"] in studio.exported(include=["deleted"]).values()


def test_config_goes_back_with_the_restore(studio, project, backup):
    newer = {"label_config": config_with("Disease", "Gene"), "updated_at": "2030-01-01T00:00:00Z"}
    project.send(project.event("PROJECT_UPDATED", project=newer))
    studio.sync()
    assert project.stored.label_names == ("Disease", "Chemical")
