import pytest

from backend.domain.provenance import DERIVED, UNRESOLVED
from backend.loop.edits.concepts import concept_edits
from backend.loop.edits.spans import compare
from corpora import Span
from corpora.document import Candidate

RIGHT, WRONG = "MESH:D001249", "MESH:D006073"


def span(place, *concepts, offered=(), **provenance):
    candidates = tuple(map(Candidate, offered))
    return Span(place, place + 1, "Disease", concepts=concepts, candidates=candidates, provenance=provenance)


@pytest.mark.parametrize(
    ("suggested", "kind"),
    [
        ([span(0, RIGHT), span(2, "D001249")], "accepted"),
        ([span(0, RIGHT)], "accepted"),
        ([span(0, RIGHT), span(2, WRONG)], "chosen"),
        ([span(0, offered=[WRONG, RIGHT])], "chosen"),
        ([span(0, WRONG, offered=[WRONG]), span(2, WRONG)], "searched"),
        ([span(5, RIGHT)], "searched"),
        ([], "searched"),
    ],
)
def test_concept_counts_once_by_what_the_curator_had_to_do(suggested, kind):
    submitted = [span(0, RIGHT), span(2, RIGHT), span(8)]
    assert [edit.kind for edit in concept_edits(compare(suggested, submitted))] == [kind]


@pytest.mark.parametrize(
    ("suggested", "submitted", "relinked"),
    [
        (span(0, WRONG), span(0, RIGHT), True),
        (span(0, WRONG), span(0), True),
        (span(0), span(0, **{UNRESOLVED: ["D00650"]}), True),
        (span(0), span(0, RIGHT, **{DERIVED: {RIGHT: "name"}}), True),
        (span(0), span(0, RIGHT, **{DERIVED: {RIGHT: "repeat"}}), False),
        (span(0, WRONG, RIGHT), span(0, "d001249", WRONG), False),
    ],
)
def test_span_is_relinked_when_the_curator_changed_its_box(suggested, submitted, relinked):
    assert [edit.relinked for edit in compare([suggested], [submitted])] == [relinked]
