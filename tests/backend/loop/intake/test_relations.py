"""What a curator's lines mean: the pairs that they stand for, the types that they cover, and those that were lost."""

import json

import pytest
from sqlalchemy import update

from backend.loop import projects
from backend.store.tables.corrections import RevisionRow
from backend.store.tables.projects import ProjectRow
from backend.studio.sync.pulling import pull_export
from backend.upgrade.rereading import read_stored_work_again
from corpora.relations import concept_relations
from tests.backend.lines import (
    ASPIRIN,
    ASTHMA,
    FEVER,
    GOUT,
    HEPARIN,
    TEXT,
    LinedTask,
    config_relating,
    pairs,
    suggest_always,
)
from tests.backend.requests import CONCEPTS, config_with

INDUCED = ("CID", ASPIRIN, ASTHMA)


@pytest.fixture
def task(project, monkeypatch):
    project.config = config_relating("CID", "treats")
    suggest_always(monkeypatch, INDUCED, ("CID", HEPARIN, GOUT))
    return LinedTask(project)


def test_accepting_removing_retyping_and_adding_are_told_apart(task):
    task.retype("Heparin", "gout", "treats")
    task.draw("Aspirin", "gout", "treats")
    assert pairs(task.save()) == {INDUCED, ("treats", HEPARIN, GOUT), ("treats", ASPIRIN, GOUT)}
    assert task.kinds() == ["accepted", "added", "retyped"]
    task.erase("Aspirin", "asthma")
    task.save()
    assert (task.kinds(), task.lost()) == (["added", "removed", "retyped"], [])


def derived(document):
    return [relation.attributes.get("derived") for relation in document.relations]


def test_line_survives_a_mended_boundary_as_derived_until_it_is_drawn_and_erased(task):
    task.remove("gout")
    task.mark("for gout", "Disease", GOUT)
    for _ in range(2):
        document = task.save()
        assert (pairs(document), derived(document)) == ({INDUCED, ("CID", HEPARIN, GOUT)}, [None, "boundary"])
        assert (task.kinds(), task.lost()) == (["accepted", "accepted"], [])
    task.draw("Heparin", "for gout", "CID")
    task.save()
    assert (task.kinds(), task.lost()) == (["accepted", "accepted"], [])
    task.erase("Heparin", "for gout")
    task.save()
    assert (task.kinds(), task.lost()) == (["accepted", "removed"], [])


@pytest.mark.parametrize("saved_before", [False, True])
def test_mended_boundary_is_found_in_an_edited_text(project, task, saved_before):
    if saved_before:
        task.save()
    task.text = project.data[task.id]["text"] = f"A long note at the start. {TEXT}"
    task.remove("gout")
    task.mark("for gout", "Disease", FEVER)
    assert pairs(task.save()) == {INDUCED, ("CID", HEPARIN, FEVER)}


def test_line_that_the_curator_drew_again_or_erased_before_is_not_put_back(task):
    task.erase("Aspirin", "asthma")
    task.save()
    for old, new, concept in [("gout", "for gout", GOUT), ("Aspirin", "Aspirin caused", ASPIRIN)]:
        task.remove(old)
        task.mark(new, "Disease" if old == "gout" else "Chemical", concept)
    task.draw("Heparin", "for gout", "treats")
    assert pairs(task.save()) == {("treats", HEPARIN, GOUT)}


@pytest.mark.parametrize("then", ["remove", "erase"])
def test_line_of_a_suggestion_goes_to_the_longer_mention_marked_over_it(task, then):
    task.result = [item | {"origin": "prediction"} for item in task.result]
    task.mark("for gout", "Disease", FEVER)
    assert pairs(task.save()) == {INDUCED, ("CID", HEPARIN, FEVER)}
    task.remove("gout") if then == "remove" else task.erase("Heparin", "gout")
    assert (("CID", HEPARIN, FEVER) in pairs(task.save())) == (then == "remove")
    assert task.lost() == []


def test_line_whose_concept_went_with_its_mention_is_removed(task):
    task.remove("gout")
    task.save()
    assert (task.kinds(), task.lost()) == (["accepted", "removed"], [])


def test_line_that_was_erased_is_not_lost_when_its_mention_goes_later_but_a_drawn_one_is(task):
    task.erase("Aspirin", "asthma")
    task.draw("Heparin", "asthma", "treats")
    task.save()
    task.remove("asthma")
    task.save()
    assert task.lost() == [("treats", HEPARIN, ASTHMA)]


def test_line_follows_the_concept_of_its_mention(task):
    task.link("gout", FEVER)
    assert pairs(task.save()) == {INDUCED, ("CID", HEPARIN, FEVER)}
    assert task.kinds() == ["accepted", "accepted"]


def test_on_several_ids_a_suggested_line_keeps_its_pair_and_a_drawn_one_has_every_pair(task):
    task.link("gout", GOUT, FEVER)
    task.retype("Heparin", "gout", "treats")
    task.draw("Aspirin", "gout", "CID")
    expected = {INDUCED, ("treats", HEPARIN, GOUT), ("CID", ASPIRIN, GOUT), ("CID", ASPIRIN, FEVER)}
    for _ in range(2):
        document = task.save()
        assert pairs(document) == expected
        assert len(concept_relations(document).ambiguous) == 1
    assert task.kinds().count("added") == 2


@pytest.mark.parametrize("saved_before", [False, True])
def test_lines_keep_their_meaning_through_an_edit_of_the_text(project, task, saved_before):
    task.link("gout", GOUT, FEVER)
    task.remove("asthma")
    if saved_before:
        task.save()
    project.data[task.id] = {"text": f"A note. {TEXT}"}
    document = task.save()
    assert document.text.startswith("A note.")
    assert (pairs(document), task.lost()) == ({("CID", HEPARIN, GOUT)}, [INDUCED])


def test_line_on_a_mention_with_no_id_is_kept_and_counted(task):
    task.link("gout")
    document = task.save()
    assert len(document.relations) == 2
    assert len(concept_relations(document).without_id) == 1
    assert task.kinds() == ["accepted", "accepted"]


def test_with_one_type_a_new_line_needs_none_and_may_start_at_the_disease(project, monkeypatch):
    project.config = config_relating("CID", labels=("Illness", "Drug"))
    project.setup('{"map": ["Illness=Disease", "Drug=Chemical"]}')
    suggest_always(monkeypatch, INDUCED)
    task = LinedTask(project)
    task.retype("Aspirin", "asthma")
    task.draw("gout", "Heparin")
    task.draw("gout", "asthma")
    assert pairs(task.save()) == {
        ("CID", HEPARIN, GOUT),
        ("related", ASTHMA, GOUT),
        ("related", ASPIRIN, ASTHMA),
    }


def test_work_from_before_the_config_had_relations_says_nothing_until_a_line_is_drawn(project, monkeypatch):
    suggest_always(monkeypatch)
    project.config = config_with("Disease", "Chemical", extra=CONCEPTS)
    old = LinedTask(project)
    assert old.save().relation_types is None
    project.config = config_relating("CID", "treats")
    project.send(project.event("PROJECT_UPDATED"))
    new = LinedTask(project, f"{TEXT} Again.")
    assert [new.save().relation_types for _ in range(2)] == [("CID", "treats")] * 2
    old.remove("gout")
    assert (old.save().relation_types, old.edits()) == (None, [])
    old.draw("Aspirin", "asthma", "CID")
    assert old.save().relation_types == ("CID", "treats")
    old.erase("Aspirin", "asthma")
    assert old.save().relation_types == ("CID", "treats")


def test_type_that_is_added_later_is_not_annotated_by_saving_again(project, task):
    task.save()
    project.config = config_relating("CID", "treats", "prevents")
    assert task.save().relation_types == ("CID", "treats")


def test_imported_annotation_with_no_line_says_nothing(project, monkeypatch):
    project.config = config_relating("CID")
    suggest_always(monkeypatch)
    assert LinedTask(project).save(lead_time=None).relation_types is None


def test_relations_follow_a_renamed_label_and_type_and_back(project, task):
    task.remove("asthma")
    task.save()
    project.config = config_relating("induces", "treats", labels=("Illness", "Chemical"))
    project.send(project.event("PROJECT_UPDATED"))
    projects.configure(project.store, project.stored, {"rename": ["Disease=Illness", "CID=induces"]})
    document = task.gold.document
    assert (pairs(document), document.relation_types) == ({("induces", HEPARIN, GOUT)}, ("induces", "treats"))
    assert (task.lost(), task.kinds()) == ([("induces", ASPIRIN, ASTHMA)], ["accepted", "lost"])
    assert ("Heparin", "gout", "induces") in LinedTask(project, f"{TEXT} Again.").shown()
    projects.configure(project.store, project.stored, {"rename": ["CID=CID"]})
    assert pairs(task.gold.document) == {("CID", HEPARIN, GOUT)}


def test_sync_reads_lines_as_a_webhook_does_and_old_work_without_any_says_nothing(project, task, tmp_path):
    task.link("gout", GOUT, FEVER)
    task.remove("asthma")
    plain = project.add("No line here.")
    listed = [
        {"id": id, "data": project.data[id], "annotations": [project.submission(id, result)["annotation"]]}
        for id, result in ((task.id, task.result), (plain, []))
    ]
    (tmp_path / "export.json").write_text(json.dumps(listed))
    pull_export(project.store, project.stored, tmp_path / "export.json")
    lined, unlined = project.exported()
    assert (pairs(lined), task.lost()) == ({("CID", HEPARIN, GOUT)}, [INDUCED])
    assert (lined.relation_types, unlined.relation_types) == (("CID", "treats"), None)


@pytest.mark.postgresql
def test_lines_that_the_first_release_stored_are_read_again_with_their_types(project, store, task):
    task.save()
    with store.write() as session:
        session.execute(update(RevisionRow).values(concepts_editable=None, marks={}))
        session.execute(update(ProjectRow).values(relation_types=None))
    list(read_stored_work_again(store))
    document = task.gold.document
    assert (pairs(document), document.relation_types) == (
        {INDUCED, ("CID", HEPARIN, GOUT)},
        ("CID", "treats"),
    )
