"""`-` in a concept box says that no concept fits. An empty box says nothing."""

import pytest

from backend.domain.provenance import as_submitted
from backend.loop.gold.resolving import resolve
from backend.reports.quality.agreement import agreement
from corpora import read, write
from corpora.concepts import has_no_concept, verdict_of
from tests.backend.curators import SharedTask, written

TEXT = "She had a rash and gout, and then the rash came back."
RASH, GOUT = "MESH:D005076", "MESH:D006073"


@pytest.fixture
def task(project):
    return SharedTask(project, TEXT)


@pytest.mark.parametrize("typed", ["-", " - ", "\u2013", "-1", "None", "none", "0"])
@pytest.mark.parametrize("rule", ["latest", "first", "majority", "agreed"])
def test_lead_can_choose_the_curator_for_whom_no_concept_fits(task, typed, rule):
    task.save(1, f"gout={typed}")
    task.save(2, f"gout={GOUT}")
    assert task.open() == ["gout", "gout"]
    task.choose(1)
    assert (task.gold(rule=rule), task.open()) == (["gout=-"], [])


def test_it_is_a_vote_and_an_empty_box_is_none(task):
    task.save(1, "gout=-", "rash=-")
    task.save(2, "gout=-", "rash")
    task.save(3, f"gout={GOUT}", "rash")
    assert task.gold(rule="majority") == ["rash=-", "gout=-"]
    assert task.gold(rule="agreed") == ["rash=-", "gout"]
    assert task.open() == ["gout", "gout"]
    concepts = agreement(resolve(task.project.store, task.project.stored)).to_json()["concepts"]
    assert (concepts["correct"], concepts["total"], concepts["missing"]) == (1, 3, 2)


def test_it_reaches_a_repeat_whose_box_is_empty_marked_as_derived(project):
    task = SharedTask(project, "Rash, and then a rash.")
    task.save(1, "Rash=-", "rash")
    [document] = project.exported()
    assert written(document) == ["Rash=-", "rash=-"]
    assert [has_no_concept(as_submitted(span)) for span in document.spans] == [True, False]


@pytest.mark.parametrize("format", ["jsonl", "label-studio", "pubtator", "bioc-xml", "bioc-json", "brat"])
def test_it_survives_export_and_import(task, tmp_path, format):
    task.save(1, "She", "rash=-", f"gout={GOUT}")
    write(task.project.exported(), tmp_path / "gold", format=format)
    [document] = read(tmp_path / "gold", format=format)
    assert list(map(verdict_of, document.spans)) == [(), ("-",), (GOUT,)]
