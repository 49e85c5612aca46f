from datetime import UTC, datetime, timedelta

from backend.studio.sync.pulling import AnnotationName


def test_whole_export_brings_the_edit_and_the_deletion_that_were_missed(studio, tmp_path):
    edited, deleted = studio.annotate("gout or acne", "gout"), studio.annotate("mumps", "mumps")
    studio.reachable = False
    studio.edit(edited, "acne")
    studio.delete(deleted)
    file = studio.export(tmp_path / "export.json")
    assert studio.sync(file).deleted == 0
    assert studio.exported() == {"gout or acne": ["acne"], "mumps": ["mumps"]}
    assert studio.sync(file, whole=True).taken_for_deleted == (AnnotationName(task=2, annotation=deleted),)
    assert studio.exported() == {"gout or acne": ["acne"]}


def test_whole_export_spares_work_that_is_newer_than_it(studio, tmp_path):
    edited = studio.annotate("gout or acne", "gout")
    file = studio.export(tmp_path / "export.json")
    later = studio.annotate("mumps", "mumps")
    studio.edit(edited, "acne")
    pulled = studio.sync(file, whole=True)
    assert (pulled.deleted, pulled.spared) == (0, (AnnotationName(2, later),))
    assert (studio.exported(), studio.warnings()) == ({"gout or acne": ["acne"], "mumps": ["mumps"]}, "")


def test_time_in_the_name_of_an_export_dates_it_when_its_newest_task_was_deleted(
    studio, tmp_path, monkeypatch
):
    studio.annotate("gout", "gout")
    studio.annotate("mumps", "mumps")
    studio.reachable = False
    studio.delete_task(2)
    assert studio.sync(studio.export(tmp_path / "renamed.json"), whole=True).deleted == 0
    later = datetime.now(UTC) + timedelta(minutes=2)
    monkeypatch.setattr("backend.studio.sync.export_files.now", lambda: later)
    named = studio.export(tmp_path / f"project-1-at-{later:%Y-%m-%d-%H-%M}-0a1b2c3d.json")
    assert studio.sync(named, whole=True).deleted == 1


def test_later_sync_brings_back_what_a_partial_file_took_for_deleted(studio, project, tmp_path):
    first = studio.annotate("Zetafog", "Zetafog")
    studio.annotate("mumps", "mumps")
    full, backup = studio.export(tmp_path / "full.json"), studio.back_up()
    del studio.held["tasks"][1]
    partial = studio.export(tmp_path / "partial.json")
    studio.restore(backup)
    for again in (lambda: studio.sync(full), studio.sync):
        assert studio.sync(partial, whole=True).deleted == 1
        assert project.suggested("Zetafog") == []
        assert again().returned == (AnnotationName(1, first),)
        assert studio.exported().keys() == {"Zetafog", "mumps"}
        assert project.suggested("Zetafog") == [("Zetafog", "Disease")]


def test_older_export_does_not_undo_a_deletion(studio, tmp_path):
    told, missed = studio.annotate("gout", "gout"), studio.annotate("mumps", "mumps")
    kept = studio.annotate("acne")
    old = studio.export(tmp_path / "old.json")
    studio.delete(told)
    studio.reachable = False
    studio.delete(missed)
    studio.edit(kept, "acne")
    studio.sync(studio.export(tmp_path / "new.json"), whole=True)
    studio.sync(old, whole=True)
    assert studio.exported() == {"acne": ["acne"]}


def test_sync_takes_missing_annotations_and_tasks_for_deleted(studio):
    gone, _, _ = (studio.annotate(text, text) for text in ("gout", "mumps", "acne"))
    studio.reachable = False
    studio.delete(gone)
    studio.delete_task(2)
    assert studio.sync().deleted == 2
    assert (studio.exported(), studio.warnings()) == ({"acne": ["acne"]}, "")


def test_sync_learns_the_names_of_the_projects_own_curators(studio, project):
    studio.annotate("gout", "gout")
    studio.sync()
    assert project.stored.curator_names == {"1": "First Curator"}
