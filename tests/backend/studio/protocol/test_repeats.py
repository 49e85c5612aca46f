"""Auto-Annotation: what the editor is answered when a curator draws a span."""

import pytest

from tests.backend.requests import box, marked, region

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
