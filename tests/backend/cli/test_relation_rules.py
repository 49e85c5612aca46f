"""A type's direction and labels, as the lead sets them, hold on both screens and for work that is already stored."""

import pytest

from backend.loop.projects import configure
from backend.reports.status import project_status
from corpora.errors import UserError
from tests.backend.curation.indexed import assert_index_is_the_export
from tests.backend.label_studio import FakeStudio
from tests.backend.lines import (
    ASPIRIN,
    ASTHMA,
    GOUT,
    HEPARIN,
    TEXT,
    LinedTask,
    config_relating,
    pairs,
    suggest_always,
)
from tests.backend.page import Tab
from tests.backend.related_task import RelatedTask

TREATS = {"relation": "treats=Chemical:Disease"}


def set_(project, settings):
    project.setup()
    configure(project.store, project.stored, settings)


def drawn_from_opposite_ends(project):
    task = RelatedTask(project, "with", "treats")
    task.save(1, "asthma with gout")
    task.save(2, "gout with asthma")
    return task


def test_undirected_type_drawn_from_opposite_ends_is_one_relation_once_it_is_set(project, run):
    task = drawn_from_opposite_ends(project)
    assert len(task.open()) == 2
    run("project", "set", 1, "--undirected", "With")
    assert (task.open(), task.gold(), task.gold(rule="agreed")) == ([], *[["asthma with gout"]] * 2)
    assert_index_is_the_export(project.store, project.stored)
    done = run("export", "--project", 1, "--to", "pubtator")
    assert [line.split("\t")[1] for line in done.stdout.splitlines()[-3:] if "\twith\t" in line] == ["with"]
    assert "attributes" not in done.stderr
    assert "100.0 with the types" in " ".join(run("datasheet", "--project", 1).stdout.split())
    run("project", "set", 1, "--undirected", "none")
    assert (len(task.open()), task.gold()) == (2, ["gout with asthma"])
    assert_index_is_the_export(project.store, project.stored)


@pytest.mark.parametrize("curator", [1, 2])
def test_decision_for_either_direction_stands_when_the_type_loses_its_direction(project, curator):
    task = drawn_from_opposite_ends(project)
    task.choose(curator)
    set_(project, {"undirected": "with"})
    assert (task.open(), task.gold(), len(project.exported()[0].relations)) == ([], ["asthma with gout"], 1)


@pytest.mark.parametrize(("curator", "kept"), [(1, ["gout treats aspirin"]), (2, [])])
@pytest.mark.parametrize("setting", [{"undirected": "treats"}, TREATS])
def test_decision_stands_when_a_rule_is_taken_back(project, setting, curator, kept):
    task = RelatedTask(project, "with", "treats")
    set_(project, setting)
    task.save(1, "gout treats Aspirin")
    task.save(2)
    task.choose(curator)
    set_(project, dict.fromkeys(setting, "none"))
    assert (task.open(), task.gold()) == ([], kept)


@pytest.mark.parametrize("is_set_first", [True, False])
def test_line_is_turned_round_or_loses_a_type_that_does_not_fit_and_nothing_is_lost(project, is_set_first):
    task = RelatedTask(project, "with", "treats")
    set_(project, TREATS if is_set_first else {})
    task.save(1, "asthma treats Aspirin", "gout treats asthma")
    set_(project, TREATS)
    assert task.gold() == ["aspirin treats asthma", "asthma related gout"]
    [document] = project.exported()
    labels = {span.id: span.label for span in document.spans}
    assert [labels[id] for id in document.relations[0].arguments] == ["Chemical", "Disease"]
    assert_index_is_the_export(project.store, project.stored)
    set_(project, {"relation": ["Treats=chemical:disease", "Treats=Disease:Disease"]})
    assert task.gold() == ["aspirin treats asthma", "gout treats asthma"]
    set_(project, {"relation": "treats=none"})
    assert task.gold() == ["asthma treats aspirin", "gout treats asthma"]


def test_page_turns_a_pair_round_and_refuses_one_that_does_not_fit(project, suggester):
    project.config = config_relating("with", "treats")
    studio = FakeStudio(project)
    set_(project, TREATS | {"undirected": "with"})
    tab = Tab(suggester, studio, studio.add(TEXT))
    with pytest.raises(
        UserError, match=r"treats does not join Chemical and Chemical. Give “Aspirin” and “Heparin”"
    ):
        tab.submit(relations=[{"type": "treats", "first": ASPIRIN, "second": HEPARIN}])
    given = [("treats", GOUT, HEPARIN), ("with", GOUT, ASTHMA), ("with", ASTHMA, GOUT)]
    tab.submit(relations=[{"type": type, "first": first, "second": second} for type, first, second in given])
    assert pairs(project.exported()[0]) == {("treats", HEPARIN, GOUT), ("with", ASTHMA, GOUT)}
    [saved] = studio.held["tasks"][tab.id]["annotations"]
    lines = [(item["labels"], item["direction"]) for item in saved["result"] if item["type"] == "relation"]
    assert lines == [(["treats"], "right"), (["with"], "bi")]
    assert Tab(suggester, studio, tab.id).relations[0] == {"type": "treats", "first": HEPARIN, "second": GOUT}


def test_suggestions_keep_to_the_rules_and_count_as_accepted(project, monkeypatch):
    project.config = config_relating("with", "treats")
    suggest_always(
        monkeypatch, ("treats", GOUT, HEPARIN), ("treats", ASPIRIN, HEPARIN), ("with", GOUT, ASTHMA)
    )
    assert len(LinedTask(project).shown()) == 3
    set_(project, TREATS | {"undirected": "with"})
    task = LinedTask(project)
    assert sorted(task.shown()) == [("Heparin", "gout", "treats"), ("asthma", "gout", "with")]
    assert sorted(item["direction"] for item in task.result if item["type"] == "relation") == ["bi", "right"]
    [line] = (item for item in task.result if item.get("direction") == "bi")
    line |= {"from_id": line["to_id"], "to_id": line["from_id"], "direction": "right"}
    task.save()
    assert task.kinds() == ["accepted", "accepted"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"relation": "treats=Chemical"}, "expected TYPE=LABEL:LABEL"),
        ({"relation": "treats=Chemical:Desease"}, "cannot join 'Chemical:Desease'.*Disease, Chemical"),
        ({"relation": "cures=Chemical:Disease"}, "no relation 'cures'. It has: with, treats"),
        ({"undirected": "whith"}, "no relation 'whith'"),
    ],
)
def test_rule_that_names_what_the_config_lacks_is_refused(project, settings, message):
    project.config = config_relating("with", "treats")
    with pytest.raises(UserError, match=message):
        set_(project, settings)


def test_rule_lapses_with_a_warning_when_its_label_leaves_the_config_until_that_is_renamed(project):
    task = RelatedTask(project, "with", "treats")
    task.save(1, "asthma treats Aspirin")
    set_(project, TREATS)
    project.config = project.config.replace('"Chemical"', '"Drug"')
    project.setup()
    assert task.gold() == ["asthma treats aspirin"]
    assert_index_is_the_export(project.store, project.stored)
    assert "treats cannot join" in " ".join(project_status(project.store, project.stored).warnings)
    set_(project, {"rename": "Chemical=Drug"})
    assert task.gold() == ["aspirin treats asthma"]
