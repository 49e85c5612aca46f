"""What becomes of the concept boxes at submission."""

import pytest

from backend.domain.provenance import as_submitted
from backend.loop.picker.namesakes import Namesakes
from backend.studio.setup.templates import template
from tests.backend.requests import CONCEPTS, FakeProject, config_with
from tests.backend.studio.open_task import OpenTask

TEXT = "We saw zeta fog (ZF). The zeta fog was mild, and the zeta fog passed."
MARKS = ("zeta fog", "Disease"), ("ZF", "Disease")
ASTHMA, GOUT = "MESH:D001249", "MESH:D006073"


@pytest.fixture
def project(client, store):
    return FakeProject(client, store, config=config_with("Disease", "Finding", extra=CONCEPTS))


@pytest.fixture
def task(project):
    return OpenTask(project, TEXT, *MARKS)


def concepts(spans):
    return ["|".join(span.concepts) for span in spans]


def test_name_is_resolved_and_reaches_the_empty_boxes_of_its_namesakes(task):
    task.fill("zeta fog", "gout")
    spans = task.submit()
    assert concepts(spans) == [GOUT] * 4
    assert [span.provenance["derived"][GOUT] for span in spans] == [
        "name",
        "abbreviation",
        "repeat",
        "repeat",
    ]
    assert spans[0].provenance["typed"] == ["gout"]
    assert concepts(map(as_submitted, spans)) == [""] * 4


def test_id_on_the_screen_stays_and_namesakes_that_differ_fill_nothing(task):
    task.fill("zeta fog", "D006073")
    task.fill("zeta fog", "D001249", nth=1)
    assert concepts(task.submit()) == [GOUT, "", ASTHMA, ""]


def test_box_that_the_curator_emptied_stays_empty(task):
    task.fill("zeta fog", "D006073")
    task.fill("zeta fog", "", nth=1)
    task.fill("ZF", "-")
    spans = task.submit()
    assert concepts(spans) == [GOUT, "", "", GOUT]
    assert not any("cleared" in span.provenance for span in spans)


def test_suggested_id_that_the_curator_deleted_stays_deleted(project):
    task = OpenTask(project, "She had asthma. The asthma was mild.")
    task.fill("asthma", nth=1)
    assert concepts(task.submit()) == [ASTHMA, ""]


@pytest.mark.parametrize("slip", ["D00650", "ask Maria", "HP:0001250"])
def test_slip_is_kept_as_typed_and_does_not_spread(project, task, slip):
    task.fill("zeta fog", slip)
    spans = task.submit()
    assert concepts(spans) == [""] * 4
    assert spans[0].provenance["unresolved"] == [slip]
    later = OpenTask(project, "More zeta fog.")
    assert later.regions("zeta fog") and slip not in str(later.result)


def test_slip_is_not_overwritten_by_a_repeats_id(task):
    task.fill("zeta fog", "D006073")
    task.fill("ZF", "not sure")
    assert concepts(task.submit()) == [GOUT, "", GOUT, GOUT]


def test_well_formed_id_that_the_vocabulary_lacks_is_kept(task):
    task.fill("zeta fog", "D999999")
    span = task.submit()[0]
    assert (span.concepts, span.provenance["unlisted"]) == (("MESH:D999999",), ["MESH:D999999"])


def test_label_without_vocabularies_takes_anything_for_an_id(project):
    task = OpenTask(project, TEXT, ("ZF", "Finding"))
    task.fill("ZF", "our own term")
    assert concepts(task.submit()) == ["our own term"]


def test_search_that_was_never_answered_counts_where_it_is_certain(client, store):
    project = FakeProject(client, store, config=template("diseases"))
    task = OpenTask(project, "She had asthma. The asthma was mild, and the asthma and the asthma passed.")
    task.search("asthma", "?", nth=1)
    for nth, typed in enumerate(["gout", "2", "gou"]):
        task.fill("asthma", typed, nth=nth, control="find")
    task.fill("asthma", "cough", nth=3, control="find")
    task.fill("asthma", GOUT, nth=3)
    spans = task.submit()
    assert concepts(spans) == [GOUT, ASTHMA, ASTHMA, GOUT]
    assert concepts(map(as_submitted, spans)) == [ASTHMA, ASTHMA, ASTHMA, GOUT]
    assert [span.provenance["unresolved"] for span in spans[1:3]] == [["2"], ["gou"]]
    assert not any(span.attributes for span in spans)


def test_filling_in_repeats_reads_each_mention_only_a_few_times(project, monkeypatch):
    reads, key = [], Namesakes.key
    monkeypatch.setattr(Namesakes, "key", lambda self, span: reads.append(span) or key(self, span))
    task = OpenTask(project, "A zeta fog. " * 100, ("zeta fog", "Disease"))
    for nth in range(50):
        task.fill("zeta fog", GOUT, nth=nth)
    assert concepts(task.submit()) == [GOUT] * 100
    assert len(reads) <= 500
