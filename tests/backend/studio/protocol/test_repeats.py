"""Auto-Annotation: what the editor is answered when a curator draws a span."""

import pytest

from backend.studio.setup.templates import template
from tests.backend.requests import CONFIG, box, marked, mentions, region
from tests.backend.studio.open_task import OpenTask

TEXT = "Zeta fog, then fever. More zeta fog and fever, and zeta fog again."


def suggested(words, label, nth=0):
    return region(TEXT, words, label, nth=nth) | {"origin": "prediction"}


@pytest.fixture
def ask(project):
    def ask(*context, **task):
        [answer] = project.ask([{"id": 1, "data": {"text": TEXT}, **task}], context={"result": list(context)})
        return answer["result"]

    return ask


def starts(result):
    return [item["value"]["start"] for item in result]


DRAWN = region(TEXT, "Zeta fog", "Disease")


def test_only_the_span_just_drawn_is_repeated(ask):
    assert marked(ask(suggested("fever", "Disease"), DRAWN)) == [("zeta fog", "Disease")] * 2
    assert marked(ask(region(TEXT, "fever", "Disease"), DRAWN)) == [("zeta fog", "Disease")] * 2


def test_removed_suggestion_does_not_come_back(ask):
    assert starts(ask(DRAWN, predictions=[{"result": [suggested("zeta fog", "Disease")]}])) == [51]


def test_removed_repeat_does_not_come_back(ask):
    kept, _ = ask(DRAWN)
    assert ask(DRAWN, kept) == []
    assert ask(kept, region(TEXT, "zeta fog", "Disease", nth=1)) == []
    assert ask(DRAWN, box(DRAWN, "D1")) == []
    assert ask(DRAWN, drafts=[{"result": [DRAWN], "updated_at": "2024-01-01T00:00:00Z"}]) == []
    assert ask(DRAWN, annotations=[{"id": 1, "result": [DRAWN]}]) == []


def test_request_without_a_region_adds_nothing(ask):
    assert ask() == []


def test_shorter_suggestion_gives_way_to_the_repeat(ask):
    same, other = suggested("fog", "Disease", nth=1), suggested("zeta", "Chemical", nth=1)
    answer = ask(same, DRAWN, predictions=[{"result": [same, other]}])
    assert marked(answer) == [("zeta fog", "Disease")] * 2
    assert answer[0]["id"] == same["id"]
    assert answer[1]["id"] != other["id"]


def test_longer_suggestion_and_the_curators_own_span_are_left_alone(ask):
    assert ask(suggested("More zeta fog", "Disease"), region(TEXT, "fog", "Disease", nth=2), DRAWN) == []


def test_label_that_was_active_when_the_repeats_arrived_stays_out_of_the_gold(project, ask):
    raced, chosen = (item | {"value": item["value"] | {"labels": ["Chemical"]}} for item in ask(DRAWN))
    project.submit(project.add(TEXT), [DRAWN, raced, chosen | {"origin": "prediction-changed"}])
    assert [span.label for span in project.exported()[0].spans] == ["Disease", "Disease", "Chemical"]


@pytest.mark.parametrize("config", [CONFIG, template("diseases")], ids=["plain", "picker"])
def test_repeats_stay_removed_when_none_is_left_but_the_next_curator_gets_them(project, config):
    project.config = config
    task = OpenTask(project, TEXT, ("fever", "Disease"))
    task.draw("Zeta fog", "Disease")
    assert len(task.regions("zeta fog")) == 2
    task.remove(*task.regions("Zeta fog"), *task.regions("zeta fog"))
    task.draw("zeta fog", "Disease")
    assert len(task.regions("Zeta fog") + task.regions("zeta fog")) == 1
    task.submit()
    task.result, task.annotations = [], []
    task.draw("Zeta fog", "Disease")
    assert len(task.regions("zeta fog")) == 2


@pytest.mark.parametrize("auto", [False, True])
def test_longer_mention_takes_the_place_of_the_suggestion_under_it(project, auto):
    project.config = template("diseases-chemicals")
    task = OpenTask(project, "She had a morning cough and aspirin allergy. The cough went.")
    task.draw("morning cough", "Disease", auto=auto)
    task.remove(*task.regions("allergy"))
    task.draw("aspirin allergy", "Disease", auto=auto)
    task.submit()
    assert mentions(project.exported()[0]) == [
        ("morning cough", "Disease"),
        ("aspirin", "Chemical"),
        ("aspirin allergy", "Disease"),
        ("cough", "Disease"),
    ]


def test_shorter_mention_that_the_curator_decided_on_stays_under_a_longer_one(project):
    project.config = template("diseases")
    task = OpenTask(project, "She had her first cough.")
    task.search("cough", "cough")
    task.draw("first cough", "Disease")
    assert len(task.submit()) == 2
